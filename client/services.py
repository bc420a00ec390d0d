"""What a user can ask without an open client. `--help` loads this file, so its slow imports are made late."""

import math
import os
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from puzzlemill.client.options import checked, make_request, path, whole
from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.models.db.urls import mask
from puzzlemill.scheduler.settings import DEFAULT_QUEUE, Settings

if TYPE_CHECKING:
    from puzzlemill.worker.cluster.lifecycle import Cluster

__all__ = ["Settings", "load_addons", "mask", "run_worker", "start_cluster", "stored_names", "upgrade_database"]

_NAME_QUERIES = {
    "solvers": "SELECT DISTINCT name FROM solvers",
    "batches": "SELECT name, id FROM batches WHERE submitted_at IS NOT NULL ORDER BY id DESC LIMIT 50",
}


def load_addons(settings: Settings | None = None, /, **addons: Any) -> Catalogue:
    """Load `plugins`, `plugins_from` and `programs`. Returns their solvers with the built-in ones."""
    return catalogue_of(make_request(**addons).addons, settings)


def catalogue_of(addons: Addons, settings: Settings | None) -> Catalogue:
    """The same for add-ons that have been checked."""
    from puzzlemill.plugins import origins

    if not addons and not origins.installed():
        return Catalogue()
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    return catalogue_with(addons, settings)


def run_worker(
    settings: Settings,
    *,
    slots: int,
    fewest_slots: int | None,
    queues: Collection[str],
    json_logs: bool,
    exit_when_idle: float | None = None,
    **addons: Any,
) -> int:
    """Be a Celery worker until told to stop. Returns the exit code."""
    from puzzlemill.worker.celery import service

    return service.run_worker(
        settings,
        slots=slots,
        fewest_slots=fewest_slots,
        queues=sorted(set(queues)) or [DEFAULT_QUEUE],
        catalogue=load_addons(settings, **addons),
        json_logs=json_logs,
        idle_seconds=exit_when_idle or math.inf,
    )


def start_cluster(folder: str | os.PathLike[str], *, listen: str | None = None, workers: int = 0) -> "Cluster":
    """As `puzzlemill cluster start`, for the length of a `with` block. Give its `file` to `connect`."""
    from puzzlemill.worker.cluster.lifecycle import Cluster

    return Cluster(Path(checked("folder", path, folder)), listen, checked("workers", whole(0), workers))


def upgrade_database(settings: Settings) -> tuple[str, str]:
    """Bring the schema up to this program's. Returns where the database is, and the schema's number."""
    from puzzlemill.models.db.schema import REVISION, open_database

    with closing(open_database(settings.database_url, upgrade=True)) as database:
        return str(database), REVISION


def stored_names(settings: Settings, of: Literal["solvers", "batches"]) -> list[str]:
    """Words to complete what a user types. No database is created or upgraded, and one that fails gives none."""
    from puzzlemill.models.db.foreign import ForeignDatabase

    with (
        suppress(PuzzlemillError),
        closing(ForeignDatabase(settings.database_url)) as database,
        database.snapshot() as connection,
    ):
        return [str(value) for row in connection.exec_driver_sql(_NAME_QUERIES[of]) for value in row if value]
    return []
