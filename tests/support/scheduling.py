"""Storing and claiming batches without any process."""

from puzzlemill.client.options import make_request
from puzzlemill.scheduler.leases import claim
from puzzlemill.scheduler.offers import Offers
from puzzlemill.scheduler.plan import Plan
from puzzlemill.scheduler.submit import submit

from puzzlemill import Result, Status
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.reading import ReadOptions, read_data

GAVE_UP = Result(status=Status.GAVE_UP, complete=True)


def store(database, text, *specs, path="boards.txt", **options):
    plan = Plan(make_request(solvers=specs or ["bfs"], **options), Catalogue())
    return submit(database, read_data(text, path, ReadOptions()), plan)


def take(database, scope, most=1, seconds=30, worker=1):
    offers = Offers(database, Catalogue(), scope).in_order()
    return claim(database, offers[0], worker, most, seconds) if offers else None
