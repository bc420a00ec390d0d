"""What a user asks for when submitting a batch, and which runs that gives each puzzle."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from itertools import islice
from pathlib import Path
from typing import Any, Self

from puzzlemill.core import registry
from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import digest_of
from puzzlemill.core.solving.limits import DEFAULT_SECONDS, Limits, node_limit_of
from puzzlemill.core.solving.solver import MOST_SOLVERS, Solver, split_sweep, sweep_specs
from puzzlemill.reading import ReadOptions, Source
from puzzlemill.scheduler.settings import DEFAULT_QUEUE

FORMAT = "experiment"
"""The format of a source whose puzzle an experiment file holds itself."""
_CHECK_DIGITS = 8


@dataclass(frozen=True, kw_only=True)
class StoredPuzzle:
    source: str
    index: int
    name: str | None = None
    family: str
    content: str
    labels: str = ""

    def as_dict(self) -> dict[str, Any]:
        """With a checksum, because `Rules.decode` trusts what it is given."""
        return {name: value for name, value in vars(self).items() if value} | {"check": self._check}

    @classmethod
    def parse(cls, written: Any) -> Self:
        """The inverse of `as_dict`. Raises `UsageError`."""
        if isinstance(written, Mapping):
            given = {name: value for name, value in written.items() if name != "check"}
            if {"source", "index", "family", "content"} <= given.keys() <= cls.__annotations__.keys():
                puzzle = cls(**given)
                if written.get("check") == puzzle._check:
                    return puzzle
        raise UsageError("only `puzzlemill experiment` writes these, and this one is edited; use paths or boards")

    def as_source(self) -> Source:
        puzzle = registry.decode(self.family, self.content, self.labels)
        return Source(puzzle=puzzle, path=self.source, index=self.index, name=self.name, format=FORMAT)

    @property
    def _check(self) -> str:
        return digest_of(self.family, ascii(list(vars(self).values())))[:_CHECK_DIGITS]


LIMIT_OPTIONS = {"time_limit": "seconds", "memory_limit": "memory_bytes", "clock": "clock"}
"""Each option, which is also a column of `batches`, with its field of `Limits`."""
_COLUMNS = ("name", "queue", "priority", "target", "slots", "node_limit", "seed")
"""The other options that workers need, and a retry inherits."""
ALL_SLOTS = "all"
_NOT_OPTIONS = ("reading", "limits", "puzzles", "is_retry")


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `submit`. `client.options` checks them, and makes this from keywords.

    A new field of plain data needs a parser in `client.options.REQUEST_OPTIONS` and a line in `cli.options`. It is
    then a keyword of the client and a key of experiment files, and every batch keeps it.
    """

    paths: tuple[str, ...] = ()
    boards: tuple[str, ...] = ()
    """Puzzles that were typed in, not read from a file."""
    puzzles: tuple[StoredPuzzle, ...] = ()
    """Those that an experiment file holds itself."""
    reading: ReadOptions = field(default_factory=ReadOptions)
    solvers: tuple[str, ...] = ()
    """Without any, the catalogue's default solvers run."""
    plugins: tuple[str, ...] = ()
    plugins_from: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    trust_entrants: bool = False
    restarts: int = 1
    seed: int = 0
    """Of the first restart."""
    repeat: int | None = None
    limits: Limits = field(default_factory=lambda: Limits(seconds=DEFAULT_SECONDS))
    node_limit: int | str | None = None
    """The most expansions of one run, or `luby:N`."""
    slots: int | str = 1
    """How many one run may use, or `ALL_SLOTS`."""
    target: int | None = None
    """A solution this short ends its puzzle's restarts."""
    budget: float | None = None
    """Seconds for the whole batch."""
    name: str | None = None
    queue: str = DEFAULT_QUEUE
    priority: int = 0
    rerun: bool = False
    is_retry: bool = False
    """If so, it names no puzzles or solvers. A batch that is made from it is a retry."""

    @property
    def may_reuse(self) -> bool:
        return not (self.rerun or self.repeat)

    @property
    def most_slots(self) -> int:
        """A run with a node limit is not split: which nodes its parts reach first would depend on the machines."""
        return 1 if self.node_limit else sys.maxsize if self.slots == ALL_SLOTS else int(self.slots)

    def node_limit_of(self, solver: Solver, seed: int) -> int | None:
        return node_limit_of(self.node_limit, seed - self.seed if solver.randomised else 0)

    @property
    def addons(self) -> Addons:
        return Addons(**{each.name: getattr(self, each.name) for each in fields(Addons)})

    def options(self) -> dict[str, Any]:
        """The keywords that make this request again. `puzzles` and defaults are left out, but never the time limit."""
        defaults = Request()._all_options() | {"time_limit": None}
        return {name: value for name, value in self._all_options().items() if value != defaults[name]}

    def to_row(self) -> dict[str, Any]:
        """The columns of `batches` that hold this request."""
        asked = {
            "options": self.options(),
            "folder": "" if all(Path(path).is_absolute() for path in self.paths) else str(Path.cwd()),
            "retry": self.is_retry,
        }
        options = self._all_options()
        return {column: options[column] for column in (*_COLUMNS, *LIMIT_OPTIONS)} | {"request": asked}

    @classmethod
    def from_row(cls, batch: Any) -> Self:
        """How a stored batch's runs are to be run. It has no add-ons: a database can't make a worker load code."""
        limits = Limits(**{name: getattr(batch, column) for column, name in LIMIT_OPTIONS.items()})
        return cls(limits=limits, is_retry=True, **{column: getattr(batch, column) for column in _COLUMNS})

    def _all_options(self) -> dict[str, Any]:
        own = {name: value for name, value in vars(self).items() if name not in _NOT_OPTIONS}
        return own | {option: getattr(self.limits, name) for option, name in LIMIT_OPTIONS.items()} | vars(self.reading)


class Plan:
    """A request whose solvers have been looked up. Raises `UsageError` if one is unknown."""

    def __init__(self, request: Request, catalogue: Catalogue) -> None:
        self.request, self.catalogue = request, catalogue
        specs = request.solvers or catalogue.default_solvers
        settings = list(islice((one for spec in specs for one in self._swept(spec)), MOST_SOLVERS + 1))
        if len(settings) > MOST_SOLVERS:
            raise UsageError(f"that makes more than {MOST_SOLVERS:,} solvers, a batch's limit; take larger steps")
        self.solvers = [catalogue.resolve(one) for one in settings]
        """Each solver that was asked for, by the families that it fits."""

    @property
    def randomised(self) -> bool:
        return any(solver.randomised for fitting in self.solvers for solver in fitting.values())

    @property
    def can_split(self) -> bool:
        known = self.catalogue.algorithms
        return any(
            known[family][solver.name].splitter and not solver.plugin
            for fitting in self.solvers
            for family, solver in fitting.items()
        )

    @property
    def families(self) -> set[str]:
        """Those that at least one solver fits."""
        return {family for fitting in self.solvers for family in fitting}

    def solvers_for(self, family: str) -> list[Solver]:
        """A solver that was named twice counts once."""
        return list({fitting[family].spec: fitting[family] for fitting in self.solvers if family in fitting}.values())

    def runs_for(self, family: str) -> int:
        once = sum(self.request.restarts if solver.randomised else 1 for solver in self.solvers_for(family))
        return once * (self.request.repeat or 1)

    def _swept(self, spec: str) -> list[str]:
        return sweep_specs(spec, self.catalogue.numeric_parameters(split_sweep(spec)[0]))


def checked(sources: Iterable[Source], plan: Plan) -> Iterator[Source]:
    """The same sources. Raises `UsageError` at one that a solver of its family can't take."""
    checks = {
        family: {plan.catalogue.algorithms[family][solver.name].check for solver in plan.solvers_for(family)}
        for family in plan.families
    }
    for source in sources:
        for check in filter(None, checks.get(source.puzzle.family, ())):
            check(source.puzzle)
        yield source
