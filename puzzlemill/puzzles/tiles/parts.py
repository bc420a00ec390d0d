"""`ida` and `auto` on sliding tiles, in parts.

An iteration is one of IDA*, and its parts are those of `pattern_search`. The wider beams of `auto` are extras.

On a board without tables, each slot has a `_Lane` of beams, and a part is one beam. Lane 0 does what an unsplit run
would, and so also has the proof. The others are extras, whose beams are biased.
"""

from collections.abc import Sequence
from typing import NamedTuple

from puzzlemill.core.solving.parts import Part, PartKind, Split, Work
from puzzlemill.core.solving.space import Heuristic
from puzzlemill.core.solving.tracker import Tracker, as_memory_allows
from puzzlemill.puzzles.tiles import pattern_search, strategy
from puzzlemill.puzzles.tiles.family import PATTERNS
from puzzlemill.puzzles.tiles.heuristics import manhattan_distance
from puzzlemill.puzzles.tiles.large_boards import Rounds
from puzzlemill.puzzles.tiles.pattern_layouts import ready_layout, required_table
from puzzlemill.puzzles.tiles.pattern_search import PatternSearch
from puzzlemill.puzzles.tiles.rules import Tiles

SOLO_NODES = 10_000_000
"""What `ida` generates before it splits."""
SOLO_BEAMS = 2
"""How many beams `auto` runs before it splits, each with its turn of the search."""
SOLO_BEAM_NODES = 1_000_000
"""The largest beam that `auto` runs on a board without tables before it splits."""
_CPU_SHARE = 0.92
"""What the lanes plan to use of a limit on their summed CPU time, so that the slower ones finish too."""


class _Lane(NamedTuple):
    number: int
    turn: int
    width: int
    pace: float
    is_last: bool
    """The last lane opens new ones when there are more slots."""


class IdaSplitter:
    def __init__(self, puzzle: Tiles, tracker: Tracker, *, heuristic: Heuristic = PATTERNS) -> None:
        self._puzzle, self._tracker, self._heuristic = puzzle, tracker, heuristic
        tracker.prover = "ida"

    def split(self, shared_tables: Sequence[str]) -> Split | None:
        if self._heuristic is PATTERNS and (whole := self._for_others(shared_tables, widths=())):
            return whole
        if self._heuristic is PATTERNS and (search := strategy.pattern_search(self._puzzle, self._tracker)):
            search.solve(self._tracker, SOLO_NODES)
            return self._rest_of(search, widths=())
        strategy.ida(self._puzzle, self._tracker, heuristic=self._heuristic)
        return None

    def do(self, part: Part) -> Sequence[Work]:
        layout = ready_layout(self._puzzle, lambda name: name == part.table)
        assert layout
        moves, rest = PatternSearch(self._puzzle, layout).explore(
            pattern_search.Subtrees(*part.work), self._tracker, seconds=part.seconds, pieces=part.pieces
        )
        if moves is not None:
            self._tracker.offer(moves)
        return rest

    def combine(self, part: Part) -> Split:
        bound, sizes, widths = part.work
        self._tracker.raise_bound(bound + 2)  # All solutions of a board have the same parity.
        return _iteration(pattern_search.Subtrees(bound + 2, [""]), [*sizes, part.nodes], widths, part.table)

    def _for_others(self, shared_tables: Sequence[str], widths: Sequence[int]) -> Split | None:
        """The first iteration, if only other workers have tables for the puzzle."""
        if ready_layout(self._puzzle) or not (layout := ready_layout(self._puzzle, shared_tables.__contains__)):
            return None
        bound = manhattan_distance(self._puzzle)
        while bound < (self._tracker.lower_bound or 0):
            bound += 2
        self._tracker.raise_bound(bound)
        self._tracker.details["tables"] = layout.name
        return _iteration(pattern_search.Subtrees(bound, [""]), [], widths, layout.name)

    def _rest_of(self, search: PatternSearch, widths: Sequence[int]) -> Split | None:
        if self._tracker.proved:
            return None
        *sizes, nodes = search.sizes
        return _iteration(search.unfinished, sizes, widths, required_table(search.layout))._replace(nodes=nodes)


class AutoSplitter(IdaSplitter):
    def split(self, shared_tables: Sequence[str]) -> Split | None:
        if whole := self._for_others(shared_tables, strategy.WIDTHS):
            return whole
        if search := strategy.pattern_search(self._puzzle, self._tracker):
            strategy.take_turns(self._puzzle, self._tracker, search, strategy.WIDTHS[:SOLO_BEAMS])
            return self._rest_of(search, strategy.WIDTHS[SOLO_BEAMS:])
        rounds = Rounds(self._puzzle, self._tracker)
        rounds.begin()
        with as_memory_allows(self._tracker):
            rounds.widen(SOLO_BEAM_NODES)
        if self._tracker.proved:
            return None
        first, second = (_Lane(number, 0, rounds.width, rounds.pace, number > 0)._asdict() for number in (0, 1))
        return Split([first], extras=[second])

    def do(self, part: Part) -> Sequence[Work]:
        if isinstance(part.work, dict):
            return [lane._asdict() for lane in self._follow(_Lane(**part.work), part)]
        if part.kind != PartKind.EXTRA:
            return super().do(part)
        width, *wider = part.work
        with as_memory_allows(self._tracker):
            strategy.run_beam(self._puzzle, self._tracker, width)
            return [wider] if wider else []
        return []

    def _follow(self, lane: _Lane, part: Part) -> list[_Lane]:
        """Run the lane's next beam, from the best solution that any lane has found."""
        if lane.is_last and lane.number < (last := part.slots - 1):
            return [lane._replace(number=number, is_last=number == last) for number in range(lane.number, last + 1)]
        tracker, spare = self._tracker, 0.0
        if tracker.limits.clock == "cpu":
            spare = max(0, tracker.seconds_left - max(part.seconds, _CPU_SHARE * tracker.seconds_left / part.slots))
        rounds = Rounds(self._puzzle, tracker, lane.width, lane.pace, spare)
        if rounds.is_worthwhile(lane.turn):
            with as_memory_allows(tracker):
                if not (lane.number or lane.turn):
                    rounds.widen()
                rounds.shorten(lane.turn, lane.number)
                return [lane._replace(turn=lane.turn + 1, pace=rounds.pace)]
        if not lane.number:
            rounds.prove()
        return []


def _iteration(whole: pattern_search.Subtrees, sizes: Sequence[int], widths: Sequence[int], table: str | None) -> Split:
    """An iteration, with the beams that an unsplit run would do during it. `sizes` are earlier iterations' nodes."""
    # Each iteration is larger than the one before by about the same factor.
    expected = sizes[-1] ** 2 // sizes[-2] if len(sizes) > 1 and sizes[-2] else None
    due = [width for width in widths if strategy.nodes_before(width) <= sum(sizes) + (expected or 0)]
    state = whole.bound, sizes, widths[len(due) :]
    return Split([whole], extras=[due] if due else [], state=state, table=table, expected_nodes=expected)
