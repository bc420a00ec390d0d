"""Calls by address, with which a kernel reaches code that did not exist when it was compiled.

A *closure* is an array with a compiled function's address in word 0, and that function's data in the rest. The function
is called as `function(pointer to the data, state, after, children, moves)`, and returns a count or FAILED.
"""

import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from puzzlemill.search.jit import Ints, numba
from puzzlemill.search.space import Array

FAILED = -1
_WORD = numba.types.int64
_WORDS = numba.types.CPointer(_WORD)
_ARGUMENTS = (_WORDS, _WORD, _WORDS, _WORDS)


def empty_closure(data: tuple[Any, ...]) -> Array:
    """One with room for these numbers, arrays and tuples of them. It keeps them alive."""

    def words(value: object) -> int:
        if isinstance(value, tuple):
            return sum(map(words, value))
        return 5 + 2 * value.ndim if isinstance(value, np.ndarray) else 1

    closure = np.zeros(1 + words(data), np.int64)
    weakref.finalize(closure, len, data)
    return closure


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _enclose(typing: Any, function: Any, data: Any, closure: Any) -> Any:
    compiled = function.dispatcher.get_compile_result(_WORD(numba.types.CPointer(data), *_ARGUMENTS))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([compiled.library])
        address = builder.ptrtoint(context.declare_function(builder.module, compiled.fndesc), args[2].type.pointee)
        builder.store(address, args[2])
        rest = builder.gep(args[2], [address.type(1)])
        context.pack_value(builder, data, args[1], builder.bitcast(rest, context.get_data_type(data).as_pointer()))
        return context.get_dummy_value()

    return numba.types.none(function, data, _WORDS), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _load(typing: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _uncounted(builder, pointer.dtype, context.unpack_value(builder, pointer.dtype, args[0]))

    return pointer.dtype(pointer), emit


def _uncounted(builder: Any, kind: Any, value: Any) -> Any:
    """The value, with a constant null as each array's owner. The compiler then drops all counting of references."""
    if isinstance(kind, numba.types.Array):
        return builder.insert_value(value, value.type.elements[0](None), 0)
    for place, member in enumerate(kind) if isinstance(kind, numba.types.BaseTuple) else ():
        value = builder.insert_value(value, _uncounted(builder, member, builder.extract_value(value, place)), place)
    return value


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _call(typing: Any, closure: Any, state: Any, after: Any, children: Any, moves: Any) -> Any:
    kinds = (_WORDS, *_ARGUMENTS)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.load(args[0])
        function = builder.inttoptr(address, context.call_conv.get_function_type(_WORD, kinds).as_pointer())
        data = builder.gep(args[0], [address.type(1)])
        status, answer = context.call_conv.call_function(builder, function, _WORD, kinds, [data, *args[1:]])
        return builder.select(status.is_ok, answer, address.type(FAILED))

    return _WORD(*kinds), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _call_python(typing: Any, address: Any, argument: Any, reply: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        boxed = python.long_from_longlong(args[1])
        returned = python.call_function_objargs(builder.inttoptr(args[0], python.pyobj), [boxed])
        python.decref(boxed)
        with builder.if_then(numba.core.cgutils.is_null(builder, returned), likely=False):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        length = python.list_size(returned)
        with numba.core.cgutils.for_range(builder, length) as loop:
            item = python.long_as_longlong(python.list_getitem(returned, loop.index))
            builder.store(item, builder.gep(args[2], [loop.index]))
        python.decref(returned)
        python.gil_release(gil)
        return length

    return _WORD(_WORD, _WORD, _WORDS), emit


enclose: Callable[[Callable[..., int], Any, Ints], None] = _enclose
"""Compile a function for this data, and fill an empty closure with both."""
load: Callable[[Any], Any] = _load
"""A closure's data, from the pointer that its function gets."""
call: Callable[[Ints, Ints, int, Ints, Ints], int] = _call
"""Call a closure. If its function raises an exception, the answer is FAILED."""
call_python: Callable[[int, int, Ints], int] = _call_python
"""Call the Python object at an address with an integer. Write out the list that it returns, and give its length.

An exception unwinds the kernel. A ctypes callback would not do: it prints an exception and lets the kernel carry on.
"""
