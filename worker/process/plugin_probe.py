"""Learning what plug-ins there are, without loading their code into this process."""

import time
from collections.abc import Sequence
from importlib.metadata import entry_points

from puzzlemill.scheduler import events
from puzzlemill.worker.process.child import Child, ChildDied

from puzzlemill.core.errors import UsageError
from puzzlemill.core.solver import Catalogue, built_in
from puzzlemill.plugins.loading import ENTRY_POINTS
from puzzlemill.plugins.plugin import with_plugins

_LOAD_SECONDS = 60


def catalogue_with(files: Sequence[str]) -> Catalogue:
    """The built-in solvers, the installed plug-ins, and those of these files."""
    if not files and not entry_points(group=ENTRY_POINTS):
        return built_in()
    child, deadline = Child(files), time.monotonic() + _LOAD_SECONDS
    try:
        while not (messages := child.receive(0.1)):
            if time.monotonic() > deadline:
                raise UsageError(f"a plug-in is still loading after {_LOAD_SECONDS} s; move its work into its function")
    except ChildDied as death:
        raise UsageError(f"a plug-in can't be loaded: {death}") from None
    finally:
        child.kill()
    _, descriptions, errors, warnings = messages[0]
    if errors:
        raise UsageError(f"a plug-in can't be loaded: {errors[0]}")
    for warning in warnings:
        events.notice(warning)
    return with_plugins(descriptions)
