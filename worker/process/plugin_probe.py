"""Asks a solver process which plug-ins there are, so that solvers' code stays out of this process."""

import time
from collections.abc import Sequence

from puzzlemill.scheduler import events
from puzzlemill.worker.process.child import Child, ChildDied

from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue, Description
from puzzlemill.core.errors import UsageError
from puzzlemill.plugins.loading import installed, load_families

_LOAD_SECONDS = 60


def catalogue_with(addons: Addons | Sequence[str]) -> Catalogue:
    """The built-in solvers, the installed plug-ins, and those of these files.

    A plug-in that defines a family is loaded here too, so that its puzzles can be read, verified and drawn.
    """
    files = addons.plugins if isinstance(addons, Addons) else addons
    if not files and not installed():
        return Catalogue()
    child, deadline = Child(files), time.monotonic() + _LOAD_SECONDS
    try:
        while not (messages := child.receive(0.1)):
            if time.monotonic() > deadline:
                raise UsageError(f"a plug-in is still loading after {_LOAD_SECONDS} s; move its work into its function")
    except ChildDied as death:
        raise UsageError(f"a plug-in can't be loaded: {death}") from None
    finally:
        child.kill()
    _, described, errors, warnings = messages[0]
    if errors:
        raise UsageError(f"a plug-in can't be loaded: {errors[0]}")
    for warning in warnings:
        events.notice(warning)
    descriptions = [Description(**fields) for fields in described]
    load_families(descriptions)
    return Catalogue(descriptions, files)
