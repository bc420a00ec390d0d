"""Asks solver processes which plug-ins there are, so that solvers' code stays out of this process."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from threading import Event
from typing import Any, NamedTuple

from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue, Description, Origin
from puzzlemill.core.errors import CacheError, UsageError
from puzzlemill.core.system import events
from puzzlemill.core.system.cache import cache_folder
from puzzlemill.core.system.resources import fair_share, usable_cores
from puzzlemill.plugins import origins
from puzzlemill.plugins.entrants.hand_ins import entrant_origins
from puzzlemill.plugins.entrants.inside import Task
from puzzlemill.plugins.entrants.sandbox import NO_SANDBOX
from puzzlemill.plugins.guards import StillLoading
from puzzlemill.plugins.loading import load_families
from puzzlemill.plugins.solvers import built_in_solvers
from puzzlemill.scheduler.settings import Settings
from puzzlemill.worker.process.child import Child, ChildDied
from puzzlemill.worker.process.protocol import Kind, Load, Ready
from puzzlemill.worker.process.watch import Stopwatch

LOAD_SECONDS = 60.0
_GRACE_SECONDS = 5


class Report(NamedTuple):
    """What came of loading one entrant or file."""

    error: str = ""
    solver: Description | None = None
    answer: Any = None
    """The task's result. An entrant can forge it."""


def catalogue_with(addons: Addons, settings: Settings | None = None) -> Catalogue:
    """The built-in solvers, the installed plug-ins, and these add-ons.

    A plug-in that defines a family is loaded here too, so that its puzzles can be read, verified and drawn.
    """
    installed = [Origin("installed", value) for value in origins.installed()]
    named, entrants = origins.named_origins(addons), entrants_of(addons, settings)
    _check_names([origin for origin in named + entrants if origin.name])
    with closing(_Probe()) as probe:
        for origin in installed:  # They come first, so that a file can build on their families.
            if error := probe.add(origin):
                events.notice(f"The installed plug-in {origin.location} is left out: {error}")
        for origin in named:
            if error := probe.add(origin):
                what = f"the program {origin.name}" if origin.kind == "program" else "a plug-in"
                raise UsageError(f"{what} can't be loaded: {error}")
    found = [description for description, _ in probe.found.values()]
    for origin, report in zip(entrants, load_each(entrants, probe.families), strict=True):
        assert origin.submission
        known, _ = probe.found.get(("solver", origin.name), (None, ""))
        if known and known.origin and known.origin.kind != "installed":
            raise UsageError(f"{known.origin.location} and {_place(origin)} are both named {origin.name}; rename one")
        if report.error:
            cause = report.error.partition("\n")[0].rstrip(":")
            events.warning(f"The entrant {origin.name} can't be loaded, so its runs end as errors: {cause}")
        failed = Description(kind="solver", name=origin.name, summary="It can't be loaded", failure=report.error)
        found.append(replace(report.solver or failed, version=origin.submission.version, origin=origin))
    load_families(probe.families)
    return Catalogue(found)


def entrants_of(addons: Addons, settings: Settings | None) -> list[Origin]:
    """Copies of them, from which the sandbox will hide the cache, and the database or cluster of these settings."""
    if not addons.plugins_from:
        return []
    from puzzlemill.models.db.database import Database  # Plug-ins alone need no SQLAlchemy.

    settings = settings or Settings.find()
    with closing(Database(settings.database_url)) as database:
        private = [str(database.file.resolve())] if database.file else []
    private += map(str, settings.cluster.secrets) if settings.cluster else ()
    with suppress(CacheError):
        private.append(f"{cache_folder().resolve()}/")
    return entrant_origins(addons, private)


def load_each(
    wanted: Sequence[Origin], families: tuple[Origin, ...], task: Task | None = None, seconds: float = 0
) -> list[Report]:
    """Load each in a process of its own, on all cores, and run the task over its module. Entrants are compiled now."""
    waiting, reports, stop = list(reversed(wanted)), dict[Origin, Report](), Event()

    def work() -> None:
        with closing(_Probe(stop)) as probe, suppress(IndexError):
            while not stop.is_set():
                origin = waiting.pop()
                reports[origin] = probe.report(Load(families, origin, seconds or LOAD_SECONDS, task=task))

    with ThreadPoolExecutor(usable_cores()) as threads:
        try:
            for each in [threads.submit(work) for _ in wanted[: usable_cores()]]:
                each.result()
        finally:
            stop.set()
    return [reports[origin] for origin in wanted]


def _place(origin: Origin) -> str:
    return origin.submission.place if origin.submission else origin.location


def _check_names(named: list[Origin]) -> None:
    first: dict[str, Origin] = {}
    for origin in named:
        if origin.name in built_in_solvers():
            raise UsageError(f"{origin.name} is a built-in solver; give {origin.location} another name")
        if (other := first.setdefault(origin.name, origin)) != origin:
            raise UsageError(f"{_place(other)} and {_place(origin)} are both named {origin.name}; rename one")


class _Probe:
    """Loads each origin in a fresh solver process, after the families that were found before it."""

    def __init__(self, stop: Event | None = None) -> None:
        self._child: Child | None = None
        self._stop = stop or Event()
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
            self.close()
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

    def report(self, load: Load) -> Report:
        """Raises `UsageError` if it needs a sandbox, and there is none."""
        origin = load.main
        assert origin
        if origin.submission and origin.submission.failure:
            return Report(origin.submission.failure)
        try:
            ready = self._load(load)
        except ChildDied as death:
            self.close()
            return Report(f"{_place(origin)}: {death}")
        if (error := ready.errors.get(origin.location, "")) == NO_SANDBOX:
            raise UsageError(NO_SANDBOX)
        return Report(error, next(iter(ready.described(origin)), None), ready.answer)

    def close(self) -> None:
        if self._child:
            self._child.kill()

    def _load(self, load: Load) -> Ready:
        if not (self._child and self._child.alive and self._child.for_entrants == load.is_entrant):
            self.close()
            self._child = Child(for_entrants=load.is_entrant)
        child, waited, memory = self._child, Stopwatch(), fair_share(1)
        child.begin_loading(load)
        while True:
            match child.receive(0.1):
                case [[Kind.READY, *fields]]:
                    return Ready(*fields)
            if self._stop.is_set() or waited.read() > load.seconds + _GRACE_SECONDS:
                raise ChildDied(StillLoading(load.seconds))
            if child.memory() > memory:
                raise ChildDied("it takes all the memory that there is while it loads")
