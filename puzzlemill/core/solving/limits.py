"""What one run may use."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from puzzlemill.core.units import parse_bytes, parse_seconds

DEFAULT_SECONDS = 60.0
OUTPUT_BYTES = 16 << 10
"""How much of what users' code prints in a run is stored with it."""
CLOCKS = ("wall", "cpu")
_WALL_FACTOR, _WALL_EXTRA_SECONDS = 10, 5


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = math.inf
    memory_bytes: int | None = None
    """In a batch, None leaves it to each worker's fair share."""
    clock: Literal["wall", "cpu"] = "wall"
    """What `seconds` counts."""

    @property
    def wall_seconds(self) -> float:
        """When a run ends even if it uses no CPU."""
        return self.seconds if self.clock == "wall" else _WALL_FACTOR * self.seconds + _WALL_EXTRA_SECONDS

    @classmethod
    def parse(cls, time_limit: float | str | None, memory_limit: int | str | None) -> Self:
        """From numbers, or text such as `5s` and `1GB`; None is no limit. Raises `UsageError`."""
        return cls(
            seconds=math.inf if time_limit in (None, math.inf) else parse_seconds(time_limit),
            memory_bytes=None if memory_limit is None else parse_bytes(memory_limit),
        )

    def with_default_memory(self, share: int) -> Self:
        return self if self.memory_bytes else replace(self, memory_bytes=share)


UNLIMITED = Limits()
