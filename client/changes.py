"""What has changed since a batch was submitted: its files' puzzles, and its solvers' code."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from puzzlemill.client.experiment import Versions, other_version
from puzzlemill.client.options import ADDON_PARSERS
from puzzlemill.core import registry
from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.units import plural
from puzzlemill.models.queries.batch_inputs import StoredSource
from puzzlemill.plugins import origins
from puzzlemill.plugins.entrants.hand_ins import entrant_origins
from puzzlemill.reading import ReadOptions, Source, read_paths

_MOST_FILES = 20


def changed_files(
    stored: Iterable[StoredSource], folder: Path, paths: Sequence[str], reading: ReadOptions, fitting: set[str]
) -> list[str]:
    """Reads the paths again. A file has changed if its puzzles have, or their order, names or labels.

    A new file counts only if it is of one of the batch's families, or of those that are `fitting` for its solvers.
    """
    then, families = defaultdict[str, set[int]](set), set[str]()
    for row in stored:
        then[storable(str(folder / row.path))].add(hash((row.number, row.name, row.family, row.content, row.labels)))
        families.add(row.family)
    if unknown := sorted(family for family in families if not registry.knows(family)):
        return [f"The puzzle files are not checked: name the file of the family {unknown[0]} with --plugin."]
    now, wanted = defaultdict[str, set[int]](set), families | fitting
    for each in read_paths(paths, reading):
        if isinstance(each, Source) and (puzzle := each.puzzle).family in wanted:
            now[str(Path(each.path))].add(hash((each.index, each.name, puzzle.family, puzzle.encode(), puzzle.labels)))
    changes = _differences(then, now)
    if len(changes) > _MOST_FILES:
        changes[_MOST_FILES:] = [f"And {plural(len(changes) - _MOST_FILES, 'more file')}."]
    return [*changes, "`experiment --with-puzzles` gives the puzzles as they were."] if changes else []


def fitting_families(solvers: Iterable[Any], catalogue: Catalogue) -> set[str]:
    return {family for solver in solvers for family in _today(solver.spec, catalogue)}


def changed_solvers(solvers: Iterable[Any], asked: Mapping[str, Any], catalogue: Catalogue) -> list[str]:
    """From a batch's rows of `solvers` and its `request`. The add-ons that it names are read, but never run."""
    named: dict[str, Any] = {name: tuple(asked["options"].get(name, ())) for name in ADDON_PARSERS}
    addons = Addons(**named)
    return list(dict.fromkeys(_changed_versions(solvers, catalogue, addons)))


def versions_of(solvers: Iterable[Any]) -> Versions:
    """From a batch's rows of `solvers`."""
    versions: Versions = {}
    for solver in solvers:
        versions.setdefault(solver.family, {})[solver.spec] = solver.version
    return versions


def _changed_versions(solvers: Iterable[Any], catalogue: Catalogue, addons: Addons) -> Iterator[str]:
    files = origins.named_origins(addons)
    with suppress(UsageError):  # The folder is gone.
        files += entrant_origins(addons, ())
    at_hand = {*map(origins.version_of, files), *(label.partition("@")[2] for label in catalogue.plugins)}
    for then in solvers:
        now = _today(then.spec, catalogue).get(then.family)
        if now and now.version != then.version:
            yield other_version(then.name, then.family, then.version, now.version)
        elif not now and not (then.plugin and addons):
            yield f"The solver {then.spec} for {then.family} is not here; its --plugin or --program must be added."
        elif not now:
            labels = filter(None, (then.algorithm_plugin, then.family_plugin, then.heuristic_plugin))
            for name, version in (label.split("@") for label in labels):
                if version not in at_hand:
                    yield f"The code of {name} has changed, or is gone."


def _today(spec: str, catalogue: Catalogue) -> dict[str, Solver]:
    try:
        return catalogue.resolve(spec)
    except UsageError:
        return {}


def _differences(then: Mapping[str, object], now: Mapping[str, object]) -> list[str]:
    def fate(name: str) -> str:
        return "is new" if name not in then else "has changed" if name in now else "is gone, or can't be read"

    return [f"The file {name} {fate(name)}." for name in {**then, **now} if then.get(name) != now.get(name)]
