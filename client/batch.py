"""One batch: following it, stopping it, trying it again, and its results.

Queries load this file too, so the scheduler is imported where it is used.
"""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from puzzlemill.client import options
from puzzlemill.client.backends import Backend
from puzzlemill.client.listing import Listing
from puzzlemill.client.progress_bar import progress_bar
from puzzlemill.client.services import catalogue_of
from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import InputError
from puzzlemill.core.solving.result import Status
from puzzlemill.core.system.resources import usable_cores
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batch_inputs import batch_row
from puzzlemill.models.queries.batches import Progress, is_finished, progress_of, require_batch, unanswered_puzzles
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.history import ORDERS, RunRecord, records
from puzzlemill.models.queries.solver_totals import SolverTally, Spread, by_solver, spreads
from puzzlemill.reading import Source
from puzzlemill.scheduler.outage import retry_during_outage
from puzzlemill.scheduler.submitting.request import LIMIT_OPTIONS, Plan

if TYPE_CHECKING:
    from puzzlemill.client.results import BatchResults
    from puzzlemill.scheduler.submitting.drafts import OnStored

_POLL_SECONDS = 0.05
_REPORT_SECONDS = 0.25
_SLOWING_SECONDS, _MOST_SLOWING = 5, 5
"""A wait asks half as often after this long, and so on, to leave the cores to the solvers."""
_ADDON_OPTIONS = tuple(vars(Addons()))
_RETRY_OPTIONS = (*LIMIT_OPTIONS, "node_limit", "slots", "budget", "priority", "queue", *_ADDON_OPTIONS)


@dataclass(frozen=True, kw_only=True)
class Batch:
    """A handle on a stored batch. Every method asks the database, so two handles always agree."""

    id: int
    database: Database = field(repr=False, compare=False)
    backend: Backend = field(repr=False, compare=False)
    catalogue: Catalogue | None = field(default=None, repr=False, compare=False)
    """The solvers that it was submitted with, if that happened through this handle."""
    jobs: int | None = field(default=None, repr=False, compare=False)
    refused: Sequence[InputError] = field(default=(), repr=False, compare=False)
    """The files and puzzles that `submit` could not read."""

    @property
    def is_kept(self) -> bool:
        """False if its history ends with this process, as that of `puzzlemill solve` does."""
        return not self.database.in_memory

    @property
    def is_local(self) -> bool:
        """Whether it runs only while this machine waits for it, for lack of a broker."""
        return self.backend.is_local

    def status(self) -> Progress:
        return progress_of(self.database, self.id)

    def wait(self, *, progress: bool = False, jobs: int | None = None, **addons: Any) -> Progress:
        """Return when every run has ended. Without a broker, run them here in `jobs` processes.

        An interrupt hands the unfinished runs back, and a later `wait` goes on with them. A batch that was submitted
        elsewhere needs its `plugins`, `plugins_from` and `programs` named again.
        """
        from puzzlemill.scheduler.upkeep.retry import request_of

        options.refuse_unknown(addons, _ADDON_OPTIONS)
        options.checked("progress", options.flag, progress)
        slots = options.checked("jobs", options.jobs, jobs) if jobs is not None else self.jobs or usable_cores()
        catalogue, status = self._catalogue(options.make_request(**addons).addons), self.status()
        self.backend.check()
        left = status.runs - status.done
        if not left:
            return self._follow()
        useful = left * request_of(self.database, self.id).most_slots
        working = self.backend.working(self.id, catalogue, min(slots, useful))
        with working as attend, progress_bar(self.database, self.id, shown=progress) as show:
            return self._follow(attend, show)

    def cancel(self) -> int:
        """Stop the batch, keeping what its runs have found. Returns how many queued runs that ended."""
        from puzzlemill.scheduler.cancel import cancel

        cancelled = cancel(self.database, self.id)
        self.backend.stop(self.id)
        return cancelled

    def retry(self, *, unproved: bool = False, progress: "OnStored" = lambda _: None, **changes: Any) -> "Batch | None":
        """A new batch of the runs that ended without an answer; None if there are none.

        With `unproved`, it also has those that were stopped with a solution, and goes on from what they had. It may
        have other limits, another `clock`, `slots`, `budget`, `priority` or `queue`, and name add-ons.
        """
        from puzzlemill.scheduler.upkeep.retry import request_of, retry

        options.checked("unproved", options.flag, unproved)
        options.refuse_unknown(changes, _RETRY_OPTIONS)
        old = replace(request_of(self.database, self.id), name=f"retry of {self.id}", rerun=True)
        request = options.make_request(old, **changes)
        catalogue = self._catalogue(request.addons)
        self.backend.check()
        new = retry(
            self.database, self.id, request, catalogue, unproved=unproved, local=self.is_local, progress=progress
        )
        if new is None:
            return None
        self.backend.start(new)
        return replace(self, id=new, catalogue=catalogue, refused=())

    def runs(self, *, sort: str = "oldest", status: str | None = None, limit: int | None = None) -> Listing[RunRecord]:
        order = options.checked("sort", options.one_of(ORDERS), sort)
        statuses = () if status is None else (options.checked("status", options.one_of(list(Status)), status),)
        which, most = Filters(batches=(self.id,), statuses=statuses), options.limit(limit)

        def read() -> Iterator[RunRecord]:
            found = records(self.database, which, sort=order, limit=most)
            # Ids in a database that is thrown away would name nothing.
            yield from found if self.is_kept else (replace(run, batch=None, run=None) for run in found)
            require_batch(self.database, self.id)

        return Listing(RunRecord.field_names(), read)

    def results(self) -> "BatchResults":
        from puzzlemill.client.results import BatchResults  # It loads NumPy, which a submission does not need.

        return BatchResults(self.database, self.id)

    def solver_totals(self) -> list[SolverTally]:
        """A row for each family, solver and status."""
        return by_solver(self.database, Filters(batches=(self.id,)))

    def spreads(self) -> list[Spread]:
        """How the lengths of its restarts spread, by puzzle and solver."""
        return spreads(self.database, self.id)

    def advice(self) -> str | None:
        """A sentence on how many restarts its target, or else its best length, takes. None if it has no restarts."""
        if (row := batch_row(self.database, self.id)).request["options"].get("restarts", 1) == 1:
            return None
        from puzzlemill.analysis.forecast import hardest_forecast
        from puzzlemill.analysis.forecast_text import batch_advice

        found = hardest_forecast(self.database, self.id, row.target)
        return found and batch_advice(*found)

    def is_answered(self, status: Progress) -> bool:
        """Whether each of its puzzles has been solved, or proved unsolvable."""
        unanswered = unanswered_puzzles(self.database, status)
        require_batch(self.database, self.id)
        return not unanswered

    def _catalogue(self, addons: Addons) -> Catalogue:
        return self.catalogue if self.catalogue and addons == Addons() else catalogue_of(addons, self.backend.settings)

    def _follow(self, *listeners: Callable[[Progress], None]) -> Progress:
        """Tell the listeners how far the batch is, until it has finished. The more a look costs, the rarer they get."""
        first = time.monotonic()
        while True:
            began = time.monotonic()
            status = retry_during_outage(self.database, lambda: self._look(listeners))
            if status.finished_at:
                return status
            slowing = min(1 + (began - first) / _SLOWING_SECONDS, _MOST_SLOWING)
            pause = min(max(_REPORT_SECONDS * slowing, 20 * (time.monotonic() - began)), 5)
            self._sleep_until(time.monotonic() + pause, _POLL_SECONDS * slowing)

    def _look(self, listeners: Sequence[Callable[[Progress], None]]) -> Progress:
        from puzzlemill.scheduler.running.sweep import sweep

        sweep(self.database, self.id)
        status = self.status()
        for listener in listeners if status.state != "finished" else ():
            listener(status)
        return status

    def _sleep_until(self, due: float, poll: float) -> None:
        """Or until the batch has finished, which is cheap to ask."""
        while time.monotonic() < due and not retry_during_outage(
            self.database, lambda: is_finished(self.database, self.id)
        ):
            self.backend.pause(poll)


def start_batch(
    database: Database, backend: Backend, plan: Plan, sources: Iterable[Source], progress: "OnStored" = lambda _: None
) -> Batch | None:
    """Store a batch, and tell the workers of it. None if there is no run."""
    from puzzlemill.scheduler.submitting.submit import submit

    backend.check()
    if (batch := submit(database, sources, plan, progress)) is None:
        return None
    backend.start(batch)
    return Batch(id=batch, database=database, backend=backend, catalogue=plan.catalogue)
