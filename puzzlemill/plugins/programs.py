"""`--program`: a solver in any language. It runs only in a solver process, whose tracker measures its process tree."""

import io
import math
import os
import re
import select
import shlex
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Description, Origin
from puzzlemill.core.errors import InputError, PuzzlemillError, UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.text import Text
from puzzlemill.core.safe_text import storable
from puzzlemill.core.solving.limits import OUTPUT_BYTES
from puzzlemill.core.solving.result import Status
from puzzlemill.core.solving.solver import Solver
from puzzlemill.core.solving.tracker import Stopped, Tracker, one_time
from puzzlemill.core.system import process_tree
from puzzlemill.plugins.solvers import note_claim, note_legal_moves
from puzzlemill.plugins.versions import named_files
from puzzlemill.reading import puzzle_file
from puzzlemill.reading.puzzle_files import PuzzleFile
from puzzlemill.solutions.solution_files import MAX_SOLUTION_BYTES, replay

_PUZZLE = re.compile(r"\{puzzle(?::([^{}]*))?\}")
_PLACEHOLDER = re.compile(r"\{(puzzle(?::[^{}]*)?|seed|time_limit)\}")
_MISSPELT = re.compile(r"(?<!\$)\{[a-z_-]+(?::[\w-]*)?\}")
_COUNT = re.compile(rb"^[ \t]*(expanded|generated):[ \t]*(\S*)[ \t\r]*$", re.MULTILINE | re.IGNORECASE)
_KEPT_ERRORS = 1200
_CHECK_SECONDS = 0.02


class Program:
    """Calling it does one run."""

    def __init__(self, origin: Origin) -> None:
        self._command, self._words = origin.location, shlex.split(origin.location)
        if unknown := _MISSPELT.search(_PLACEHOLDER.sub("", self._command)):
            raise UsageError(f"{unknown[0]} is no placeholder; use {{puzzle}}, {{seed}} or {{time_limit}}")
        formats = {name or None for name in _PUZZLE.findall(self._command)}
        if len(formats) > 1:
            raise UsageError("the command takes its puzzle in more than one format")
        self._format = formats.pop() if formats else None
        self._files = self._look_at_files()
        self.description = Description(
            kind="solver",
            name=origin.name,
            summary="A program",
            families=_families_with(self._format),
            randomised="{seed}" in self._command,
        )

    @property
    def changed(self) -> bool:
        """Whether a file that the command names has been touched since it was loaded, as by a compiler."""
        return self._look_at_files() != self._files

    def __call__(self, puzzle: Puzzle, tracker: Tracker, _: Solver, seed: int) -> None:
        file = puzzle_file(puzzle, self._format)
        with one_time():
            scratch = TemporaryDirectory(prefix="run-", ignore_cleanup_errors=True)
            path = Path(scratch.name, f"puzzle{file.suffix}")
            path.write_text(file.text, encoding="utf-8")
        output, stop = bytearray(), None
        with scratch:
            try:
                self._execute(self._filled(path, seed, tracker), path, tracker, output)
            except Stopped as stopped:
                if stopped.status == Status.OUT_OF_MEMORY:
                    raise
                stop = stopped
            with tracker.paused():
                moves = _read_answer(file, tracker, bytes(output), finished=stop is None)
        if moves is not None:
            tracker.offer(moves)
        if stop:
            raise stop

    def _execute(self, words: list[str], puzzle: Path, tracker: Tracker, output: bytearray) -> None:
        """Run the command to its end, or to a limit, collecting its output. Nothing that it started is left."""
        try:
            with puzzle.open("rb") as stdin:
                process = self._start(words, puzzle, stdin)
        except OSError as error:
            raise PuzzlemillError(f"{words[0]} can't be started: {error.strerror}") from None
        assert process.stdout
        assert process.stderr
        errors = bytearray()
        streams = {process.stdout: output, process.stderr: errors}
        with process:
            try:
                while process.poll() is None:
                    tracker.check()
                    self._read(streams, _CHECK_SECONDS if streams else 0)
                    if not streams:
                        with suppress(subprocess.TimeoutExpired):
                            process.wait(_CHECK_SECONDS)
                    del errors[OUTPUT_BYTES:-_KEPT_ERRORS]
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process_tree.end_descendants()
                while streams and self._read(streams, 0):
                    pass
                _note_output(tracker, errors)
                tracker.check_memory()
        if code := process.returncode:
            _note_output(tracker, output)
            last_words = errors[-_KEPT_ERRORS:].decode(errors="replace").strip()
            ending = f"; its standard error ends: {last_words}" if last_words else ""
            raise PuzzlemillError(f"the program {process_tree.ending_of(code)}{ending}")

    def _start(self, words: list[str], puzzle: Path, stdin: IO[bytes]) -> subprocess.Popen[bytes]:
        """In a session of its own, a script's `kill 0` ends only the script."""
        pipe = subprocess.PIPE
        return subprocess.Popen(words, cwd=puzzle.parent, stdin=stdin, stdout=pipe, stderr=pipe, start_new_session=True)

    def _wait(self, streams: Sequence[IO[bytes]], seconds: float) -> list[IO[bytes]]:
        return select.select(streams, [], [], seconds)[0]

    def _read(self, streams: dict[IO[bytes], bytearray], seconds: float) -> bool:
        """Add to each stream's buffer, and forget a stream at its end. Whether there was anything to read."""
        for stream in (ready := self._wait(list(streams), seconds)):
            streams[stream] += (data := os.read(stream.fileno(), 1 << 20))
            if len(streams[stream]) > MAX_SOLUTION_BYTES:
                streams.clear()
                raise PuzzlemillError(f"the program printed more than {MAX_SOLUTION_BYTES >> 20} MB")
            if not data:
                del streams[stream]
        return bool(ready)

    def _filled(self, path: Path, seed: int, tracker: Tracker) -> list[str]:
        seconds = tracker.limits.seconds
        values = {"seed": str(seed), "time_limit": f"{seconds:.3f}".rstrip("0").rstrip(".")}
        return [_PLACEHOLDER.sub(lambda match: values.get(match[1], str(path)), word) for word in self._words]

    def _look_at_files(self) -> list[tuple[int, int]]:
        return [(stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, named_files(self._command))]


def _families_with(format_name: str | None) -> list[str]:
    """Those whose puzzles can be written in this format. Without one, the program is for all."""
    if format_name is None:
        return []
    writable = {family.name: [each.name for each in family.formats() if each.write] for family in registry.families()}
    if fitting := [family for family, names in writable.items() if format_name in names]:
        return fitting
    names = ", ".join(name for names in writable.values() for name in names)
    raise UsageError(f"there is no format {format_name!r}; choose from {names}")


def _note_output(tracker: Tracker, printed: bytes | bytearray) -> None:
    """A program's standard error, and then its standard output unless that is stored as its solution."""
    if text := storable(printed[:OUTPUT_BYTES].decode(errors="replace")):
        tracker.details["output"] = f"{tracker.details.get('output', '')}{text}"[:OUTPUT_BYTES]


def _read_answer(file: PuzzleFile, tracker: Tracker, output: bytes, *, finished: bool) -> list[str] | None:
    """The verified moves. A program that was stopped may have printed a solution, but need not have."""
    for counter, text in _COUNT.findall(output):
        tracker.take_count(counter.decode().lower(), _number(text))
    if not (answer := _COUNT.sub(b"", output)).strip() or note_claim(tracker, answer.decode(errors="replace")):
        return None
    try:
        replayed = replay(file.puzzle, Text(io.BytesIO(answer), "its output"))
        moves = file.original_moves(replayed.moves)
        problem = replayed.verdict.problem and f"the solution is wrong: {replayed.verdict.problem}"
    except InputError as error:
        moves, problem = [], f"the program printed no solution: {error}"
    if problem:
        _note_output(tracker, output)
    if problem and finished:
        note_legal_moves(tracker, moves)
        raise PuzzlemillError(problem)
    return None if problem else moves


def _number(text: bytes) -> float:
    try:
        return float(text.replace(b",", b""))
    except ValueError:
        return math.nan
