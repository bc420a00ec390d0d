"""`db copy`. It needs most of the scheduler, which other requests should not wait for."""

from contextlib import closing
from pathlib import Path

from puzzlemill.models.db.cluster_file import ClusterFile
from puzzlemill.models.db.database import Database
from puzzlemill.models.db.foreign import ForeignDatabase, at_current_schema
from puzzlemill.scheduler.upkeep.copy import Merged, OnProgress, merge
from puzzlemill.worker.process.repeat import moves_of

__all__ = ["Merged", "OnProgress", "copy_database"]


def copy_database(source: str, target: Database, progress: OnProgress) -> list[Merged]:
    """The source is a URL, a SQLite file or a cluster file."""
    cluster = ClusterFile(Path(source)) if source.endswith(".toml") else None
    other = ForeignDatabase(cluster or (source if "://" in source else f"sqlite:///{source}"))
    with closing(other), at_current_schema(other) as connection:
        return list(merge(connection, target, progress, moves_of))
