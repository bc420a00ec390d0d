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
import_module("numpy.ma")  # Numba would import it during the first run.

Function = TypeVar("Function", bound=Callable[..., Any])
OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class Ints(Protocol):
    """An array of integers or, inside a kernel, a pointer into one."""

    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: int, /) -> None: ...
    def __len__(self) -> int: ...


class _PieceLibrary(numba.core.codegen.JITCodeLibrary):  # type: ignore[misc]
    """A piece's callers take its LLVM code, so making machine code of it as well would be wasted time."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # This keeps the copy that callers get.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


class _PieceCompiler(numba.core.compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.state.library = _PieceLibrary(self.state.targetctx.codegen(), "piece")


_PIECE_OPTIONS = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": _PieceCompiler, **OPTIONS}


def inline(function: Function) -> Function:
    """A piece of a kernel, compiled into its callers. Python can't call it."""
    dispatcher = numba.njit(**_PIECE_OPTIONS)(function)
    template = dispatcher.get_call_template
    # Numba would compile it again for each constant that it is given. LLVM folds those in as it inlines.
    dispatcher.get_call_template = lambda kinds, named: template(tuple(map(numba.types.unliteral, kinds)), named)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """A function that Python calls: compiled on first use, by one process at a time, and kept in the cache."""
    dispatcher = numba.njit(nogil=True, **OPTIONS)(function)
    dispatcher._cache = kept = KernelCache(function)
    load_or_compile = dispatcher.compile

    def compile_once(signature: Any) -> object:
        with kept.locked_if_missing(signature, dispatcher.targetctx):
            return load_or_compile(signature)

    dispatcher.compile = compile_once
    # Numba calls this when it has no code for the arguments' types.
    dispatcher._compile_for_args = one_time()(dispatcher._compile_for_args)
    return cast(Function, dispatcher)


def implements(operation: Callable[..., Any], board_class: type) -> Callable[[Function], Function]:
    """Make the decorated function what `operation` does when its first argument is a `board_class`."""

    def register(function: Function) -> Function:
        def choose(board: Any, *_: Any) -> Function | None:
            return function if getattr(board, "instance_class", None) is board_class else None

        numba.extending.overload(operation, jit_options=_PIECE_OPTIONS, strict=False)(choose)
        return inline(function)

    return register
