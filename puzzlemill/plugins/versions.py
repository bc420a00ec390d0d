"""A plug-in's version is the hash of its source. It tells edited code apart, and matches runs to workers."""

import ast
import hashlib
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import EntryPoint
from pathlib import Path

from puzzlemill.core.addons import split_option

_HASH_DIGITS = 16


def file_version(file: Path) -> str:
    return _hash(_with_imports(file))


def package_version(entry: EntryPoint) -> str:
    return _hash(_package_files(entry))


def command_version(command: str) -> str:
    """Covers the words, and the content of the files that they name, but not where those files are."""
    digest = hashlib.blake2b(digest_size=_HASH_DIGITS // 2)
    for option, value in map(split_option, shlex.split(command)):
        digest.update(f"{option}{_fingerprint(value)}\0".encode(errors="surrogateescape"))
    return digest.hexdigest()


def named_files(command: str) -> list[Path]:
    values = (value for _, value in map(split_option, shlex.split(command)))
    return [Path(value) for value in values if _is_path(value) and Path(value).is_file()]


def _is_path(word: str) -> bool:
    return word.startswith("/") and os.access(word, os.F_OK)


def _fingerprint(word: str) -> str:
    if not _is_path(word):
        return word
    if not (path := Path(word)).is_file():
        return "<folder>"
    if path.suffix == ".py":
        return file_version(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()[:_HASH_DIGITS]


def _hash(files: Iterable[Path]) -> str:
    contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return hashlib.blake2b(b"\0".join(contents), digest_size=_HASH_DIGITS // 2).hexdigest()


def _with_imports(file: Path) -> list[Path]:
    """The file, and every file of its folder that it imports, however indirectly or late."""
    files = [file]
    for path in files:
        with suppress(SyntaxError, ValueError, RecursionError, IndexError):
            for module in list(_imported(path, file.parent)):
                for candidate in (module.with_name(f"{module.name}.py"), module / "__init__.py"):
                    if candidate.is_file() and candidate not in files:
                        files.append(candidate)
    return files


def _imported(path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base, prefix = root, ""
            if isinstance(node, ast.ImportFrom):
                base, prefix = path.parents[node.level - 1] if node.level else root, node.module or ""
            for alias in node.names:
                parts = f"{prefix}.{alias.name}".strip(".").split(".")
                if parts[0] != "puzzlemill":
                    yield from (base.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))


def _package_files(entry: EntryPoint) -> list[Path]:
    top = sys.modules[entry.module.partition(".")[0]]
    folders = getattr(top, "__path__", ())
    return [path for folder in folders for path in Path(folder).rglob("*.py")] or [Path(top.__file__ or "")]
