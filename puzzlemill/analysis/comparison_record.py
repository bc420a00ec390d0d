"""What `compare` finds."""

from dataclasses import dataclass

from puzzlemill.models.queries.record import Record


@dataclass(frozen=True, kw_only=True, eq=False)
class Difference(Record):
    """A puzzle that one side wins. A status is `solved`, `unsolvable` or `open`."""

    source: str
    index: int
    name: str | None
    winner: str
    a_status: str
    b_status: str
    a_length: int | None
    b_length: int | None
    a_seconds: float | None
    b_seconds: float | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Comparison(Record):
    """From the first side's point of view.

    Up to `differences`, a side is judged on each puzzle by its shortest solution and its solved runs' mean time.
    From `measure` on it is judged by all its runs. Those without an answer rank last, and a figure that falls among
    them is None.
    """

    a: str
    b: str
    puzzles: int
    """Those that both sides ran."""
    only_a: int
    only_b: int
    wins: int
    """A shorter solution, or an answer where the other side has none."""
    losses: int
    ties: int
    both_solved: int
    timed: int
    """Of `both_solved`, those whose times are not of the very same runs, reused."""
    a_faster: int
    b_faster: int
    speedup: float | None
    """The geometric mean, over `timed`, of the second side's time divided by the first's."""
    caveats: list[str]
    differences: list[Difference]
    """In the order of submission."""
    measure: str
    test: str | None
    p_value: float | None
    effect: float | None
    """The rank-biserial correlation: 1 if the first side is always better, -1 if the second is."""
    speedup_low: float | None
    speedup_high: float | None
    """Like every `_low` and `_high`, a 95% interval."""
    verdict: str
    """The conclusion, in words."""
    unit: str
    """What the samples are: each side's median on a `puzzle`, or a `run` on the only puzzle."""
    a_samples: int
    a_unanswered: int
    a_median: float | None
    a_low: float | None
    a_high: float | None
    b_samples: int
    b_unanswered: int
    b_median: float | None
    b_low: float | None
    b_high: float | None
    ratio: float | None
    """The median, over the puzzles, of the second side's value divided by the first's."""
    ratio_low: float | None
    ratio_high: float | None
    spare_restarts: int
    """Left out of the samples, so that both sides have equally many on each puzzle."""
