"""The client: what `puzzlemill.connect()` returns, and what the command line and the web page work through."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal, Self, overload

from puzzlemill.client import options
from puzzlemill.client.backends import choose_backend
from puzzlemill.client.batch import Batch
from puzzlemill.client.dry_run import Recognised, recognise
from puzzlemill.client.intake import Intake, Puzzles, with_puzzles
from puzzlemill.client.listing import Listing
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import open_database, scratch_database
from puzzlemill.models.queries import best, comparison, history, statistics
from puzzlemill.models.queries.batches import Progress, find_batch, newest_batches
from puzzlemill.models.queries.filters import Filters, stored_families
from puzzlemill.models.queries.sides import find_sides
from puzzlemill.scheduler import events
from puzzlemill.scheduler.plan import Plan
from puzzlemill.scheduler.request import Request
from puzzlemill.scheduler.settings import Settings
from puzzlemill.scheduler.submit import submit
from puzzlemill.worker.process.plugin_probe import catalogue_with
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.result import Status
from puzzlemill.core.rules import Puzzle
from puzzlemill.reading import Source

BatchReference = int | str | Batch
"""An id, a name, `last`, or a handle."""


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
    return plan


class Client:
    """Submits batches and queries the history. Threads may share it.

    The queries take the filters `batch`, `family`, `solver`, `status` and `source`, each one value or several, and
    `since`. A `limit` of None or 0 means all.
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
        jobs: int | None = None,
        **given: Any,
    ) -> Batch | Listing[Recognised]:
        """Store a batch of paths or `Puzzle`s, with the options of `puzzlemill submit` as keywords.

        Workers start on it at once; without a broker, `wait` runs it. With `detach=False` this call waits.
        What can't be read is logged and listed in the batch's `refused`, and raised only if no puzzle is left.
        """
        slots = None if jobs is None else options.checked("jobs", options.jobs, jobs)
        waiting = not options.checked("detach", options.flag, detach)
        request, sources = with_puzzles(options.make_request(**given), puzzles)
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
        return Batch(id=find_batch(self.database, _as_text(reference)), database=self.database, backend=self.backend)

    def run(self, run: int, *, plugins: Any = ()) -> tuple[history.RunRecord, Puzzle | None]:
        """One run, and its puzzle if its family is loaded. Moves that were not stored are repeated from their seed."""
        catalogue_with(options.make_request(plugins=plugins).plugins)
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

    def best(self, *, limit: int | None = None, **filters: Any) -> Listing[best.Best]:
        """Each puzzle's shortest solution, and whether it is proved."""
        which, most = self.filters(**filters), _most(limit)
        return Listing(best.Best.field_names(), lambda: best.best(self.database, which, most))

    def stats(self, *, by: str | Iterable[str] = (), **filters: Any) -> Listing[statistics.Stats]:
        """Figures for each solver, or for each group of the `by`s."""
        asked = options.checked("by", options.one_or_many(options.one_of(statistics.GROUPINGS)), by)
        which, groupings = self.filters(**filters), list(dict.fromkeys(asked or ["solver"]))
        fields = [*groupings, *statistics.Stats.field_names()]
        return Listing(fields, lambda: statistics.stats(self.database, which, groupings))

    def compare(
        self, a: BatchReference, b: BatchReference, *, limit: int | None = None, **filters: Any
    ) -> comparison.Comparison:
        """Two solvers, or two batches, on the puzzles that both ran. `limit` is the most differences to list."""
        sides = find_sides(self.database, _as_text(a), _as_text(b))
        return comparison.compare(self.database, self.filters(**filters), *sides, _most(limit))

    def filters(self, **given: Any) -> Filters:
        """The checked form of the keywords that every query takes."""
        parsers: dict[str, tuple[str, options.Parser[Any]]] = {
            "batch": ("batches", options.one_or_many(lambda batch: self.batch(batch).id)),
            "family": ("families", options.one_or_many(options.one_of(self.families()))),
            "solver": ("solvers", options.one_or_many(options.text)),
            "status": ("statuses", options.one_or_many(options.one_of(list(Status)))),
            "source": ("sources", options.one_or_many(lambda glob: options.text(options.path(glob)))),
            "since": ("since", options.moment),
        }
        options.refuse_unknown(given, parsers)
        return Filters(
            **{
                field: options.checked(name, parse, given[name])
                for name, (field, parse) in parsers.items()
                if given.get(name) is not None
            }
        )

    def families(self) -> list[str]:
        """Those that are loaded, then users' families that only the history knows."""
        return list(dict.fromkeys([*registry.family_names(), *stored_families(self.database)]))


def _as_text(reference: object) -> str:
    if isinstance(reference, Batch):
        return str(reference.id)
    if isinstance(reference, str):
        return options.text(reference)
    try:
        return str(options.whole(0)(reference))
    except UsageError:
        raise UsageError(f"a batch is an id, a name or `last`, not {reference!r}") from None


def _most(limit: int | None) -> int | None:
    return None if limit is None else options.checked("limit", options.whole(0), limit) or None
