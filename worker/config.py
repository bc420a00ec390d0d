"""What the slots of one worker have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.scheduler.running.offers import Scope
from puzzlemill.worker.health import Health
from puzzlemill.worker.stop_signals import StopSignals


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
    stop_signals: StopSignals = field(default_factory=StopSignals)
    health: Health = field(default_factory=Health)
    announce_parts: Callable[[str], None] = lambda queue: None
    """Wakes the queue's idle slots. Those of a local pool look often enough by themselves."""
