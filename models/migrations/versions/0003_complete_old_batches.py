"""Every batch gets the request and the reason for stopping that schema 0001 did not keep."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# A cancel ended a batch's runs at once, so only a budget can have left one with work to stop.
WHY_OLD_BATCHES_STOP = "UPDATE batches SET stopped_by = 'budget' WHERE stop_at IS NOT NULL AND stopped_by IS NULL"

# A count that was never made was stored as 0. A built-in solver's 0 is true if the puzzle needed no search.
FORGET_UNCOUNTED = """
UPDATE runs SET {counter} = NULL WHERE {counter} = 0 AND (
    solver_id IN (SELECT id FROM solvers WHERE algorithm_plugin IS NOT NULL)
    OR NOT (status = 'unsolvable' OR (status = 'solved' AND optimal))
)"""


def upgrade() -> None:
    op.execute(WHY_OLD_BATCHES_STOP)
    _give_old_batches_a_request()
    _name_the_plugins_of_solvers()
    for counter in ("expanded", "generated"):
        op.execute(FORGET_UNCOUNTED.format(counter=counter))
    op.add_column("batches", sa.Column("takes_turns", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("batches", sa.Column("node_limit", sa.JSON()))
    op.add_column("batches", sa.Column("seed", INTEGER, nullable=False, server_default="0"))
    op.add_column("improvements", sa.Column("cpu_seconds", sa.Double()))
    op.add_column("splits", sa.Column("earlier_cpu_seconds", sa.Double(), nullable=False, server_default="0"))
    _withdraw_false_proofs()


def _give_old_batches_a_request() -> None:
    """It names no puzzles or solvers, like a retry's, so `experiment` reads those from the runs."""
    caveat = (
        "The release that stored this batch did not keep what it was asked, so this is made from its runs. "
        "Any --budget or --plugin is missing."
    )
    request = {"options": {}, "folder": "", "retry": True, "caveat": caveat}
    batches = sa.table("batches", sa.column("request", sa.JSON()))
    op.execute(batches.update().where(batches.c.request.is_(None)).values(request=request))


def _name_the_plugins_of_solvers() -> None:
    """An old version is the algorithm's, then `+name@hash` for a user's family, then the same for a heuristic."""
    parts = ("algorithm_plugin", "family_plugin", "heuristic_plugin")
    for part in parts:
        op.add_column("solvers", sa.Column(part, sa.Text()))
    op.add_column("solvers", sa.Column("resumes", sa.Boolean(), nullable=False, server_default=sa.false()))
    solvers = sa.table("solvers", *map(sa.column, ("id", *parts)))
    old = op.get_bind().execute(sa.text("SELECT id, family, name, version FROM solvers WHERE plugin"))
    for id, family, name, version in old.all():
        own, *used = version.split("+")
        labels = {
            "algorithm_plugin": f"{name}@{own}" if len(own) == 16 else None,  # A built-in one has a short number.
            "family_plugin": None if family in ("rushhour", "tiles", "bloxorz") else used.pop(0),
            "heuristic_plugin": used.pop() if used else None,
        }
        op.execute(solvers.update().where(solvers.c.id == id).values(labels))
    op.execute("UPDATE solvers SET resumes = (name = 'auto' AND algorithm_plugin IS NULL)")


def _withdraw_false_proofs() -> None:
    """As `scheduler.proofs` does from now on, whenever a batch ends."""
    proof = sa.text("lower_bound IS NOT NULL OR optimal OR status = 'unsolvable'")
    op.create_index("ix_runs_proofs", "runs", ["puzzle_id"], sqlite_where=proof, postgresql_where=proof)
    failed = sa.text("error IS NOT NULL")
    op.create_index("ix_runs_errors", "runs", ["batch_id"], sqlite_where=failed, postgresql_where=failed)
    refuted = """
        SELECT runs.id, CASE WHEN runs.optimal THEN runs.length ELSE runs.lower_bound END, runs.status, shortest.length
        FROM runs JOIN solvers ON solvers.id = runs.solver_id JOIN (
            SELECT puzzle_id, coalesce(family_plugin, '') AS rules, min(length) AS length
            FROM runs JOIN solvers ON solvers.id = runs.solver_id WHERE moves IS NOT NULL GROUP BY 1, 2
        ) AS shortest ON shortest.puzzle_id = runs.puzzle_id AND shortest.rules = coalesce(family_plugin, '')
        WHERE runs.status = 'unsolvable'
            OR shortest.length < CASE WHEN runs.optimal THEN runs.length ELSE runs.lower_bound END
    """
    steps = (
        "UPDATE runs SET status = :status, optimal = :no, complete = :no, lower_bound = NULL, error = :error "
        "WHERE id = :run",
        "UPDATE improvements SET lower_bound = NULL WHERE run_id = :run",
        "DELETE FROM splits WHERE run_id = :run",
        "DELETE FROM parts WHERE run_id = :run",
    )
    for run, bound, status, length in op.get_bind().execute(sa.text(refuted)).all():
        claim = "there is no solution" if status == "unsolvable" else f"none is shorter than {bound}"
        error = f"a proof contradicts a verified solution of {length} moves: it claims that {claim}"
        values = {"run": run, "status": "error" if status == "unsolvable" else status, "no": False, "error": error}
        for step in steps if status not in ("queued", "running") else ():
            op.get_bind().execute(sa.text(step), values)
