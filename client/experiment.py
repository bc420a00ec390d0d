"""Reading experiment files: TOML whose keys are the options of `submit`."""

import glob
import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from puzzlemill.client import options
from puzzlemill.core.errors import UsageError
from puzzlemill.reading.paths import STANDARD_INPUT
from puzzlemill.scheduler.submitting.request import Plan

Versions = dict[str, dict[str, str]]
"""Solvers' versions, by family and then by spec."""
_INPUTS = {"paths", "boards", "puzzles"}
_ONLY_IN_A_CALL = ("experiment", "format", "detach", "dry_run", "explain", "database", "broker", "lease")


def parse_versions(value: Any) -> Versions:
    if not (isinstance(value, Mapping) and all(isinstance(each, Mapping) for each in value.values())):
        raise UsageError('write a table for each family, such as [versions.tiles] with the line astar = "1"')
    return {family: {spec: options.text(each) for spec, each in own.items()} for family, own in value.items()}


_OUTSIDE_A_REQUEST: dict[str, options.Parser[Any]] = {"jobs": options.jobs, "versions": parse_versions}


def with_experiment(given: Mapping[str, Any], *, has_puzzles: bool = False) -> dict[str, Any]:
    """The keywords, with those of the file that `experiment` names wherever they are None or empty.

    Puzzles that the caller gives in any way replace all of the file's.
    """
    if given.get("experiment") is None:
        return {name: value for name, value in given.items() if name != "experiment"}
    keywords = {name: value for name, value in given.items() if not _is_left_out(value)}
    file = Path(options.checked("experiment", options.path, keywords.pop("experiment")))
    replaced = set(keywords)
    if has_puzzles or replaced & _INPUTS:
        replaced |= _INPUTS
    try:
        return _read(file, replaced) | keywords
    except OSError as error:
        raise UsageError(f"{file}: can't be read: {(error.strerror or str(error)).lower()}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f'{file}: {error}; an experiment is TOML, with lines like time_limit = "10s"') from None
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None


def paths_from(folder: Path, paths: Any) -> tuple[str, ...]:
    """The paths as seen from here, if they are relative to the folder."""

    def moved(path: str) -> str:
        if path == STANDARD_INPUT or not path:
            return path
        is_pattern = glob.escape(path) != path and not (folder / path).exists()
        return str(Path(glob.escape(str(folder)) if is_pattern else folder, path))

    return tuple(map(moved, options.checked("paths", options.REQUEST_OPTIONS["paths"], paths)))


def _is_left_out(value: object) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def _read(file: Path, replaced: set[str]) -> dict[str, Any]:
    """The file's checked keywords, but for those that are replaced."""
    written = tomllib.loads(file.read_text("utf-8-sig"))
    keywords = {name: value for name, value in written.items() if name not in replaced}
    for name, value in keywords.items():
        if name in _ONLY_IN_A_CALL:
            raise UsageError(f"{name} is no part of an experiment; give it on the command line")
        if name == "paths":
            keywords[name] = paths_from(file.parent, value)
        elif parse := options.ADDON_PARSERS.get(name):
            keywords[name] = options.checked(name, options.one_or_many(partial(parse, base=file.parent)), value)
        elif parse_own := _OUTSIDE_A_REQUEST.get(name):
            keywords[name] = options.checked(name, parse_own, value)
    options.make_request(**{name: value for name, value in keywords.items() if name not in _OUTSIDE_A_REQUEST})
    return keywords


def changed_since(versions: Versions, plan: Plan) -> list[str]:
    """A sentence for each of the plan's solvers that has another version than an experiment file holds."""
    changes = (
        other_version(solver.name, family, then, solver.version)
        for family, known in versions.items()
        for solver in plan.solvers_for(family)
        if (then := known.get(solver.spec, solver.version)) != solver.version
    )
    return list(dict.fromkeys(changes))


def other_version(solver: str, family: str, then: str, now: str) -> str:
    return f"The solver {solver} for {family} has changed from version {then} to {now}."
