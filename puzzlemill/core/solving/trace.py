"""The first expansions of a search, as a list and as a tree."""

from dataclasses import dataclass, field
from typing import NamedTuple

MOST_EXPANSIONS = 10_000


class Expansion(NamedTuple):
    order: int
    """From 1."""
    parent: int | None
    """The order of the expansion that generated this state; None for the start."""
    move: str | None
    g: int
    h: int | None
    """None in a search that uses no estimate."""
    f: float | None
    bound: int | None
    """Of this iteration of `ida`."""


@dataclass(kw_only=True, eq=False)
class TreeNode:
    """A state, as one expansion generated it."""

    state: int
    """Equal states have equal numbers."""
    parent: int | None = None
    move: str | None = None
    g: int = 0
    h: float | None
    """Infinite for a dead end."""
    f: float | None
    is_goal: bool
    orders: list[int] = field(default_factory=list)
    """When it was expanded. `dfs` expands a state again each time that it comes back to it."""
    children: "list[TreeNode]" = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Trace:
    spec: str
    """The solver that was traced."""
    expansions: list[Expansion]
    trees: list[tuple[int | None, TreeNode]]
    """The start, once for each iteration, with its bound."""
    ended: bool
    """Whether these are all of the search's expansions."""
    length: int | None
    """Of its solution, if it has ended with one."""
