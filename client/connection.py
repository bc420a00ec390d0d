"""The client: what `puzzlemill.connect()` returns, and what the command line and the web page work through."""

import os
import socket
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, overload

from puzzlemill.client import options
from puzzlemill.client.backends import Backend, CeleryBackend
from puzzlemill.client.batch import Batch, start_batch
from puzzlemill.client.history import BatchReference, History
from puzzlemill.client.intake import Intake, Puzzles, Recognised, recognise
from puzzlemill.client.listing import Listing
from puzzlemill.client.planning import prepare, warming_up
from puzzlemill.client.services import load_addons
from puzzlemill.core.errors import UsageError
from puzzlemill.core.system import events
from puzzlemill.core.system.files import write_files
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.schema import identity_of, open_database, scratch_database
from puzzlemill.models.queries.batches import PrunedError, was_pruned
from puzzlemill.models.queries.sign_ins import SignIns
from puzzlemill.models.queries.workers import Activity, activity, live_workers
from puzzlemill.reading import Source
from puzzlemill.scheduler.settings import Settings
from puzzlemill.scheduler.submitting.request import Plan

if TYPE_CHECKING:
    from puzzlemill.analysis.heuristic_check import HeuristicCheck
    from puzzlemill.client.copying import Merged, OnProgress
    from puzzlemill.client.experiment_writer import Experiment
    from puzzlemill.client.puzzle_sets import PuzzleSet
    from puzzlemill.client.tuning.outcome import Tuning
    from puzzlemill.client.tuning.tuner import Tuner
    from puzzlemill.scheduler.submitting.drafts import OnStored


def connect(
    database: str | os.PathLike[str] | None = None,
    broker: str | None = None,
    *,
    lease: float | str | None = None,
    cluster: str | os.PathLike[str] | None = None,
) -> "Client":
    """Open the history. What is left out comes from the command line's variables and defaults."""
    return Client.open(Settings.find(database, broker, lease, cluster))


class Client(History):
    """Submits batches, answers the queries of `History`, and looks after the database. Threads may share it."""

    def __init__(self, database: Database, settings: Settings) -> None:
        super().__init__(database)
        self.backend = CeleryBackend(database, settings) if settings.broker_url else Backend(database, settings)
        self.sign_ins = SignIns(database)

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
        plan, sources, slots = prepare(given, puzzles, self.backend.settings)
        if options.checked("dry_run", options.flag, dry_run):
            for entrant in plan.catalogue.entrants:
                if not entrant.failure:  # The others have had a warning.
                    events.notice(f"The entrant {entrant.name} will run {entrant.summary}")
            return Listing(Recognised.field_names(), lambda: recognise(Intake(plan.request, sources, warn=False), plan))
        intake = Intake(plan.request, sources)
        with warming_up(plan, slots, runs_here=waiting and self.backend.is_local) as note_stored:
            batch = self.start(plan, intake, note_stored)
            if batch is None:
                raise intake.why_nothing()
            intake.close(plan)
            if waiting:
                batch.wait(jobs=slots)
        return replace(batch, jobs=slots, refused=intake.refused)

    def check(self, puzzles: Puzzles = (), **given: Any) -> "Listing[HeuristicCheck]":
        """Test heuristics against true distances, on this machine, with the options of `puzzlemill check`."""
        from puzzlemill.analysis.heuristic_check import HeuristicCheck
        from puzzlemill.client.checking import check_heuristics

        rows, _ = check_heuristics(puzzles, given, self.backend.settings)
        return Listing(HeuristicCheck.field_names(), lambda: rows)

    def tune(
        self, puzzles: Puzzles = (), *, progress: Callable[[str], None] = lambda _: None, **given: Any
    ) -> "Tuning":
        """Search a sweep within a budget, with the options of `puzzlemill tune`. `progress` gets lines of text."""
        return self.tuner(puzzles, **given).run(progress)

    def tuner(self, puzzles: Puzzles = (), **given: Any) -> "Tuner":
        """The first half of `tune`: check its keywords and read its puzzles."""
        from puzzlemill.client.tuning.tuner import Tuner

        return Tuner(self.database, self.backend, puzzles, given)

    def start(self, plan: Plan, sources: Iterable[Source], progress: "OnStored" = lambda _: None) -> Batch | None:
        """The second half of `submit`, for a front end that reads the sources itself. None if there is no run."""
        return start_batch(self.database, self.backend, plan, sources, progress)

    def batch(self, reference: BatchReference) -> Batch:
        """By id, by name (the newest of that name), or `last`."""
        return Batch(id=self._batch_id(reference), database=self.database, backend=self.backend)

    def find_batch(self, batch: int) -> Batch | None:
        """None if no batch ever had this id. Raises `PrunedError` if it has been deleted."""
        try:
            return self.batch(batch)
        except UsageError:
            if was_pruned(self.database, batch):
                raise PrunedError(batch) from None
            return None

    def experiment(self, batch: BatchReference, *, with_puzzles: bool = False, plugins: Any = ()) -> "Experiment":
        """The experiment file that repeats a batch, and what has changed since. Only `plugins` are loaded."""
        from puzzlemill.client.experiment_writer import experiment_of

        catalogue = load_addons(plugins=plugins)
        held = options.checked("with_puzzles", options.flag, with_puzzles)
        return experiment_of(self.database, self.batch(batch).id, catalogue, with_puzzles=held)

    def generate(
        self, family: str, *, key: str | os.PathLike[str] | None = None, force: bool = False, **given: Any
    ) -> "PuzzleSet":
        """New puzzles, with the options of `puzzlemill generate` as keywords. Only the `key` is written to a file."""
        from puzzlemill.client.puzzle_sets import make_set

        path = None if key is None else Path(options.checked("key", options.path, key))
        if path and (path.is_dir() or (path.exists() and not force)):
            raise UsageError(f"key: {path} exists; force=True replaces a file")
        made = make_set(family, titled=not path, **given)
        if path:
            write_files({path: made.key}, force)
        if made.shortfall:
            events.warning(f"Incomplete: {made.shortfall}.")
        return made

    def copy_from(
        self, source: str | os.PathLike[str], *, plugins: Any = (), progress: "OnProgress" = lambda *_: None
    ) -> "list[Merged]":
        """Add the finished batches of another database, a URL, SQLite file or cluster file, that this one lacks."""
        from puzzlemill.client.copying import copy_database

        load_addons(plugins=plugins)
        return copy_database(options.checked("source", options.path, source), self.database, progress)

    def prunable(self, batches: Iterable[BatchReference], older_than: datetime | None) -> dict[int, int]:
        """The named batches and the finished ones that are older, each with its number of runs."""
        from puzzlemill.scheduler.upkeep.prune import choose_batches

        # After an interrupted prune, a name still means that batch, and not an older one.
        named = [self._batch_id(batch, or_half_deleted=True) for batch in batches]
        return choose_batches(self.database, named, older_than)

    def prune(self, batches: Iterable[int]) -> int:
        """Delete batches that are `prunable`, and interrupted submissions. Returns how many of the latter."""
        from puzzlemill.scheduler.upkeep.prune import delete_batches

        return delete_batches(self.database, list(batches))

    def workers(self) -> list[Activity]:
        """The workers that are alive, and what each runs."""
        return activity(self.database)

    def has_worker_here(self) -> bool:
        """Whether a Celery worker on this host is alive."""
        return any(each.queues and each.host == socket.gethostname() for each in live_workers(self.database))

    def check_database(self) -> None:
        """Raise `ServiceError` if it does not answer."""
        identity_of(self.database)
