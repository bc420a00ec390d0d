"""Adding another database's finished batches to this one."""

import hashlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from sqlalchemy import BigInteger, ColumnElement, Connection, Row, Select, Text, func, insert, select, text, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import aliased

from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import digest_of
from puzzlemill.models.clock import now
from puzzlemill.models.db.bulk import insert_row, insert_rows, intern_rows
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.foreign import portable
from puzzlemill.models.queries.batches import HAS_WORK, PRUNED_AT
from puzzlemill.models.queries.record import Record
from puzzlemill.models.tables import (
    Base,
    BatchRow,
    BatchSolverRow,
    IdentityRow,
    ImprovementRow,
    PuzzleRow,
    RunRow,
    SolverRow,
    SourceRow,
    WorkerRow,
)
from puzzlemill.scheduler.proofs import withdraw_false_proofs
from puzzlemill.scheduler.upkeep.copy_checks import (
    CHECKED,
    Repeat,
    UnfitBatchError,
    check_run,
    check_shortest,
    check_values,
)
from puzzlemill.scheduler.upkeep.prune import delete_batches

_POSITIONS = 1 << 28
_original = aliased(RunRow)
_PAGE = 2000
_RUN_IDS = ("batch_id", "source_id", "puzzle_id", "solver_id", "worker_id", "reused_from")
_TAKEN_OVER = "another `db copy` is adding the same batches; let it finish"
Page = Sequence[Row[*tuple[Any, ...]]]
OnProgress = Callable[[int, int], None]
"""Is told how many runs have been dealt with, and of how many."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Merged(Record):
    """What became of one batch of the other database."""

    source_batch: int
    name: str | None
    runs: int
    outcome: Literal["copied", "known", "unfinished", "refused"]
    batch: int | None = None
    """Its id here."""
    unchecked: int = 0
    """Long restarts whose moves were never stored, and so could not be replayed."""
    problem: str | None = None


def merge(
    source: Connection, target: Database, progress: OnProgress, repeat: Repeat = lambda *_: None
) -> Iterator[Merged]:
    """Copy the batches that the target lacks, oldest first. Each appears whole, or not at all."""
    theirs = _published(source)
    with target.read() as connection:
        ours = _published(connection)
    known, uids = {_identity(batch): batch.id for batch in ours}, {batch.uid for batch in ours}
    links = ReuseLinks(source, {batch.id: _identity(batch) for batch in theirs}, known)
    total = sum(batch.runs for batch in theirs if _identity(batch) not in known and not batch.has_work)
    done = 0
    for batch in theirs:
        about: dict[str, Any] = {"source_batch": batch.id, "name": batch.name, "runs": batch.runs}
        if _identity(batch) in known:
            yield Merged(**about, outcome="known", batch=known[_identity(batch)])
            continue
        if batch.has_work:
            yield Merged(**about, outcome="unfinished")
            continue
        # Copies of one released file give different batches the same uid.
        uid = "{}@{}".format(*_identity(batch)) if batch.uid in uids else batch.uid
        copy = BatchCopy(source, batch.id, target, uid, links)
        try:
            for runs in copy.steps(repeat):
                progress(done + runs, total)
        except UnfitBatchError as error:
            copy.discard()
            yield Merged(**about, outcome="refused", problem=f"{error}{_rules_of(source, batch.id)}")
        else:
            yield Merged(**about, outcome="copied", batch=copy.id, unchecked=copy.unchecked)
        done += batch.runs


def _rules_of(source: Connection, batch: int) -> str:
    """A solution may be right under the rules that it was found under, and wrong under the loaded ones."""
    used = select(SolverRow.family_plugin).join(BatchSolverRow).where(BatchSolverRow.batch_id == batch)
    label = source.scalar(used.where(SolverRow.family_plugin.is_not(None)).limit(1))
    return f" (it ran under the rules {label}, so --plugin must name that version)" if label else ""


def _published(connection: Connection) -> list[Row[*tuple[Any, ...]]]:
    """The columns are cast, so that a batch with a damaged row can be named, and refused."""
    texts = (column.cast(Text).label(column.key) for column in (BatchRow.uid, BatchRow.name))
    created_at, runs = (
        portable(connection, BatchRow.__table__.c.created_at),
        func.coalesce(BatchRow.runs.cast(BigInteger), 0),
    )
    batches = select(BatchRow.id, *texts, created_at, runs.label("runs"), HAS_WORK.label("has_work"))
    return list(connection.execute(batches.where(BatchRow.submitted_at.is_not(None)).order_by(BatchRow.id)))


def _identity(batch: Any) -> tuple[str, datetime | None]:
    """The same for a batch in every database that has it."""
    uid = str(batch.uid).partition("@")[0]
    try:
        return uid, datetime.fromisoformat(batch.created_at).replace(tzinfo=UTC)
    except (ValueError, TypeError):
        return uid, None


class ReuseLinks:
    def __init__(self, source: Connection, theirs: Mapping[int, object], ours: Mapping[Any, int]) -> None:
        """`theirs` gives each source batch's identity, and `ours` the id of each identity in the target."""
        self._codes = {batch: _code(identity) for batch, identity in theirs.items()}
        self._pruned = _code(source.scalar(select(IdentityRow.token)))
        self._here = {_code(identity): batch for identity, batch in ours.items()}

    def portable(self, link: int, batch: int | None, position: int | None) -> int:
        """From a link in the source, and the batch and position of the run that it leads to there, if any."""
        if batch in self._codes and position is not None:
            return -(self._codes[batch] * _POSITIONS + position)
        return link if link < 0 else -(self._pruned * _POSITIONS + link % _POSITIONS)

    def resolve(self, target: Connection, links: Iterable[int]) -> None:
        """Turn into ids those of these stored links whose originals are in the target."""
        for code in {-link // _POSITIONS for link in links} & self._here.keys():
            first = -code * _POSITIONS
            same = (_original.batch_id == self._here[code], _original.status == RunRow.status)
            original = select(_original.id).where(*same, _original.position == first - RunRow.reused_from)
            waiting = update(RunRow).where(RunRow.reused_from.between(first - _POSITIONS + 1, first))
            target.execute(waiting.values(reused_from=func.coalesce(original.scalar_subquery(), RunRow.reused_from)))

    def arrive(self, target: Connection, source_batch: int, batch: int) -> None:
        """Note that a batch is now in the target, and resolve the links that waited for it."""
        self._here[self._codes[source_batch]] = batch
        self.resolve(target, [self.portable(0, source_batch, 0)])


def _code(identity: object) -> int:
    """Small enough that a link is exact as a float too."""
    return 1 + int.from_bytes(hashlib.blake2b(str(identity).encode(), digest_size=3).digest())


class BatchCopy:
    """Copies one batch a page at a time, into a draft that one update publishes.

    Columns that hold no id are copied as they are, so a new one needs no code here.
    """

    def __init__(self, source: Connection, batch: int, target: Database, uid: str, links: ReuseLinks) -> None:
        self._source, self._batch, self._target, self._uid, self._links = source, batch, target, uid, links
        self._draft_uid = f"copying {uid}"
        self._old_sources, self._new_sources, self._new_puzzles = array("q"), array("q"), array("q")
        self._solver_id, self._worker_id = cache(self._copy_solver), cache(self._copy_worker)
        self.id = self.unchecked = 0

    def steps(self, repeat: Repeat) -> Iterator[int]:
        """Does the work, and now and then yields how many runs are stored. Raises `UnfitBatchError`."""
        self.discard()
        batch = self._values(BatchRow, self._batch) | {"uid": self._uid, "backlog": None, "backlog_runs": 0}
        try:
            with self._target.write() as connection:
                draft = batch | {"uid": self._draft_uid, "created_at": now(), "submitted_at": None}
                self.id = insert_row(connection, insert(BatchRow).values(draft))
            yield from self._copy_sources()
            yield from self._copy_runs()
            if self.unchecked:
                long = RunRow.batch_id == self._batch, RunRow.moves.is_(None), RunRow.length.is_not(None)
                for puzzle in self._source.scalars(select(RunRow.puzzle_id).where(*long).distinct()).all():
                    check_shortest(self._source, puzzle, repeat)
            self._copy_improvements()
            self._publish(batch)
        except IntegrityError:
            raise UsageError(_TAKEN_OVER) from None

    def discard(self) -> None:
        """Delete the draft of this batch, which an interrupted copy may also have left."""
        if draft := self._target.scalar(select(BatchRow.id).where(BatchRow.uid == self._draft_uid)):
            delete_batches(self._target, [draft])

    def _copy_sources(self) -> Iterator[int]:
        own, of_puzzle = self._columns(SourceRow, "batch_id", "puzzle_id"), self._columns(PuzzleRow, "digest")
        query = select(SourceRow.id, *own, *of_puzzle).join(PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id)
        for page in self._pages(query.where(SourceRow.batch_id == self._batch).order_by(SourceRow.id)):
            check_values(SourceRow, ["id", *_names(own)], page)
            check_values(PuzzleRow, _names(of_puzzle), [row[1 + len(own) :] for row in page])
            puzzles = [(digest_of(row.family, row.content), *row[1 + len(own) :]) for row in page]
            with self._writing() as connection:
                id_of = intern_rows(connection, PuzzleRow, ["digest", *_names(of_puzzle)], puzzles)
                ids = [id_of[puzzle[0]] for puzzle in puzzles]
                rows = [(self.id, id, *row[1 : 1 + len(own)]) for id, row in zip(ids, page, strict=True)]
                insert_rows(connection, SourceRow, ["batch_id", "puzzle_id", *_names(own)], rows)
                last = self._new_sources[-1] if self._new_sources else 0
                added = select(SourceRow.id).where(SourceRow.batch_id == self.id, SourceRow.id > last)
                self._new_sources.extend(sorted(connection.scalars(added).all()))
            self._old_sources.extend(row[0] for row in page)
            self._new_puzzles.extend(ids)
            yield 0

    def _copy_runs(self) -> Iterator[int]:
        own, original, stored = self._columns(RunRow, *_RUN_IDS), aliased(RunRow), 0
        ids = (
            RunRow.source_id,
            RunRow.solver_id,
            RunRow.worker_id,
            RunRow.reused_from,
            original.batch_id,
            original.position,
        )
        query = (
            select(*own, *(each.label(None) for each in (*ids, *CHECKED)))
            .outerjoin_from(RunRow, SourceRow, (SourceRow.id == RunRow.source_id) & (SourceRow.batch_id == self._batch))
            .outerjoin(PuzzleRow, PuzzleRow.id == SourceRow.puzzle_id)
            .outerjoin(original, original.id == RunRow.reused_from)
        )
        for page in self._pages(query.where(RunRow.batch_id == self._batch).order_by(RunRow.id)):
            check_values(RunRow, [*_names(own), "source_id", "solver_id", "worker_id", "reused_from"], page)
            rows = []
            for run in map(tuple, page):
                _, _, length, _, _, moves, *_ = checked = run[-len(CHECKED) :]
                check_run(*checked)
                self.unchecked += moves is None and length is not None
                rows.append((*run[: len(own)], *self._ids_here(*run[len(own) : -len(CHECKED)])))
            with self._writing() as connection:
                insert_rows(connection, RunRow, [*_names(own), *_RUN_IDS], rows)
                self._links.resolve(connection, (row[-1] for row in rows if row[-1]))
            yield (stored := stored + len(page))

    def _ids_here(self, source: int, solver: int, worker: int | None, link: int | None, *original: Any) -> list[Any]:
        """The values of `_RUN_IDS`."""
        place = bisect_left(self._old_sources, source)
        new = [self.id, self._new_sources[place], self._new_puzzles[place], self._solver_id(solver)]
        return [*new, worker and self._worker_id(worker), link and self._links.portable(link, *original)]

    def _copy_improvements(self) -> None:
        own = self._columns(ImprovementRow, "run_id")
        query = select(RunRow.status, RunRow.position, *own).join(ImprovementRow, ImprovementRow.run_id == RunRow.id)
        for page in self._pages(query.where(RunRow.batch_id == self._batch).order_by(ImprovementRow.id)):
            check_values(ImprovementRow, _names(own), [row[2:] for row in page])
            statuses, positions = {row.status for row in page}, {row.position for row in page}
            runs = select(RunRow.position, RunRow.id).where(RunRow.batch_id == self.id, RunRow.status.in_(statuses))
            with self._writing() as connection:
                run_at = {
                    run.position: run.id for run in connection.execute(runs.where(RunRow.position.in_(positions)))
                }
                rows = [(run_at[row.position], *row[2:]) for row in page]
                insert_rows(connection, ImprovementRow, ["run_id", *_names(own)], rows)

    def _publish(self, batch: dict[str, Any]) -> None:
        needed = self._source.scalars(
            select(BatchSolverRow.solver_id).where(BatchSolverRow.batch_id == self._batch)
        ).all()
        solvers = [(self.id, self._solver_id(solver)) for solver in needed]
        if batch["runs"] > 5 * _PAGE and not self._target.is_sqlite:
            with self._writing() as connection:
                connection.execute(text("ANALYZE (SKIP_LOCKED) runs, sources, puzzles"))
        last_result = select(func.max(RunRow.finished_at)).where(RunRow.batch_id == self.id).scalar_subquery()
        with self._writing() as connection:
            insert_rows(connection, BatchSolverRow, ("batch_id", "solver_id"), solvers)
            self._links.arrive(connection, self._batch, self.id)
            withdraw_false_proofs(connection, [self.id])
            whole = batch | {"finished_at": batch["finished_at"] or last_result}
            connection.execute(update(BatchRow).where(BatchRow.id == self.id).values(whole))

    def _copy_solver(self, solver: int) -> int:
        values = self._values(SolverRow, solver)
        row = {"digest": values["digest"]} | values
        with self._target.write() as connection:
            return intern_rows(connection, SolverRow, list(row), [list(row.values())])[values["digest"]]

    def _copy_worker(self, worker: int) -> int:
        """It is not alive here, whatever it is there."""
        values = self._values(WorkerRow, worker)
        same = select(WorkerRow.id).filter_by(**{key: values[key] for key in ("name", "host", "started_at")})
        ended = insert(WorkerRow).values(values | {"alive_until": values["started_at"]})
        with self._target.write() as connection:
            return connection.scalar(same.limit(1)) or insert_row(connection, ended)

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """A transaction during which nobody deletes the draft, and in which `portable` times mean UTC."""
        intact = select(BatchRow.id).where(BatchRow.id == self.id, BatchRow.created_at > PRUNED_AT).with_for_update()
        with self._target.write() as connection:
            if connection.scalar(intact) is None:
                raise UsageError(_TAKEN_OVER)
            if not self._target.is_sqlite:
                connection.execute(text("SET LOCAL timezone = 'UTC'"))
            yield connection

    def _pages(self, query: Select[*tuple[Any, ...]]) -> Iterator[Page]:
        with self._source.execute(query.execution_options(yield_per=_PAGE)) as rows:
            yield from rows.partitions()

    def _columns(self, model: type[Base], *left_out: str) -> list[ColumnElement[Any]]:
        return [portable(self._source, each) for each in model.__table__.columns if each.name not in ("id", *left_out)]

    def _values(self, model: type[Base], id: int) -> dict[str, Any]:
        table, own = model.__table__, self._columns(model)
        if not (found := self._source.execute(select(*own).where(table.c.id == id)).all()):
            raise UnfitBatchError(f"row {id} of {model.__tablename__} is missing")
        check_values(model, _names(own), found)
        row = self._source.execute(select(table).where(table.c.id == id)).mappings().one()
        return {name: value for name, value in row.items() if name != "id"}


def _names(columns: Sequence[ColumnElement[Any]]) -> list[str]:
    return [column.name for column in columns]
