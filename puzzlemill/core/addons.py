"""What a command line asks to be loaded: plug-in files, folders of entrants, and programs."""

# Unlike the methods of `Path`, the functions of `os.path` take any word of a command without raising.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113

import os
import re
import shlex
import shutil
from dataclasses import dataclass
from os.path import exists, expanduser, isdir, isfile
from pathlib import Path

from puzzlemill.core.errors import UsageError

NAME = re.compile(r"\w[\w.-]{0,63}")
"""Of a user's solver, heuristic or family."""


@dataclass(frozen=True, kw_only=True)
class Addons:
    """Each item is as the function of this module for its option returns it, so its paths are absolute."""

    plugins: tuple[str, ...] = ()
    """`FILE` or `NAME=FILE`."""
    plugins_from: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    """`NAME=COMMAND`."""
    trust_entrants: bool = False
    """Whether those of `plugins_from` run without a sandbox."""

    def __bool__(self) -> bool:
        return bool(self.plugins or self.plugins_from or self.programs)


def split_name(text: str) -> tuple[str, str]:
    """The two sides of `NAME=REST`. Without a name, the first is empty."""
    name, equals, rest = text.partition("=")
    return (name, rest) if equals and NAME.fullmatch(name) else ("", text)


def plugin_file(value: object, base: Path = Path()) -> str:
    """Checks the value of `--plugin`. A relative path starts at `base`."""
    if not isinstance(value, str | os.PathLike):
        raise UsageError("a plug-in is named by its file, because solvers run in other processes")
    text = os.fsdecode(value)
    name, file = ("", text) if isfile(base / text) else split_name(text)
    path = base / expanduser(file)
    if not isfile(path):
        raise UsageError(f"there is no file {file}")
    return f"{name}={path.resolve()}" if name else str(path.resolve())


def plugin_folder(value: object, base: Path = Path()) -> str:
    """Checks the value of `--plugins-from`."""
    path = base / expanduser(os.fsdecode(value)) if isinstance(value, str | os.PathLike) else None
    if not (path and (isdir(path) or (isfile(path) and path.suffix.lower() == ".zip"))):
        raise UsageError(f"there is no folder or zip file {value}")
    return str(path.resolve())


def program(value: object, base: Path = Path()) -> str:
    """Checks the value of `--program`. The words that name something in `base` become absolute paths."""
    name, command = split_name(value) if isinstance(value, str) else ("", "")
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"the command {command!r} can't be split into words: {str(error).lower()}") from None
    if not name or not words or "\0" in command:
        raise UsageError(f"{value!r} is not NAME='COMMAND', such as mine='./solver {{puzzle}}'")
    if operator := next((word for word in words if word in ("<", ">", ">>", "2>", "2>&1", "|", "&&", ";")), None):
        raise UsageError(f"{name} runs without a shell, so {operator} means nothing; put the command in a script")
    return f"{name}={shlex.join([_executable(words[0], base), *(_anchored(word, base) for word in words[1:])])}"


def split_option(word: str) -> tuple[str, str]:
    """`--table=big.bin` gives `--table=` and `big.bin`; any other word gives nothing and itself."""
    match = re.fullmatch(r"(-[^=]*=)(.*)", word)
    return (match[1], match[2]) if match else ("", word)


def _executable(word: str, base: Path) -> str:
    found = str((base / expanduser(word)).absolute()) if os.sep in word else word
    if shutil.which(found):
        return found
    if not isfile(base / word):
        raise UsageError(f"there is no program {word}")
    advice = "make it executable, or put its interpreter before it" if os.sep in word else f"write ./{word}"
    raise UsageError(f"{word} can't be run; {advice}")


def _anchored(word: str, base: Path) -> str:
    option, value = split_option(word)
    path = base / expanduser(value)
    return f"{option}{path.absolute()}" if value and exists(path) else word
