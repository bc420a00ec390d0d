"""Vectors of 16-bit integers, for kernels. LLVM spreads each over the registers that the machine has.

Sums wrap around, so every machine gets the same result.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir

from puzzlemill.search.jit import Ints, numba

LANES = 128


class Lanes(numba.types.Type):  # type: ignore[misc]
    """`LANES` signed integers."""


_LANES, _VECTOR = Lanes("Lanes"), ir.VectorType(ir.IntType(16), LANES)
numba.extending.register_model(Lanes)(lambda models, kind: numba.extending.models.PrimitiveModel(models, kind, _VECTOR))


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _load(typing: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(builder.bitcast(args[0], _VECTOR.as_pointer()), align=1)

    return _LANES(pointer), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _store(typing: Any, pointer: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], _VECTOR.as_pointer()), align=1)
        return context.get_dummy_value()

    return numba.types.none(pointer, _LANES), emit


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _rectified_dot(typing: Any, values: Any, weights: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zeros, wide = _VECTOR(None), ir.VectorType(ir.IntType(32), LANES)
        positive = builder.select(builder.icmp_signed(">", args[0], zeros), args[0], zeros)
        products = builder.mul(builder.sext(positive, wide), builder.sext(args[1], wide))
        kind, name = ir.FunctionType(wide.element, [wide]), f"llvm.vector.reduce.add.v{LANES}i32"
        total = builder.call(numba.core.cgutils.get_or_insert_function(builder.module, kind, name), [products])
        return builder.sext(total, ir.IntType(64))

    return numba.types.int64(_LANES, _LANES), emit


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Callable[[Lanes, Lanes], Lanes]:
    def typed(typing: Any, one: Any, other: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda context, builder, signature, args: operation(builder, *args)

    return cast(Callable[[Lanes, Lanes], Lanes], numba.extending.intrinsic(typed))


load_lanes: Callable[[Ints], Lanes] = _load
"""The vector at a pointer, which `machine.at` makes."""
store_lanes: Callable[[Ints, Lanes], None] = _store
add_lanes = _lane_by_lane(lambda builder, one, other: builder.add(one, other))
subtract_lanes = _lane_by_lane(lambda builder, one, other: builder.sub(one, other))
rectified_dot: Callable[[Lanes, Lanes], int] = _rectified_dot
"""The sum of `max(value, 0) * weight`, in 32 bits."""
