"""Finds the plug-ins that a command line names or that are installed, without running any of their code."""

from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from puzzlemill.core.addons import Addons, split_name
from puzzlemill.core.catalogue import Origin
from puzzlemill.plugins.versions import command_version, file_version


def installed() -> dict[str, EntryPoint]:
    """The plug-ins that packages register, each under its `module:object`, which is its origin's location."""
    return {entry.value: entry for entry in entry_points(group="puzzlemill.plugins")}


def named_origins(addons: Addons) -> list[Origin]:
    """The files and programs that are named one by one."""
    files = [Origin("file", file, name) for name, file in map(split_name, addons.plugins)]
    programs = [Origin("program", command, name) for name, command in map(split_name, addons.programs)]
    return list(dict.fromkeys(files + programs))


def version_of(origin: Origin) -> str:
    """Of a file or a program, as it is now. What can't be read has a version too, so that its runs can fail."""
    if origin.submission:
        return origin.submission.version
    try:
        return command_version(origin.location) if origin.kind == "program" else file_version(Path(origin.location))
    except OSError:
        return command_version("")
