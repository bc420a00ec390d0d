"""From a class's folder or zip, as a course site gives it, to a name and a folder of files for each entrant."""

import atexit
import hashlib
import os
import re
import shutil
import tempfile
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from puzzlemill.core.addons import Addons
from puzzlemill.core.catalogue import Origin, Submission
from puzzlemill.core.errors import UsageError
from puzzlemill.plugins.entrants.languages import SUFFIXES
from puzzlemill.plugins.solvers import built_in_solvers

_PACKAGE = str(Path(__file__).parents[2])
_HAND_IN_BYTES, _CLASS_BYTES = 256 << 20, 4 << 30
_BLOCK = 4096
"""The least that a file counts for, which limits their number too."""
_DEEPEST_ZIP = 3
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|site-packages|venv|node_modules|CMakeFiles")
_SITE_NAMES = [
    # Moodle: Ida Berg_1234_assignsubmission_file_, as a folder or before a file's name.
    re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"),
    # Blackboard: Week 2_iberg_attempt_2026-03-01-12-00-00_solver.py, and a receipt that ends in the time and .txt.
    re.compile(r".+_(?P<name>(?P<id>[^_]+))_attempt_(?P<attempt>\d{4}(?:-\d\d){5})_?(?P<file>.*)"),
    # Canvas: bergida_LATE_1234_56789_solver-1.py, where -1 counts the uploads of solver.py.
    re.compile(r"(?P<name>[^_]+)(?i:_late)?_(?P<id>\d{3,})_\d{3,}(?:_(?P<file>.+?)(?:-\d+)?(?P<suffix>\.\w+)?)?"),
]


def entrant_origins(addons: Addons, private: Sequence[str]) -> list[Origin]:
    """Copy each entrant's files into a folder that lasts as long as this process.

    `private` says how the paths of the database and the cache begin, which no entrant may read.
    """
    if not addons.plugins_from:
        return []
    copies, origins = Path(tempfile.mkdtemp(prefix="puzzlemill-entrants-")).resolve(), list[Origin]()
    atexit.register(_remove, copies, os.getpid())
    folders = [*addons.plugins_from, str(copies.parent), _PACKAGE]
    hidden = (*private, *(f"{Path(folder).resolve()}/" for folder in folders))
    for source in dict.fromkeys(addons.plugins_from):
        with tempfile.TemporaryDirectory(dir=copies) as spare:
            for hand_in in _hand_ins(Path(source), Path(spare, "class")):
                folder, failure = copies / str(len(origins)), ""
                try:
                    hand_in.copy_to(folder)
                except UsageError as error:
                    failure = f"{hand_in.place}: {error}"
                submission = Submission(
                    str(hand_in.place), _version_of(folder), None if addons.trust_entrants else hidden, failure
                )
                origins.append(Origin("entrant", str(folder), hand_in.name, submission))
    return origins


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:  # And not one that was forked from it.
        shutil.rmtree(folder, ignore_errors=True)


def _version_of(folder: Path) -> str:
    """The hash of all its files, so that a new data file is a new hand-in too."""
    contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in _files_in(folder))
    digests = sorted(hashlib.blake2b(content).digest() for content in contents)
    return hashlib.blake2b(b"".join(digests), digest_size=8).hexdigest()


@dataclass
class HandIn:
    name: str
    place: Path
    """The folder that messages show its files in."""
    student: str = ""
    """The course site's id."""
    attempt: str = ""
    items: dict[Path, str] = field(default_factory=dict)
    """Its files and folders, with the names that the student gave them. A folder named "" is the whole hand-in."""

    def copy_to(self, folder: Path) -> None:
        """A zip becomes a folder of the same name. Raises `UsageError`."""
        copier = _Copier(_HAND_IN_BYTES)
        folder.mkdir()
        try:
            for item, name in self.items.items():
                for file in _files_in(item) if item.is_dir() else [item]:
                    with file.open("rb") as content:
                        copier.write(content, folder / name / file.relative_to(item))
            copier.unpack_zips_in(folder)
        except OSError as error:
            raise UsageError(f"its files can't be copied: {error.strerror}") from None


def _hand_ins(source: Path, spare_folder: Path) -> list[HandIn]:
    """One for each student, with their latest attempt. A zip is unpacked into the spare folder."""
    try:
        folder, place = (source, source) if source.is_dir() else _unpack_class(source, spare_folder)
        pieces = [piece for path in _listing(folder) if (piece := _piece(path, place))]
    except OSError as error:
        raise UsageError(f"{source} can't be read: {error.strerror}") from None
    students: dict[object, HandIn] = {}
    for piece in sorted(pieces, key=lambda piece: piece.attempt, reverse=True):
        latest = students.setdefault((piece.name, piece.student or id(piece)), piece)
        if piece.attempt == latest.attempt:
            latest.items |= piece.items
    if not students:
        raise UsageError(f"{source} has no folder, zip or source file, so it has no entrant")
    return sorted(_named(list(students.values())), key=lambda each: each.name)


def _unpack_class(source: Path, folder: Path) -> tuple[Path, Path]:
    """Where the hand-ins are now, and where they were. Zipping a folder puts them one level down."""
    try:
        _Copier(_CLASS_BYTES).unpack(source, folder)
    except UsageError as error:
        raise UsageError(f"{source}: {error}") from None
    match _listing(folder):
        case [only] if only.is_dir() and not _site_name(only.name) and not any(only.glob("solver.*")):
            return only, source / only.name
    return folder, source


def _listing(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not (_CLUTTER.fullmatch(path.name) or path.name[:2] == "__"))


def _site_name(name: str) -> dict[str, str] | None:
    return next((match.groupdict("") for pattern in _SITE_NAMES if (match := pattern.fullmatch(name))), None)


def _piece(path: Path, place: Path) -> HandIn | None:
    """What this file or folder adds to a hand-in. A course site may give each of a student's files on its own."""
    site = _site_name(path.name)
    if path.is_dir():
        piece = HandIn(path.name, place / path.name, items={path: ""})
    elif site:
        file = site["file"] + site.get("suffix", "")
        piece = HandIn("", place / site["name"], items={path: file if file.strip(".") else path.name})
    elif path.suffix.lower() in (*SUFFIXES, ".zip"):
        piece = HandIn(path.stem, place, items={path: path.name})
    else:
        return None
    if site:
        piece.name, piece.student, piece.attempt = site["name"], site["id"], site.get("attempt", "")
    return piece


def _named(found: list[HandIn]) -> list[HandIn]:
    """`Ann O'Neil` becomes `Ann-O-Neil`, which can stand in a solver's spec. Namesakes get their ids too."""
    for each in found:
        for receipt in [item for item, name in each.items.items() if name == ".txt"]:
            del each.items[receipt]
            stated = re.match(r"Name: *(.+?) *\(", receipt.read_text("utf-8-sig", "replace"))
            each.name = stated[1] if stated else each.name
        each.name = _plain(each.name)
        if each.name in built_in_solvers():  # The student ida is not our IDA*.
            each.name = each.name.capitalize()
    counts = Counter(each.name for each in found)
    for each in found:
        if counts[each.name] > 1 and each.student:
            each.name = _plain(f"{each.name[:40]}-{each.student}")
    return found


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name)).strip("-.")[:64] or "entrant"


def _files_in(folder: Path) -> Iterator[Path]:
    """A link that leads out of the folder is left out: it could lead to a classmate's work."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not _CLUTTER.fullmatch(name)]
        for file in (Path(parent, name) for name in files if not _CLUTTER.fullmatch(name)):
            if file.is_file() and file.resolve().is_relative_to(folder.resolve()):
                yield file


class _Copier:
    """Writes plain files, up to a total size."""

    def __init__(self, most_bytes: int) -> None:
        self._most, self._written = most_bytes, 0

    def write(self, content: IO[bytes], file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._count(_BLOCK)
        with file.open("wb") as copy:
            while piece := content.read(1 << 20):
                self._count(len(piece))
                copy.write(piece)

    def unpack_zips_in(self, folder: Path, depth: int = 1) -> None:
        for file in [file for file in _files_in(folder) if file.suffix.lower() == ".zip"]:
            if depth > _DEEPEST_ZIP:
                raise UsageError(f"its zip files are nested deeper than the limit of {_DEEPEST_ZIP}")
            packed = file.rename(file.with_name(".packed"))
            try:
                self.unpack(packed, file)
            except UsageError as error:
                raise UsageError(f"{file.name}: {error}") from None
            packed.unlink()
            self.unpack_zips_in(file, depth + 1)

    def unpack(self, packed: Path, folder: Path) -> None:
        folder.mkdir()
        try:
            with ZipFile(packed) as archive:
                for member in archive.infolist():
                    self._unpack_member(archive, member, folder)
        except (BadZipFile, EOFError, NotImplementedError, ValueError, zlib.error) as error:
            shutil.rmtree(folder)
            raise UsageError(f"the zip file is damaged: {error}") from None

    def _unpack_member(self, archive: ZipFile, member: ZipInfo, folder: Path) -> None:
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & _UTF8_NAME:
            with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
                name = name.encode("cp437").decode()
        parts = [part for part in name.split("/") if part.strip(".")]
        if not parts or any(map(_CLUTTER.fullmatch, parts)):
            return
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise UsageError("it is packed with a password or an unusual method; unpack it first")
        if name.endswith("/"):
            self._count(_BLOCK)
            folder.joinpath(*parts).mkdir(parents=True, exist_ok=True)
        else:
            with archive.open(member) as content:
                self.write(content, folder.joinpath(*parts))

    def _count(self, size: int) -> None:
        self._written += size
        if self._written > self._most:
            raise UsageError(f"the files are over the limit of {self._most >> 20:,} MB")
