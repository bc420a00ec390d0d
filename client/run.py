"""One run in full: what the history holds about it besides its record."""

from dataclasses import dataclass, field, replace
from typing import Self

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Improvement, Status, StoppedBy
from puzzlemill.core.system import events
from puzzlemill.core.units import bytes_option, seconds_option
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Iteration, iterations_of
from puzzlemill.models.queries.history import RunRecord, hash_of, improvements_of, warnings_of
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

__all__ = ["NotRepeatableError", "StoredRun"]


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    """A handle on a run. Its methods ask the database."""

    id: int
    record: RunRecord
    puzzle: Puzzle | None
    """None if its family isn't loaded."""
    database: Database = field(repr=False, compare=False)

    def moves(self) -> list[str] | None:
        """Moves that were not stored are repeated from their seed, which may raise `NotRepeatableError`."""
        return moves_of(self.record, self.puzzle) if self.puzzle else self.record.moves

    def with_moves(self) -> Self:
        """With those moves in its record. If they can't be repeated, that is logged."""
        try:
            return replace(self, record=replace(self.record, moves=self.moves()))
        except NotRepeatableError as error:
            events.warning(f"{error}.")
            return self

    def improvements(self) -> list[Improvement]:
        return improvements_of(self.database, [self.id])[self.id]

    def warnings(self) -> list[str]:
        """What was assumed when its puzzle was read."""
        return warnings_of(self.database, self.id)

    def puzzle_hash(self) -> str | None:
        return hash_of(self.database, self.id)

    def iteration(self) -> Iteration | None:
        """How far it has come, if it is split and under way."""
        return iterations_of(self.database, [self.id]).get(self.id)

    def higher_limit(self) -> str | None:
        """The options with which `retry` would let the run go further."""
        record = self.record
        unproved = "" if record.length is None else "--unproved "
        if record.time_limit and (record.status == Status.TIMEOUT or record.stopped_by == StoppedBy.TIME):
            return f"{unproved}--time-limit {seconds_option(10 * record.time_limit)}"
        if record.node_limit and record.stopped_by == StoppedBy.NODES:
            return f"{unproved}--node-limit {10 * record.node_limit}"
        if record.status == Status.OUT_OF_MEMORY and record.memory_limit:
            return f"--memory-limit {bytes_option(max(record.memory_limit >> 19, 1) << 20)}"
        return None
