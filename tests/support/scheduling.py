"""Storing and claiming batches without any process."""

from puzzlemill.scheduler.leases import claim
from puzzlemill.scheduler.offers import Offers
from puzzlemill.scheduler.request import Plan, Terms
from puzzlemill.scheduler.submit import submit

from puzzlemill import Result, Status
from puzzlemill.core.solver import built_in, resolve
from puzzlemill.reading import ReadOptions, read_data

GAVE_UP = Result(status=Status.GAVE_UP, complete=True)


def store(database, text, *specs, path="boards.txt", restarts=1, **terms):
    plan = Plan(solvers=[resolve(spec) for spec in specs or ["bfs"]], restarts=restarts)
    return submit(database, read_data(text, path, ReadOptions()), plan, Terms(**terms))


def take(database, scope, most=1, seconds=30, worker=1):
    offers = Offers(database, built_in(), scope).in_order()
    return claim(database, offers[0], worker, most, seconds) if offers else None
