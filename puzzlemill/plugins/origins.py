"""Finds the plug-ins that a command line names or that are installed, without running any of their code."""

import re
import unicodedata
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from puzzlemill.core.addons import Addons, split_name
from puzzlemill.core.catalogue import Origin
from puzzlemill.core.errors import UsageError
from puzzlemill.plugins.versions import command_version, file_version

ENTRANT_FILE = "solver.py"


def installed() -> dict[str, EntryPoint]:
    """The plug-ins that packages register, each under its `module:object`, which is its origin's location."""
    return {entry.value: entry for entry in entry_points(group="puzzlemill.plugins")}


def named_origins(addons: Addons) -> list[Origin]:
    """The files and programs that are named one by one."""
    files = [Origin("file", file, name) for name, file in map(split_name, addons.plugins)]
    programs = [Origin("program", command, name) for name, command in map(split_name, addons.programs)]
    return list(dict.fromkeys(files + programs))


def entrants(addons: Addons) -> list[Origin]:
    """An origin for each subfolder or Python file of the folders. A subfolder with no file to load is its own."""
    found = []
    for folder in map(Path, dict.fromkeys(addons.plugins_from)):
        try:
            paths = sorted(path for path in folder.iterdir() if _is_entrant(path))
        except OSError as error:
            raise UsageError(f"the folder {folder} can't be read: {error.strerror}") from None
        if not paths:
            raise UsageError(f"the folder {folder} has no subfolder and no .py file, so it has no entrant")
        found += [Origin("file", str(_main_file(path)), _name_of(path)) for path in paths]
    return found


def version_of(origin: Origin) -> str:
    """Of a file or a program, as it is now. What can't be read has a version too, so that its runs can fail."""
    try:
        return command_version(origin.location) if origin.kind == "program" else file_version(Path(origin.location))
    except OSError:
        return command_version("")


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__"))


def _is_entrant(path: Path) -> bool:
    return not _is_hidden(path.name) and (path.is_dir() or path.suffix == ".py")


def _name_of(path: Path) -> str:
    """`Ann O'Neil` becomes `Ann-O-Neil`, which can stand in a solver's spec."""
    name = unicodedata.normalize("NFC", path.name if path.is_dir() else path.stem)
    return re.sub(r"[^\w.-]+", "-", name).strip("-.")[:64] or "entrant"


def _main_file(path: Path) -> Path:
    """A folder's `solver.py`, or else its only Python file. It may lie deeper, as when an archive was unpacked."""
    if (path / ENTRANT_FILE).is_file():
        return path / ENTRANT_FILE
    files = [file for file in path.rglob("*.py") if not any(map(_is_hidden, file.relative_to(path).parts))]
    files = [file for file in files if file.name == ENTRANT_FILE] or files
    return files[0] if len(files) == 1 else path
