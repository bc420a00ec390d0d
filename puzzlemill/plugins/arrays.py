"""What a compiled plug-in gets, whether it runs compiled or as plain Python. Nothing here loads Numba.

Every whole number is a signed 64-bit one. With bytes, `state[0] - state[1]` would wrap round to a huge number.
"""

from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.family import ArrayForm
from puzzlemill.core.puzzle.rules import Puzzle

Methods = tuple[tuple[str, Callable[..., Any]], ...]


def array_form(puzzle: Puzzle) -> ArrayForm:
    if not (form := registry.family(puzzle.family).array_form):
        raise UsageError(f"a compiled heuristic needs a built-in or a compiled family, and {puzzle.family} is plain")
    return form(puzzle)


def board_of(puzzle: Puzzle, form: ArrayForm) -> tuple[Any, ...]:
    """A named tuple of the size, and of those of the form's fields that are numbers or make arrays of numbers."""
    fields: dict[str, Any] = dict(zip(("rows", "cols"), puzzle.size, strict=True)) | _numeric(form.fields)
    board: tuple[Any, ...] = _board_class(tuple(fields), form.methods)(*fields.values())
    return board


def read_only(numbers: Iterable[int]) -> NDArray[np.int64]:
    array = np.fromiter(numbers, np.int64)
    array.flags.writeable = False
    return array


def uncompiled(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """Call it with the arithmetic that it has when it is compiled: division by zero raises, and overflow wraps."""
    with np.errstate(all="ignore", divide="raise"):
        return function(*arguments, **keywords)


def _numeric(fields: Mapping[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in fields.items():
        if isinstance(value, Real):
            found[name] = int(value) if isinstance(value, Integral) else float(value)
        elif isinstance(value, bytes | bytearray | list | tuple | range | np.ndarray):
            with suppress(ValueError):  # Its rows differ in length.
                array = np.array(list(value) if isinstance(value, bytes) else value)
                if array.dtype.kind in "biuf":
                    found[name] = array.astype(float if array.dtype.kind == "f" and array.size else np.int64, order="C")
                    found[name].flags.writeable = False
    return found


@cache
def _board_class(names: tuple[str, ...], methods: Methods) -> type:
    """One class for all puzzles with these fields, so that they share their compiled code."""
    return type("board", (namedtuple("board", names),), dict(methods))
