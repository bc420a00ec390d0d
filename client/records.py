"""The types of what the client returns, for a front end that names them."""

from puzzlemill.models.queries.batches import Iteration, Progress, PrunedError
from puzzlemill.models.queries.best import Best
from puzzlemill.models.queries.history import RunRecord
from puzzlemill.models.queries.solver_totals import SolverTally, Spread
from puzzlemill.models.queries.workers import Activity

__all__ = [
    "Activity",
    "Best",
    "Iteration",
    "Progress",
    "PrunedError",
    "RunRecord",
    "SolverTally",
    "Spread",
]
