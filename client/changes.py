"""What has changed since a batch was submitted: its files' puzzles, and its solvers' code."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from puzzlemill.core import registry
from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import UsageError
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.units import plural
from puzzlemill.models.queries.batch_inputs import StoredSource
from puzzlemill.plugins.file_hashes import file_hashes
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
    changes = _differences(then, now, "file")
    if len(changes) > _MOST_FILES:
        changes[_MOST_FILES:] = [f"And {plural(len(changes) - _MOST_FILES, 'more file')}."]
    return [*changes, "`experiment --with-puzzles` gives the puzzles as they were."] if changes else []


def fitting_families(solvers: Iterable[Any], catalogue: Catalogue) -> set[str]:
    return {family for solver in solvers for family in _today(solver.spec, catalogue)}


def changed_solvers(solvers: Iterable[Any], asked: Mapping[str, Any], catalogue: Catalogue) -> list[str]:
    """From a batch's rows of `solvers` and its `request`. The add-ons that it names are read, but never run."""
    addons = Addons(**{name: tuple(asked["options"].get(name, ())) for name in vars(Addons())})
    changes = _differences(asked["code"], file_hashes(addons), "code in")
    return [*changes, *dict.fromkeys(_changed_versions(solvers, catalogue, bool(addons)))]


def _changed_versions(solvers: Iterable[Any], catalogue: Catalogue, has_addons: bool) -> Iterator[str]:
    for then in solvers:
        now = _today(then.spec, catalogue).get(then.family)
        if now and now.version != then.version:
            yield f"The solver {then.name} for {then.family} has changed from version {then.version} to {now.version}."
        elif not now and not (then.plugin and has_addons):
            yield f"The solver {then.spec} for {then.family} is not here; its --plugin or --program must be added."


def _today(spec: str, catalogue: Catalogue) -> dict[str, Solver]:
    try:
        return catalogue.resolve(spec)
    except UsageError:
        return {}


def _differences(then: Mapping[str, object], now: Mapping[str, object], kind: str) -> list[str]:
    def fate(name: str) -> str:
        return "is new" if name not in then else "has changed" if name in now else "is gone, or can't be read"

    return [f"The {kind} {name} {fate(name)}." for name in {**then, **now} if then.get(name) != now.get(name)]
