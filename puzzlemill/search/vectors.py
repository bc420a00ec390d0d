"""Vectors of 16-bit integers, for kernels. LLVM spreads each over the registers that the machine has.

Operators work element by element. Sums wrap around, so every machine gets the same result.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol, Self, cast

from llvmlite import ir

from puzzlemill.search.jit import Ints, numba

_ELEMENT, _WORD = ir.IntType(16), ir.IntType(64)


class Vector(Protocol):
    """An integer on the right of an operator stands for a vector of it. `>>` fills with zeros."""

    def __add__(self, other: Self | int) -> Self: ...
    def __sub__(self, other: Self | int) -> Self: ...
    def __and__(self, other: Self | int) -> Self: ...
    def __or__(self, other: Self | int) -> Self: ...
    def __xor__(self, other: Self | int) -> Self: ...
    def __rshift__(self, other: Self | int) -> Self: ...


class _VectorType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        super().__init__(f"Vector{count}")
        self.in_llvm = ir.VectorType(_ELEMENT, count)


numba.extending.register_model(_VectorType)(
    lambda models, kind: numba.extending.models.PrimitiveModel(models, kind, kind.in_llvm)
)


def _shuffled(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(places))(places))


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        if right.type != left.type:
            first = builder.insert_element(left.type(None), builder.trunc(right, _ELEMENT), _WORD(0))
            right = _shuffled(builder, first, [0] * left.type.count)
        return getattr(builder, instruction)(left, right)

    numba.extending.type_callable(operation)(
        lambda _: lambda left, right: left if isinstance(left, _VectorType) else None
    )
    for right in (_VectorType, numba.types.Integer):
        numba.extending.lower_builtin(operation, _VectorType, right)(emit)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.rshift, "lshr")


def loader(count: int) -> Callable[[Ints], Vector]:
    """A function that loads so many elements from a pointer, which `machine.at` makes."""
    kind = _VectorType(count)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(args[0], kind.in_llvm.as_pointer()), align=1)

    return cast(Callable[[Ints], Vector], numba.extending.intrinsic(lambda typing, pointer: (kind(pointer), emit)))


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _store(typing: Any, pointer: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], vector.in_llvm.as_pointer()), align=1)
        return context.get_dummy_value()

    return numba.types.none(pointer, vector), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _nibble_bits(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind, quarters = signature.return_type.in_llvm, builder.bitcast(args[0], ir.VectorType(_ELEMENT, 4))
        nibbles = builder.lshr(_shuffled(builder, quarters, sorted([0, 1, 2, 3] * 4)), kind([0, 4, 8, 12] * 4))
        return builder.shl(kind(1), builder.and_(nibbles, kind(15)))

    return _VectorType(16)(numba.types.int64), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _nonzero(typing: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.icmp_unsigned("!=", args[0], vector.in_llvm(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.in_llvm.count)), _WORD)

    return numba.types.int64(vector), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _rectified_dot(typing: Any, values: Any, weights: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros, wide = values.in_llvm(None), ir.VectorType(ir.IntType(32), values.in_llvm.count)
        positive = builder.select(builder.icmp_signed(">", args[0], zeros), args[0], zeros)
        products = builder.mul(builder.sext(positive, wide), builder.sext(args[1], wide))
        kind, name = ir.FunctionType(wide.element, [wide]), f"llvm.vector.reduce.add.v{wide.count}i32"
        total = builder.call(numba.core.cgutils.get_or_insert_function(builder.module, kind, name), [products])
        return builder.sext(total, _WORD)

    return numba.types.int64(values, weights), emit


load_line = loader(32)
"""The 64 bytes of a cache line."""
store: Callable[[Ints, Vector], None] = _store
nibble_bits: Callable[[int], Vector] = _nibble_bits
"""`1 << n` for each of a word's sixteen four-bit numbers, from the lowest."""
nonzero: Callable[[Vector], int] = _nonzero
"""A bit for each element that is not 0."""
rectified_dot: Callable[[Vector, Vector], int] = _rectified_dot
"""The sum of `max(value, 0) * weight`, in 32 bits."""
