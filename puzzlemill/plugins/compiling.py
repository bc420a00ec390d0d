"""Compiles a user's heuristic or family into a closure (see `search/pointers.py`), once in each process."""

import inspect
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from puzzlemill.core.solving.tracker import one_time
from puzzlemill.plugins.guards import PluginError, file_of, is_users_file, mistake_in
from puzzlemill.plugins.plain_rules import MAX_ESTIMATE
from puzzlemill.search.callback_space import UNPACK
from puzzlemill.search.jit import OPTIONS, Ints, inline, numba
from puzzlemill.search.machine import at
from puzzlemill.search.pointers import FAILED, empty_closure, enclose, load
from puzzlemill.search.space import DEAD_END, Array

_USERS_OPTIONS = {"_nrt": True, "error_model": "python", "forceinline": True}
"""Unlike our kernels, users' code may make arrays and lists, and its division by zero raises."""
_PLACE = re.compile(r'File "(.+?)", line (\d+)|Raised from (.+?) \((\d+)')
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LONGEST_CAUSE = 200
_helpers: set[object] = set()
"""The functions that Numba has been told about."""

Adapter = Callable[[Any, Any], Callable[..., int]]
"""From the user's code and the Numba type of a closure's data, to the closure's function."""


def padded(length: int) -> Array:
    """An array for a state's numbers, with hidden zeros up to a multiple of 8: a word is unpacked whole."""
    return np.zeros(length + 7, np.int64)[:length]


def heuristic_closure(function: Callable[..., Any], parameters: Sequence[Any], board: Any, numbers: Array) -> Array:
    """It rates the state that is in `numbers`."""
    return _closure(_estimating, function, (board, _read_only(numbers), *parameters))


def rules_closure(board: Any, move_count: int, numbers: Array) -> Array:
    """It unpacks each state that it is asked about into `numbers`, which must be `padded`."""
    data = board, move_count, numbers, _read_only(numbers), padded(len(numbers))
    return _closure(_playing, (type(board).play, type(board).is_goal), data)


def _closure(adapter: Adapter, code: Any, data: tuple[Any, ...]) -> Array:
    fill = _compiled(adapter, code, numba.typeof(data))
    if isinstance(fill, str):
        raise PluginError(fill)
    fill(data, closure := empty_closure(data))
    return closure


@cache
def _compiled(adapter: Adapter, code: Any, data_type: Any) -> Callable[[Any, Array], None] | str:
    """What fills a closure, or else why the code can't be compiled."""
    with one_time(), _checking_bounds():
        try:
            function = inline(adapter(code, data_type))
        except PluginError as error:
            return str(error)
        fill = numba.njit(**OPTIONS)(lambda data, closure: enclose(function, data, at(closure, 0)))
        entry_point: Callable[[Any, Array], None] = fill.compile((data_type, numba.int64[::1]))
        return entry_point


def _estimating(function: Callable[..., Any], data_type: Any) -> Callable[..., int]:
    estimate = _users(function, tuple(data_type), (numba.types.Integer, numba.types.Float, numba.types.Boolean))

    def closure(data: Any, state: Ints, after: int, children: Ints, moves: Ints) -> int:
        left = estimate(*load(data))
        if 0 <= left <= MAX_ESTIMATE:
            return numba.int64(left)  # type: ignore[no-any-return]
        return DEAD_END if left == math.inf else FAILED

    return closure


def _playing(rules: tuple[Any, Any], data_type: Any) -> Callable[..., int]:
    board_type, number, writable, read_only, _ = data_type
    play = _users(rules[0], (board_type, writable, number), (numba.types.Boolean,))
    is_goal = _users(rules[1], (board_type, read_only), (numba.types.Boolean,))

    def closure(data: Any, state: Ints, after: int, children: Ints, moves: Ints) -> int:
        board, move_count, numbers, shown, scratch = load(data)
        words, child, count = len(numbers) + 7 >> 3, at(scratch, 0), 0
        _unpack(state, words, at(numbers, 0))
        if after == UNPACK:
            return 1 if is_goal(board, shown) else 0
        for move in range(move_count):
            _unpack(state, words, child)
            if play(board, scratch, move):
                if not _packed(child, words, at(children, count * words)):
                    return FAILED
                moves[count] = move
                count += 1
        return count

    return closure


@inline
def _unpack(state: Ints, words: int, numbers: Ints) -> None:
    for word in range(words):
        packed, eight = state[word], at(numbers, 8 * word)
        for byte in range(8):
            eight[byte] = packed >> 8 * byte & 255


@inline
def _packed(numbers: Ints, words: int, state: Ints) -> bool:
    """Write the numbers as bytes, if they all are."""
    for word in range(words):
        packed, bits, eight = 0, 0, at(numbers, 8 * word)
        for byte in range(8):
            packed, bits = packed | eight[byte] << 8 * byte, bits | eight[byte]
        if bits & ~255:
            return False
        state[word] = packed
    return True


def _users(function: Callable[..., Any], argument_types: tuple[Any, ...], answers: tuple[type, ...]) -> Any:
    """The user's function, compiled. Raises `PluginError`."""
    function = inspect.unwrap(function)
    _register(function, file_of(function), vars(argument_types[0].instance_class))
    dispatcher = numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_USERS_OPTIONS)(function)
    try:
        dispatcher.compile(argument_types)
    except Exception as error:
        raise _refusal(function, error) from error
    answer = dispatcher.nopython_signatures[0].return_type
    if not isinstance(numba.types.unliteral(answer), answers):
        wanted = "True or False" if len(answers) == 1 else "a number"
        may_be_none = isinstance(answer, numba.types.Optional | numba.types.NoneType)
        raise mistake_in(function, f"must always return {wanted}, not {'None' if may_be_none else answer}")
    return dispatcher


def _register(function: Any, file: str, members: Mapping[str, Any]) -> None:
    """Let it call the plug-in's other functions, and the board's methods. Numba then compiles those too."""
    scope, names = function.__globals__ | inspect.getclosurevars(function).nonlocals, _names_in(function.__code__)
    used = [scope.get(name) for name in names]
    used += [vars(module).get(name) for module in used if isinstance(module, ModuleType) for name in names]
    for name in names & members.keys():
        _register_method(name)
        used.append(members[name])
    for each in used:
        if isinstance(each, FunctionType) and each not in _helpers and is_users_file(each.__code__.co_filename, file):
            _helpers.add(numba.extending.register_jitable(**_USERS_OPTIONS)(each))
            _register(each, file, members)


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return {*code.co_names, *code.co_freevars}.union(*inner)


@cache
def _register_method(name: str) -> None:
    """Let compiled code call the method of this name of any board that has one."""

    def choose(board: Any, *arguments: Any) -> Any:
        if method := vars(board.instance_class).get(name):
            return lambda board, *arguments: method(board, *arguments)  # noqa: PLW0108 - Numba wants this signature
        return None

    numba.extending.overload_method(numba.types.BaseNamedTuple, name, jit_options=_USERS_OPTIONS, strict=False)(choose)


@contextmanager
def _checking_bounds() -> Iterator[None]:
    """Numba's own option would not reach a helper that the user has marked with `@numba.njit`."""
    with numba.core.compiler_lock.global_compiler_lock:
        before, numba.config.BOUNDSCHECK = numba.config.BOUNDSCHECK, 1
        try:
            yield
        finally:
            numba.config.BOUNDSCHECK = before


def _refusal(function: Any, error: Exception) -> PluginError:
    """Numba's message runs to pages, from the innermost cause outward. This keeps the first line of the user's."""
    text, file = _COLOUR.sub("", str(error)), file_of(function)
    place = f"{file}:{function.__code__.co_firstlineno}"
    for found in _PLACE.finditer(text):
        name, line = filter(None, found.groups())
        path = str(Path(name).resolve()) if name != file and name.endswith(".py") else name  # It may be relative.
        if is_users_file(path, file):
            place, text = f"{path}:{line}", text[: found.start()]
            break
    lines = [line.strip() for line in re.split(r"Failed in nopython mode pipeline.*", text)[-1].splitlines()]
    call = next((line.removeprefix(">>> ") for line in lines if line.startswith(">>> ")), None)
    cause = f"there is no {call}" if call else next(filter(None, lines), type(error).__name__)
    cause = re.sub(r"board\((?:[^()]|\([^()]*\))*\)", "board", cause)
    return PluginError(f"{place}: {function.__name__} can't be compiled: {cause[:_LONGEST_CAUSE].rstrip('. ')}")


def _read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view
