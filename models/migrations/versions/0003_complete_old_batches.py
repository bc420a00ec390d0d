"""Every batch gets the request and the reason for stopping that schema 0001 did not keep."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# A cancel ended a batch's runs at once, so only a budget can have left one with work to stop.
WHY_OLD_BATCHES_STOP = "UPDATE batches SET stopped_by = 'budget' WHERE stop_at IS NOT NULL AND stopped_by IS NULL"


def upgrade() -> None:
    op.execute(WHY_OLD_BATCHES_STOP)
    _give_old_batches_a_request()
    _name_the_plugins_of_solvers()


def _give_old_batches_a_request() -> None:
    """It names no puzzles or solvers, like a retry's, so `experiment` reads those from the runs."""
    caveat = (
        "The release that stored this batch did not keep what it was asked, so this is made from its runs. "
        "Any --budget or --plugin is missing."
    )
    request = {"options": {}, "folder": "", "code": {}, "retry": True, "caveat": caveat}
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
