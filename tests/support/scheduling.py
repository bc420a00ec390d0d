"""Storing and claiming batches without any process."""

from puzzlemill import Result, Status
from puzzlemill.client.options import make_request
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.models.queries.filters import Filters
from puzzlemill.models.queries.history import records
from puzzlemill.reading import read_data
from puzzlemill.scheduler.running.leases import claim
from puzzlemill.scheduler.running.offers import ClaimableBatches
from puzzlemill.scheduler.running.record import record
from puzzlemill.scheduler.running.run_spec import Outcome
from puzzlemill.scheduler.submitting.request import Plan
from puzzlemill.scheduler.submitting.submit import submit
from puzzlemill.worker.config import WorkerConfig

EXPIRED = -1
"""The seconds of a lease that is over at once."""
GAVE_UP = Result(status=Status.GAVE_UP, complete=True)


def store(database, text, *specs, path="boards.txt", **options):
    plan = Plan(make_request(solvers=specs or ["bfs"], **options), Catalogue())
    return submit(database, read_data(text, path, plan.request.reading), plan)


def take(database, scope, most=1, seconds=30, worker=1):
    offers = ClaimableBatches(database, Catalogue(), scope).in_order()
    return claim(database, offers[0], worker, most, seconds) if offers else None


def give(database, lease, *results, checkpoint=None):
    """Record a result for each run of the lease. Returns the runs that it still held."""
    outcomes = [Outcome(*pair) for pair in zip(lease.runs, results, strict=True)]
    return record(database, lease, outcomes, checkpoint).held


def runs(database, **filters):
    return list(records(database, Filters(**filters), sort="oldest"))


def config_for(scope, **changes):
    usual = {"worker": 1, "catalogue": Catalogue(), "lease_seconds": 30, "memory_share": 1 << 30}
    return WorkerConfig(scope=scope, **usual | {"stopping": lambda: False} | changes)
