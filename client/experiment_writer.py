"""Writing the experiment file that repeats a batch."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import wrap
from typing import Any

import tomli_w

from puzzlemill.client.changes import changed_files, changed_solvers, fitting_families, versions_of
from puzzlemill.client.experiment import paths_from
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.safe_text import printable, storable
from puzzlemill.core.units import bytes_option, seconds_option
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batch_inputs import StoredSource, batch_row, seeds_of, solvers_of, sources_of
from puzzlemill.reading import ReadOptions
from puzzlemill.scheduler.submitting.request import FORMAT, Request, StoredPuzzle

_PIPE = re.compile(r"-|/dev/stdin|/dev/fd/\d+|/proc/\w+/fd/\d+")
_TYPED = "--board"
_READING = tuple(vars(ReadOptions()))
_AS_USERS_WRITE = {"time_limit": seconds_option, "budget": seconds_option, "memory_limit": bytes_option}


@dataclass(frozen=True, kw_only=True)
class Experiment:
    text: str
    """The file. Its comments hold the changes too."""
    changes: list[str]
    """A sentence for each way in which the file would not do what the batch did."""


def experiment_of(database: Database, batch: int, catalogue: Catalogue, *, with_puzzles: bool = False) -> Experiment:
    """The file holds the puzzles that were in no file, or all of them if asked. The catalogue is today's."""
    row, solvers = batch_row(database, batch), solvers_of(database, batch)
    asked, changes = row.request, list[str]()
    if not asked["retry"]:
        keywords = dict(asked["options"])
    else:
        keywords, with_puzzles = _from_runs(database, row), True
        retried = f"Batch {batch} was a retry. This runs each of its solvers on each of its puzzles, which may be more."
        changes.append(asked.get("caveat", retried))
    paths = [path for path in keywords.pop("paths", ()) if not _PIPE.fullmatch(path)]
    if with_puzzles:
        keywords = {name: value for name, value in keywords.items() if name not in ("boards", *_READING)}
    elif paths:
        folder = Path(asked["folder"])
        keywords = {"paths": paths_from(folder, paths), **keywords}
        reading = ReadOptions(**{name: keywords.get(name) for name in _READING})
        in_files = (
            each for each in sources_of(database, batch) if each.path != _TYPED and not _in_no_file(each, paths)
        )
        changes += changed_files(in_files, folder, keywords["paths"], reading, fitting_families(solvers, catalogue))
    changes += changed_solvers(solvers, asked, catalogue)
    keywords["versions"] = versions_of(solvers)
    held = [_stored(each) for each in sources_of(database, batch) if with_puzzles or _in_no_file(each, paths)]
    return Experiment(text=_comments(row, changes) + _toml(keywords, held), changes=changes)


def _from_runs(database: Database, row: Any) -> dict[str, Any]:
    """The keywords for a batch whose request names no puzzles or solvers."""
    first, restarts, repeat = seeds_of(database, row.id)
    if isinstance(row.node_limit, str):  # Luby's sequence must begin with the same seed.
        first, restarts = row.seed, restarts + max(0, first - row.seed)
    solvers = tuple(dict.fromkeys(solver.spec for solver in solvers_of(database, row.id)))
    request = replace(
        Request.from_row(row), solvers=solvers, seed=first, restarts=restarts, repeat=repeat if repeat > 1 else None
    )
    return request.options() | {name: value for name, value in row.request["options"].items() if name != "seed"}


def _in_no_file(source: StoredSource, paths: list[str]) -> bool:
    """Whether neither the paths nor the typed boards give it. The web page's batches have neither."""
    if source.format in ("python", FORMAT):
        return True
    return source.path != _TYPED and (not paths or bool(_PIPE.fullmatch(source.path)))


def _stored(row: StoredSource) -> StoredPuzzle:
    return StoredPuzzle(
        source=row.path, index=row.number, name=row.name, family=row.family, content=row.content, labels=row.labels
    )


def _comments(row: Any, changes: list[str]) -> str:
    lead = f"Batch {row.id}, submitted on {row.submitted_at.astimezone():%Y-%m-%d} with Puzzlemill {row.version}."
    usage = "Repeat it with `puzzlemill submit --experiment FILE`. Add --rerun to reuse no result."
    lines = (
        line
        for sentence in (lead, usage, *changes)
        for line in wrap(printable(sentence), 78, break_long_words=False, break_on_hyphens=False)
    )
    return "".join(f"# {line}\n" for line in lines)


def _toml(keywords: dict[str, Any], puzzles: list[StoredPuzzle]) -> str:
    document = {name: _AS_USERS_WRITE.get(name, _written)(value) for name, value in keywords.items()}
    return tomli_w.dumps(document | ({"puzzles": [each.as_dict() for each in puzzles]} if puzzles else {}))


def _written(value: Any) -> Any:
    """TOML can't hold the bytes of a file name that is not UTF-8."""
    if isinstance(value, list | tuple):
        return list(map(_written, value))
    return storable(value) if isinstance(value, str) else value
