"""What one run may use."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from puzzlemill.core.units import parse_bytes, parse_seconds

DEFAULT_SECONDS = 60.0
OUTPUT_BYTES = 16 << 10
"""How much of what users' code prints in a run is stored with it."""
CLOCKS = ("wall", "cpu")
LUBY = "luby:"
MOST_NODES = 2**62
"""As good as no limit, and within a kernel's integers."""
_WALL_FACTOR, _WALL_EXTRA_SECONDS = 10, 5


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = math.inf
    memory_bytes: int | None = None
    """In a batch, None leaves it to each worker's fair share."""
    clock: Literal["wall", "cpu"] = "wall"
    """What `seconds` counts."""
    nodes: int | None = None
    """The most expansions. In a batch it may differ from run to run; see `node_limit_of`."""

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


def node_limit_of(option: int | str | None, restart: int = 0) -> int | None:
    """The most expansions that `--node-limit` allows a restart, counted from 0. No restart gets fewer than that one."""
    if isinstance(option, str):
        return min(int(option.removeprefix(LUBY)) * luby(restart + 1), MOST_NODES)
    return option


def luby(place: int) -> int:
    """A term of Luby's sequence 1, 1, 2, 1, 1, 2, 4, 1, ..., counted from 1."""
    while place & (place + 1):
        place -= (1 << place.bit_length() - 1) - 1
    return (place + 1) // 2
