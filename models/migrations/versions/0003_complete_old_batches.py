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


def _give_old_batches_a_request() -> None:
    """It names no puzzles or solvers, like a retry's, so `experiment` reads those from the runs."""
    caveat = (
        "The release that stored this batch did not keep what it was asked, so this is made from its runs. "
        "Any --budget or --plugin is missing."
    )
    request = {"options": {}, "folder": "", "code": {}, "retry": True, "caveat": caveat}
    batches = sa.table("batches", sa.column("request", sa.JSON()))
    op.execute(batches.update().where(batches.c.request.is_(None)).values(request=request))
