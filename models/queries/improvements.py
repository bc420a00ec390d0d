"""How a run's best solution and bound improved over time."""

from collections.abc import Collection

from sqlalchemy import func, select

from puzzlemill.core.solving.result import Improvement
from puzzlemill.models.db.database import Database
from puzzlemill.models.tables import ImprovementRow, RunRow


def improvements_of(database: Database, runs: Collection[int]) -> dict[int, list[Improvement]]:
    """Each run's curve, oldest point first. It ends with the result, which is the only point of a short run."""
    curves: dict[int, list[Improvement]] = {run: [] for run in runs}
    stored = select(RunRow.id, ImprovementRow.seconds, ImprovementRow.length, ImprovementRow.lower_bound)
    stored = stored.join(ImprovementRow, ImprovementRow.run_id == func.coalesce(RunRow.reused_from, RunRow.id))
    results = select(RunRow.id, RunRow.solve_seconds, RunRow.length, RunRow.lower_bound).where(
        RunRow.solve_seconds.is_not(None)
    )
    with database.read() as connection:
        for run, *point in connection.execute(stored.where(RunRow.id.in_(runs)).order_by(ImprovementRow.id)):
            curves[run].append(Improvement._make(point))
        for run, seconds, length, bound in connection.execute(results.where(RunRow.id.in_(runs))):
            last = curves[run][-1] if curves[run] else Improvement(0.0, None, None)
            if (length, bound) not in ((last.length, last.lower_bound), (None, None)):
                curves[run].append(Improvement(max(seconds or 0.0, last.seconds), length, bound))
    return curves
