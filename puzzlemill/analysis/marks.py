"""The mark sheet of a class: on each board, what the latest of an entrant's hand-ins to be given it has earned."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from typing import Any, NamedTuple

from sqlalchemy import Row, case, select

from puzzlemill.analysis.labels import places
from puzzlemill.analysis.run_columns import NO_VERDICT
from puzzlemill.analysis.text_table import Number, Phrase, TextTable
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status
from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.best import Best, best
from puzzlemill.models.queries.filters import Filters, conditions, rules_in_force
from puzzlemill.models.queries.record import FlatRecord
from puzzlemill.models.tables import PuzzleRow, RunRow, SolverRow, SourceRow

_Run = Row[*tuple[Any, ...]]
_MOST_HASHES = 10_000
"""In one query. For more boards, the best of the whole history is read."""


@dataclass(frozen=True, kw_only=True, eq=False)
class EntrantMark(FlatRecord):
    """One entrant's row of the sheet."""

    rank: int
    """Equal marks share a rank."""
    entrant: str
    mark: float
    out_of: float
    solved: int
    """Boards with a right answer: a solution, or a claim that there is none which we have proved."""
    shortest: int
    """Those of them where no better answer is known."""
    failed: int
    """Boards that it has tried without a right answer."""
    cpu_seconds: float
    boards: dict[str, float | None]
    """In a grid, what each board has earned, by its label; None if the entrant has no result for it."""

    @classmethod
    def field_names(cls) -> list[str]:
        return super().field_names()[:-1]

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.field_names()} | self.boards


class MarkedBoard(NamedTuple):
    label: str
    weight: float
    known: Best
    """From the whole history."""


class BoardScore(NamedTuple):
    """An entrant's runs on one board. There are several if it is randomised."""

    shares: dict[int, float]
    """By run, the share of the board's weight that it earns."""
    earned: float | None
    cpu_seconds: float


@dataclass(frozen=True, kw_only=True)
class MarkSheet:
    batches: Sequence[int]
    boards: list[MarkedBoard]
    answers: dict[str, list[BoardScore]]
    """By entrant, one for each board."""

    def marks(self, *, grid: bool = False) -> list[EntrantMark]:
        """Best first, and then by name."""
        rows = sorted((self._mark(name, grid) for name in self.answers), key=lambda row: (-row.mark, row.entrant))
        ranks: dict[float, int] = {}
        return [replace(row, rank=ranks.setdefault(row.mark, place)) for place, row in enumerate(rows, 1)]

    def caveats(self) -> Iterator[str]:
        """Why some marks may still change."""
        if unproved := sum(not board.known.proved for board in self.boards):
            yield (
                f"The best known answer is not proved on {plural(unproved, 'board')}, so marks may change; "
                "submit the boards without entrants to prove it."
            )
        if lacking := [name for name, answers in self.answers.items() if not all(each.shares for each in answers)]:
            names = ", ".join(lacking[:5]) + (f" and {len(lacking) - 5:,} more" if len(lacking) > 5 else "")
            yield f"Some boards earn nothing for {names}, for lack of a finished run."

    def _mark(self, entrant: str, grid: bool) -> EntrantMark:
        answers = self.answers[entrant]
        shares = [max(each.shares.values()) for each in answers if each.shares]
        cells = zip(self.boards, answers, strict=True) if grid else ()
        return EntrantMark(
            rank=0,
            entrant=entrant,
            mark=round(fsum(each.earned or 0 for each in answers), 9),
            out_of=round(fsum(board.weight for board in self.boards), 9),
            solved=len(shares) - shares.count(0),
            shortest=shares.count(1),
            failed=shares.count(0),
            cpu_seconds=fsum(each.cpu_seconds for each in answers),
            boards={board.label: answer.earned for board, answer in cells},
        )


def mark_sheet(database: Database, batches: Sequence[int], weights: Sequence[tuple[str, float]]) -> MarkSheet:
    """The entrants are the solvers with users' code or, if the batches have none, all solvers.

    Each weight has a pattern for sources. Of several that match a board, the last counts.
    """
    boards, board_of = _boards(database, batches, weights)
    runs = database.rows(
        select(RunRow.id, RunRow.batch_id, RunRow.source_id, RunRow.status, RunRow.length, RunRow.cpu_seconds)
        .add_columns(case((RunRow.status == Status.GAVE_UP.value, RunRow.details)).label("details"))
        .add_columns(SolverRow.spec, SolverRow.version, SolverRow.plugin)
        .join(SolverRow, SolverRow.id == RunRow.solver_id)
        .where(*conditions(database, Filters(batches=tuple(batches))))
        .order_by(RunRow.batch_id, RunRow.id)
    )
    runs = [run for run in runs if run.plugin] or runs
    hand_ins = {(run.spec, board_of[run.source_id]): run.version for run in runs}
    counted = {spec: [list[_Run]() for _ in boards] for spec in dict.fromkeys(run.spec for run in runs)}
    for run in runs:
        board = board_of[run.source_id]
        if run.version == hand_ins[run.spec, board] and run.status not in NO_VERDICT:
            latest = counted[run.spec][board]
            if latest and latest[0].batch_id != run.batch_id:
                latest.clear()
            latest.append(run)
    answers = {spec: list(map(_answer, boards, by_board)) for spec, by_board in counted.items()}
    return MarkSheet(batches=batches, boards=boards, answers=answers)


def marks_table(marks: Sequence[EntrantMark]) -> TextTable:
    rows = [
        [
            Number("Rank", row.rank),
            Phrase("Entrant", row.entrant),
            Number("Mark", points_text(row.mark)),
            Number("Out of", f"{row.out_of:,g}"),
            Number("Solved", row.solved),
            Number("Shortest", row.shortest),
            Number("Failed", row.failed),
            Number("CPU", seconds_text(row.cpu_seconds or None)),
            *(Number(label, points_text(earned)) for label, earned in row.boards.items()),
        ]
        for row in marks
    ]
    return TextTable(rows, ["A board earns its weight times the best known length ÷ the entrant's."])


def claims_unsolvable(status: str, details: Mapping[str, object]) -> bool:
    """Whether a run's answer is that there is no solution. If we could not confirm that at once, it has given up."""
    return status == Status.UNSOLVABLE or (status == Status.GAVE_UP and details.get("claim") == Status.UNSOLVABLE)


def points_text(points: float | None) -> str:
    return "" if points is None else f"{points:,.2f}"


def _boards(
    database: Database, batches: Sequence[int], weights: Sequence[tuple[str, float]]
) -> tuple[list[MarkedBoard], dict[int, int]]:
    """The boards, and each source's place among them.

    A puzzle is the same board in every batch, whatever its path there. One that a batch has twice is two boards.
    """
    sources = database.rows(
        select(SourceRow.id, SourceRow.batch_id, PuzzleRow.digest)
        .join(PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id)
        .where(SourceRow.batch_id.in_(batches))
        .order_by(SourceRow.batch_id, SourceRow.id)
    )
    digests = tuple({source.digest for source in sources})
    puzzles = Filters(puzzles=digests if len(digests) <= _MOST_HASHES else ())
    own = replace(puzzles, batches=tuple(batches))
    if _rules(database, own) != _rules(database, puzzles):  # Later results are for a user's family as it is now.
        puzzles = own
    known = {each.puzzle_hash: each for each in best(database, puzzles)}
    boards: list[MarkedBoard] = []
    numbers: dict[tuple[str, int], int] = {}
    board_of, copies, labels = {}, Counter[tuple[int, str]](), Counter[str](EntrantMark.field_names())
    for (id, batch, digest), read in zip(sources, places(database, (each.id for each in sources)), strict=True):
        if digest not in known:  # No solver fitted it.
            continue
        copies[batch, digest] += 1
        board_of[id] = numbers.setdefault((digest, copies[batch, digest]), len(boards))
        if board_of[id] == len(boards):
            labels[label := read.label] += 1
            boards.append(MarkedBoard(label + f" ({labels[label]})" * (labels[label] > 1), 1.0, known[digest]))
    for pattern, weight in weights:
        matching = conditions(database, Filters(batches=tuple(batches), sources=(pattern,)))
        if not (weighted := database.scalars(select(RunRow.source_id).where(*matching).distinct())):
            raise UsageError(f"the weight for {pattern} matches no file of these batches")
        for place in (board_of[source] for source in weighted):
            boards[place] = boards[place]._replace(weight=weight)
    return boards, board_of


def _rules(database: Database, filters: Filters) -> set[str]:
    return {each.label for each in rules_in_force(database, filters).values()}


def _answer(board: MarkedBoard, runs: Sequence[_Run]) -> BoardScore:
    shares = {run.id: _share(run, board.known) for run in runs}
    earned = board.weight * fsum(shares.values()) / len(runs) if runs else None
    return BoardScore(shares, earned, fsum(run.cpu_seconds or 0 for run in runs))


def _share(run: _Run, known: Best) -> float:
    if run.status == Status.SOLVED:
        return known.length / run.length if run.length else 1.0
    return float(known.status == Status.UNSOLVABLE and claims_unsolvable(run.status, json.loads(run.details or "{}")))
