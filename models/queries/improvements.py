"""How a run's best solution and bound improved over time."""

from collections.abc import Collection

from sqlalchemy import func, select

from puzzlemill.core.result import Improvement as Point
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import Improvement, Run


def improvements_of(database: Database, runs: Collection[int]) -> dict[int, list[Point]]:
    """Each run's curve, oldest point first. It ends with the result, which is the only point of a short run."""
    curves: dict[int, list[Point]] = {run: [] for run in runs}
    stored = select(Run.id, Improvement.seconds, Improvement.length, Improvement.lower_bound)
    stored = stored.join(Improvement, Improvement.run_id == func.coalesce(Run.reused_from, Run.id))
    results = select(Run.id, Run.solve_seconds, Run.length, Run.lower_bound).where(Run.solve_seconds.is_not(None))
    with database.read() as connection:
        for run, *point in connection.execute(stored.where(Run.id.in_(runs)).order_by(Improvement.id)):
            curves[run].append(Point._make(point))
        for run, seconds, length, bound in connection.execute(results.where(Run.id.in_(runs))):
            last = curves[run][-1] if curves[run] else Point(0.0, None, None)
            if (length, bound) not in ((last.length, last.lower_bound), (None, None)):
                curves[run].append(Point(max(seconds or 0.0, last.seconds), length, bound))
    return curves
