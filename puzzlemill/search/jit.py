"""How kernels are compiled.

Compiled code here never allocates and never counts references: Python makes the arrays and passes them in. All
arithmetic is on signed 64-bit integers, because Numba turns a mix of signed and unsigned ones into floats.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, TypeVar, cast

from puzzlemill.core.solving.tracker import one_time
from puzzlemill.search.kernel_cache import KernelCache

numba: Any = import_module("numba")
_events: Any = import_module("numba.core.event")
import_module("numpy.ma")  # Numba would import it during the first run.

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Ints(Protocol):
    """An array of integers or, inside a kernel, a pointer into one."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...
    def __len__(self) -> int: ...


def inline(function: Function) -> Function:
    """A piece of a kernel, compiled into its callers. Python can't call it."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function))


def kernel(function: Function) -> Function:
    """A function that Python calls: compiled on first use, by one process at a time, and kept in the cache."""
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = kept = KernelCache(function)
    load_or_compile = dispatcher._compile_for_args  # Numba calls this when it has no code for the arguments' types.

    def compile_once(*arguments: object) -> object:
        with (
            one_time() as tracker,
            kept.locked(),
            _events.install_listener("numba:compile", _Announcer(tracker.announce)),
        ):
            return load_or_compile(*arguments)

    dispatcher._compile_for_args = compile_once
    return cast(Function, dispatcher)


def implements(operation: Callable[..., Any], board_class: type) -> Callable[[Function], Function]:
    """Make the decorated function what `operation` does when its first argument is a `board_class`."""

    def register(function: Function) -> Function:
        def choose(board: Any, *_: Any) -> Function | None:
            return function if getattr(board, "instance_class", None) is board_class else None

        numba.extending.overload(operation, jit_options={"forceinline": True, **OPTIONS}, strict=False)(choose)
        return inline(function)

    return register


class _Announcer(_events.Listener):  # type: ignore[misc]
    """Numba sends its compile event only when the cache has missed."""

    def __init__(self, announce: Callable[[str], None]) -> None:
        self.announce = announce

    def on_start(self, event: object) -> None:
        self.announce("Compiling solvers. This happens once for each, and doesn't count toward any run.")

    def on_end(self, event: object) -> None:
        pass
