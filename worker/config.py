"""What the slots of one worker have in common."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from puzzlemill.scheduler.offers import Scope

from puzzlemill.core.catalogue import Catalogue


@dataclass(frozen=True, kw_only=True)
class WorkerConfig:
    worker: int
    """The id of the worker's row."""
    scope: Scope
    catalogue: Catalogue
    lease_seconds: float
    memory_share: int
    """The memory limit of a run whose batch sets none."""
    stopping: Callable[[], bool]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
