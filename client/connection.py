"""The client: what `puzzlemill.connect()` returns, and what the command line and the web page work through."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from puzzlemill.analysis.measures import MEASURES
from puzzlemill.client import options
from puzzlemill.client.backends import choose_backend
from puzzlemill.client.batch import Batch
from puzzlemill.client.dry_run import Recognised, recognise
from puzzlemill.client.experiment import Experiment, experiment_of
from puzzlemill.client.experiment_file import with_experiment
from puzzlemill.client.intake import Intake, Puzzles, with_puzzles
from puzzlemill.client.listing import Listing
from puzzlemill.client.query_arguments import BatchReference, batch_id, checked_filters, family_names, reference_text
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.system import events
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.foreign import ForeignDatabase, at_current_schema
from puzzlemill.models.db.schema import open_database, scratch_database
from puzzlemill.models.queries import best, history
from puzzlemill.models.queries.batches import Progress, newest_batches
from puzzlemill.models.queries.filters import Filters
from puzzlemill.reading import Source
from puzzlemill.scheduler.settings import Settings
from puzzlemill.scheduler.submitting.request import Plan, Request
from puzzlemill.scheduler.submitting.submit import submit
from puzzlemill.scheduler.upkeep.copy import Merged, OnProgress, merge
from puzzlemill.worker.process.plugin_probe import catalogue_with
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

if TYPE_CHECKING:  # `stats` and `compare` need NumPy, which no other query should wait for.
    from puzzlemill.analysis.comparison import Comparison
    from puzzlemill.analysis.stats import Stats


def connect(
    database: str | os.PathLike[str] | None = None, broker: str | None = None, *, lease: float | str | None = None
) -> "Client":
    """Open the history. What is left out comes from the command line's variables and defaults."""
    return Client.open(Settings.find(database, broker, lease))


def make_plan(request: Request) -> Plan:
    """Load the request's plug-ins and look up its solvers. This needs no database."""
    plan = Plan(request, catalogue_with(request.addons))
    if request.restarts > 1 and not plan.randomised:
        events.warning("--restarts has no effect: none of these solvers is randomised (see `puzzlemill solvers`).")
    if request.most_slots > 1 and not plan.can_split:
        events.warning("--slots has no effect: only auto and ida on tiles, and auto on Rush Hour, can split a run.")
    if request.name and (request.name.isdecimal() or request.name in ("last", "all")):
        events.warning(f"In a command, {request.name} is not read as a name; use this batch's id there.")
    return plan


class Client:
    """Submits batches and queries the history. Threads may share it.

    The queries take the filters `batch`, `family`, `solver`, `status`, `source` and `puzzle_hash`, each one value or
    several, and `since` and `search`. A `limit` of None or 0 means all.
    """

    def __init__(self, database: Database, settings: Settings) -> None:
        self.database, self.backend = database, choose_backend(database, settings)

    @classmethod
    def open(cls, settings: Settings) -> Self:
        return cls(open_database(settings.database_url), settings)

    @classmethod
    def without_storage(cls, settings: Settings) -> Self:
        """A client that solves on this machine, and whose history ends with it."""
        return cls(scratch_database(), replace(settings, broker_url=None))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Client of {self.database}>"

    def close(self) -> None:
        self.database.close()
        self.backend.close()

    @overload
    def submit(self, puzzles: Puzzles = (), *, dry_run: Literal[False] = False, **given: Any) -> Batch: ...
    @overload
    def submit(self, puzzles: Puzzles = (), *, dry_run: Literal[True], **given: Any) -> Listing[Recognised]: ...
    def submit(
        self,
        puzzles: Puzzles = (),
        *,
        dry_run: bool = False,
        detach: bool = True,
        **given: Any,
    ) -> Batch | Listing[Recognised]:
        """Store a batch of paths or `Puzzle`s, with the options of `puzzlemill submit` as keywords.

        Workers start on it at once; without a broker, `wait` runs it. With `detach=False` this call waits.
        What can't be read is logged and listed in the batch's `refused`, and raised only if no puzzle is left.
        """
        waiting = not options.checked("detach", options.flag, detach)
        items = options.one_or_many(lambda item: item)(puzzles)
        keywords = with_experiment(given, has_puzzles=bool(items))
        slots = None if (jobs := keywords.pop("jobs", None)) is None else options.checked("jobs", options.jobs, jobs)
        request, sources = with_puzzles(options.make_request(**keywords), items)
        plan = make_plan(request)
        if options.checked("dry_run", options.flag, dry_run):
            return Listing(Recognised.field_names(), lambda: recognise(Intake(request, sources, warn=False), plan))
        intake = Intake(request, sources)
        batch = self.start(plan, intake)
        if batch is None:
            raise intake.why_nothing()
        intake.close(plan)
        if waiting:
            batch.wait(jobs=slots)
        return replace(batch, jobs=slots, refused=intake.refused)

    def start(self, plan: Plan, sources: Iterable[Source]) -> Batch | None:
        """The second half of `submit`, for a front end that reads the sources itself. None if there is no run."""
        self.backend.check()
        if (batch := submit(self.database, sources, plan)) is None:
            return None
        self.backend.start(batch)
        return Batch(id=batch, database=self.database, backend=self.backend, catalogue=plan.catalogue)

    def batch(self, reference: BatchReference) -> Batch:
        """By id, by name (the newest of that name), or `last`."""
        return Batch(id=batch_id(self.database, reference), database=self.database, backend=self.backend)

    def experiment(self, batch: BatchReference, *, with_puzzles: bool = False, plugins: Any = ()) -> Experiment:
        """The experiment file that repeats a batch, and what has changed since. Only `plugins` are loaded."""
        catalogue = catalogue_with(options.make_request(plugins=plugins).addons)
        held = options.checked("with_puzzles", options.flag, with_puzzles)
        return experiment_of(self.database, self.batch(batch).id, catalogue, with_puzzles=held)

    def run(self, run: int | str, *, plugins: Any = ()) -> tuple[history.RunRecord, Puzzle | None]:
        """A run by its id or `last`, and its puzzle if its family is loaded.

        Moves that were not stored are repeated from their seed.
        """
        catalogue_with(options.make_request(plugins=plugins).addons)
        if run == "last":
            run = next((record.run for record in self.history(limit=1)), None) or 0
            if not run:
                raise UsageError(f"there is no run yet in {self.database}")
        record, puzzle = history.find_run(self.database, options.checked("run", options.whole(1), run))
        try:
            return replace(record, moves=moves_of(record, puzzle)) if puzzle else record, puzzle
        except NotRepeatableError as error:
            events.warning(f"{error}.")
            return record, puzzle

    def batches(self, *, limit: int | None = None) -> Listing[Progress]:
        """How far each batch has come, newest first."""
        most = _most(limit)
        return Listing(Progress.field_names(), lambda: newest_batches(self.database, most))

    def history(
        self, *, sort: str = "newest", limit: int | None = None, offset: int = 0, **filters: Any
    ) -> Listing[history.RunRecord]:
        """A record for each run."""
        which, order = self.filters(**filters), options.checked("sort", options.one_of(history.ORDERS), sort)
        most, skipped = _most(limit), options.checked("offset", options.whole(0), offset)
        return Listing(
            history.RunRecord.field_names(),
            lambda: history.records(self.database, which, sort=order, limit=most, offset=skipped),
        )

    def count(self, **filters: Any) -> int:
        """How many runs `history` would list."""
        return history.count_runs(self.database, self.filters(**filters))

    def best(self, *, limit: int | None = None, offset: int = 0, **filters: Any) -> Listing[best.Best]:
        """Each puzzle's shortest solution, and whether it is proved."""
        which, most, skipped = (
            self.filters(**filters),
            _most(limit),
            options.checked("offset", options.whole(0), offset),
        )
        return Listing(best.Best.field_names(), lambda: best.best(self.database, which, most, skipped))

    def stats(self, *, by: str | Iterable[str] = (), measure: str | None = None, **filters: Any) -> "Listing[Stats]":
        """Figures for each solver, or for each group of the `by`s, which may be solvers' parameters."""
        from puzzlemill.analysis.stats import Stats, check_keys, stats

        names = list(dict.fromkeys(options.checked("by", options.one_or_many(options.text), by) or ["solver"]))
        which, fields, chosen = self.filters(**filters), Stats.field_names(), _measure(measure)
        check_keys(self.database, names, fields)
        return Listing([*names, *fields], lambda: stats(self.database, which, names, chosen))

    def compare(
        self,
        a: BatchReference,
        b: BatchReference,
        *,
        measure: str | None = None,
        puzzle: str | None = None,
        limit: int | None = None,
        **filters: Any,
    ) -> "Comparison":
        """Two solvers, or two batches, on the puzzles that both ran. `limit` is the most differences to list."""
        from puzzlemill.analysis.comparison import compare
        from puzzlemill.analysis.comparison_sides import find_sides

        which = self.filters(**filters)
        only = None if puzzle is None else options.checked("puzzle", options.text, puzzle)
        sides = find_sides(self.database, reference_text(a), reference_text(b), which.batches)
        return compare(self.database, which, *sides, _most(limit), measure=_measure(measure), puzzle=only)

    def copy_from(
        self, source: str | os.PathLike[str], *, plugins: Any = (), progress: OnProgress = lambda *_: None
    ) -> list[Merged]:
        """Add the finished batches of another database, a URL or a SQLite file, that this one lacks."""
        catalogue_with(options.make_request(plugins=plugins).addons)
        url = options.checked("source", options.path, source)
        other = ForeignDatabase(url if "://" in url else f"sqlite:///{url}")
        with closing(other), at_current_schema(other) as connection:
            return list(merge(connection, self.database, progress))

    def filters(self, **given: Any) -> Filters:
        """The checked form of the keywords that every query takes."""
        return checked_filters(self.database, given)

    def families(self) -> list[str]:
        """Those that are loaded, then users' families that only the history knows."""
        return family_names(self.database)


def _most(limit: int | None) -> int | None:
    return None if limit is None else options.checked("limit", options.whole(0), limit) or None


def _measure(name: str | None) -> str | None:
    return None if name is None else options.checked("measure", options.one_of(MEASURES), name)
