"""Machine operations that Numba has no name for. Only kernels can call them."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir

from puzzlemill.search.jit import Ints, inline, numba

_WORD = numba.types.int64
_BYTE_POINTER = ir.IntType(8).as_pointer()
_INT32 = ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    is_array = isinstance(kind, numba.types.Array)
    return builder.gep(context.make_array(kind)(context, builder, array).data if is_array else array, [index])


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _at(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _address(context, builder, array, *args)

    return numba.types.CPointer(array.dtype)(array, _WORD), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [_BYTE_POINTER, _INT32, _INT32, _INT32])
        function = numba.core.cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, array, *args), _BYTE_POINTER)
        read, keep_close, data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [address, read, keep_close, data])
        return context.get_dummy_value()

    return numba.types.none(array, _WORD), emit


def _unary(operation: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(typing: Any, word: Any) -> Any:
        return _WORD(_WORD), lambda context, builder, signature, args: operation(builder, *args)

    return cast(Callable[[int], int], numba.extending.intrinsic(typed))


def _binary(operation: Callable[[Any, Any, Any], Any]) -> Callable[[int, int], int]:
    def typed(typing: Any, one: Any, other: Any) -> Any:
        return _WORD(_WORD, _WORD), lambda context, builder, signature, args: operation(builder, *args)

    return cast(Callable[[int, int], int], numba.extending.intrinsic(typed))


at: Callable[[Ints, int], Ints] = _at
"""A pointer to `array[index]`. Indexing it skips the test for negative indices that an array makes."""
prefetch: Callable[[Ints, int], None] = _prefetch
"""Start loading `array[index]` into the cache."""
count_bits = _unary(lambda builder, word: builder.ctpop(word))
lowest_bit = _unary(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
bit_length = _unary(lambda builder, word: builder.sub(word.type(64), builder.ctlz(word, ir.IntType(1)(0))))
shift_down = _binary(lambda builder, word, bits: builder.lshr(word, bits))
"""Shift right, filling with zeros."""
wrapping_add = _binary(lambda builder, one, other: builder.add(one, other))
wrapping_multiply = _binary(lambda builder, one, other: builder.mul(one, other))

GOLDEN = 0x9E3779B97F4A7C15 - (1 << 64)
"""2**64 over the golden ratio, as a signed word: multiplying by it spreads low bits over the high ones."""


@inline
def copy(source: Ints, target: Ints, words: int) -> None:
    """Copy at least one word. Most states are short, and a vectorised loop would cost more than they do."""
    target[0] = source[0]
    if words > 1:
        target[1] = source[1]
        for word in range(2, words):
            target[word] = source[word]


@inline
def equal(one: Ints, other: Ints, words: int) -> bool:
    for word in range(words):  # noqa: SIM110 - Numba has no generator expressions
        if one[word] != other[word]:
            return False
    return True


@inline
def signature(state: Ints, words: int) -> int:
    """64 bits, of which the high ones are the best mixed."""
    mixed = wrapping_multiply(state[0], GOLDEN)
    for word in range(1, words):
        mixed = wrapping_multiply(mixed ^ shift_down(mixed, 32) ^ state[word], GOLDEN)
    return wrapping_multiply(mixed ^ shift_down(mixed, 32), GOLDEN)


@inline
def hash_state(state: Ints, words: int) -> int:
    """31 bits."""
    return shift_down(signature(state, words), 33)
