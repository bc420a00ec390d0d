"""Asks solver processes which plug-ins there are, so that solvers' code stays out of this process."""

from contextlib import closing
from dataclasses import replace

from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue, Description, Origin
from puzzlemill.core.errors import UsageError
from puzzlemill.core.system import events
from puzzlemill.core.system.resources import fair_share
from puzzlemill.plugins import origins
from puzzlemill.plugins.guards import StillLoading
from puzzlemill.plugins.loading import load_families
from puzzlemill.plugins.solvers import built_in_solvers
from puzzlemill.worker.process.child import Child, ChildDied
from puzzlemill.worker.process.protocol import Kind, Load, Ready
from puzzlemill.worker.process.watch import Stopwatch

LOAD_SECONDS = 60.0
_GRACE_SECONDS = 5


def catalogue_with(addons: Addons) -> Catalogue:
    """The built-in solvers, the installed plug-ins, and these add-ons.

    A plug-in that defines a family is loaded here too, so that its puzzles can be read, verified and drawn.
    """
    installed = [Origin("installed", value) for value in origins.installed()]
    if not addons and not installed:
        return Catalogue()
    named, entrants = origins.named_origins(addons), origins.entrants(addons)
    _check_names([origin for origin in named + entrants if origin.name])
    with closing(_Probe()) as probe:
        for origin in installed:  # They come first, so that a file can build on their families.
            if error := probe.add(origin):
                events.notice(f"The installed plug-in {origin.location} is left out: {error}")
        for origin in named:
            if error := probe.add(origin):
                what = f"the program {origin.name}" if origin.kind == "program" else "a plug-in"
                raise UsageError(f"{what} can't be loaded: {error}")
        for origin in entrants:
            if error := probe.add(origin):
                events.warning(f"The entrant {origin.name} can't be loaded, so its runs end as errors: {error}")
                probe.add_failed(origin, error)
    load_families(probe.families)
    return Catalogue(description for description, _ in probe.found.values())


def _check_names(named: list[Origin]) -> None:
    first: dict[str, Origin] = {}
    for origin in named:
        if origin.name in built_in_solvers():
            raise UsageError(f"{origin.name} is a built-in solver; give {origin.location} another name")
        if (other := first.setdefault(origin.name, origin)) != origin:
            raise UsageError(f"{other.location} and {origin.location} are both named {origin.name}; rename one")


class _Probe:
    """Loads each origin in a fresh solver process, after the families that were found before it."""

    def __init__(self) -> None:
        self._child = Child()
        self.found: dict[tuple[str, str], tuple[Description, str]] = {}
        """By kind and name, each with the place where it is defined."""

    @property
    def families(self) -> tuple[Origin, ...]:
        own = (each.origin for each, _ in self.found.values() if each.kind == "family" and each.origin)
        return tuple(dict.fromkeys(own))

    def add(self, origin: Origin) -> str | None:
        """Returns the error, if it can't be loaded."""
        try:
            ready = self._load(Load(self.families, origin, LOAD_SECONDS))
        except ChildDied as death:
            self._child.kill()
            return f"{origin.location}: {death}"
        if error := ready.errors.get(origin.location):
            return error
        for description, place in zip(ready.described(origin), ready.places, strict=True):
            key = description.kind, description.name
            known, known_place = self.found.setdefault(key, (description, place))
            if known_place == place and origin.name in ("", known.origin and known.origin.name):
                continue
            if origin.kind == "installed" or not (known.origin and known.origin.kind == "installed"):
                return f"two plug-ins are named {description.name}: {known_place} and {place}"
            self.found[key] = description, place  # The command line's name wins.
        return None

    def add_failed(self, origin: Origin, error: str) -> None:
        if ("solver", origin.name) in self.found:
            raise UsageError(f"two plug-ins are named {origin.name}; rename {origin.location}")
        failed = Description(kind="solver", name=origin.name, summary="It can't be loaded", failure=error)
        self.found["solver", origin.name] = replace(failed, version=origins.version_of(origin), origin=origin), ""

    def close(self) -> None:
        self._child.kill()

    def _load(self, load: Load) -> Ready:
        if not self._child.alive:
            self._child.kill()
            self._child = Child()
        child, waited, memory = self._child, Stopwatch(), fair_share(1)
        child.begin_loading(load)
        while True:
            match child.receive(0.1):
                case [[Kind.READY, *fields]]:
                    return Ready(*fields)
            if waited.read() > load.seconds + _GRACE_SECONDS:
                raise ChildDied(StillLoading(load.seconds))
            if child.memory() > memory:
                raise ChildDied("it takes all the memory that there is while it loads")
