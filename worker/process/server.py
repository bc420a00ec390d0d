"""The solver process: loads the code of one plug-in, or of none, and solves the chunks that arrive."""

import ctypes
import gc
import os
import select
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from puzzlemill.core import registry
from puzzlemill.core.catalogue import Origin
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import Result, Status
from puzzlemill.core.system import process_tree
from puzzlemill.core.system.resources import move_to
from puzzlemill.plugins import loading
from puzzlemill.plugins.entrants.running import PythonEntrant, load_entrant
from puzzlemill.plugins.guards import StillLoading, interrupted_by
from puzzlemill.scheduler.running.run_spec import RunSpec
from puzzlemill.search.runner import Search, Unverified, conclude, in_parts, run_unverified, take_head_start
from puzzlemill.worker.process.output import END_OF_RUN
from puzzlemill.worker.process.protocol import Ending, Kind, Load, Ready, Retire, SolveRuns, pack, read_order, values_of
from puzzlemill.worker.process.reporting import QuickRuns, ReportingTracker, Subprocesses, cpu_spent, running_time

_SHORT_RUN_SECONDS = 0.2
"""A shorter run's improvements are not worth their storage."""
_LEFTOVER_BYTES = 4 << 20
"""What a plug-in may keep from one run to the next."""
_UNSEEN_BYTES = 32 << 10
_DECODED_AHEAD, _SMALL_PUZZLE = 64, 4096
_STDOUT = 1
_puzzle = lru_cache(maxsize=4)(registry.decode)


def serve(link: socket.socket, scratch_name: str) -> None:
    """Returns when this process retires. Scratch folders go under `scratch_name`, which the keeper removes."""
    while not isinstance(load := read_order(link), Load):
        pass
    os.set_blocking(_STDOUT, True)  # The code before this may have changed that.
    output = os.dup(_STDOUT)
    runs_elsewhere = load.main is not None and load.main.kind in ("program", "entrant")
    if runs_elsewhere:
        with suppress(OSError):  # Each run then fails, as the worker's fault.
            tempfile.tempdir = str(Path(tempfile.gettempdir(), scratch_name).resolve())
            Path(tempfile.tempdir).mkdir(mode=0o700)
    if not (load.main or load.families):
        # Numba loads sooner with fewer collections, but a plug-in's garbage would count toward its memory limit.
        gc.set_threshold(50_000)
    server = _Server(link, output, _load(link, load), runs_elsewhere)
    while not isinstance(order := read_order(link), Retire):
        if isinstance(order, SolveRuns) and not server.solve_chunk(order):
            break
    server.close()


def _load(link: socket.socket, load: Load) -> dict[str, Search]:
    deadline = running_time() + load.seconds

    def check() -> None:
        if running_time() > deadline:
            raise StillLoading(load.seconds)

    # The modules beside the main file are simply importable, also for a family in the same folder.
    folders = [_folder(load.main)] if load.main else []
    loaded = {}
    for origin in dict.fromkeys([*load.families, *([load.main] if load.main else [])]):
        task = load.task if origin == load.main else None
        if origin.kind == "entrant":
            loaded[origin] = load_entrant(origin, task, load.seconds)
            continue
        with interrupted_by(check, load.seconds):
            loaded[origin] = loading.load(origin, guest=_folder(origin) not in folders, task=task)
    main = loaded[load.main] if load.main else loading.Loaded()
    entrant = _python_entrant(main.searches)
    ready = Ready(
        pid=os.getpid(),
        cpu_seconds=_cpu_spent(entrant),
        versions={origin.location: each.version for origin, each in loaded.items()},
        errors={origin.location: each.error for origin, each in loaded.items() if each.error},
        descriptions=list(map(vars, main.descriptions)),
        places=main.places,
        answer=main.answer,
        entrant_memory=process_tree.private_memory(entrant.pid) if entrant else 0,
    )
    link.sendall(pack(Kind.READY, *ready))
    return main.searches


def _python_entrant(searches: dict[str, Search]) -> PythonEntrant | None:
    return next((each for each in searches.values() if isinstance(each, PythonEntrant)), None)


def _cpu_spent(entrant: PythonEntrant | None) -> float:
    return cpu_spent() + (process_tree.cpu_seconds_of([entrant.pid]) if entrant else 0)


def _folder(origin: Origin) -> Path:
    return Path(origin.location).parent


class _Server:
    def __init__(self, link: socket.socket, output: int, searches: dict[str, Search], runs_elsewhere: bool) -> None:
        self._link, self._output, self._searches = link, output, searches
        self._entrant = _python_entrant(searches)
        self._host = self._entrant.pid if self._entrant else None if runs_elsewhere else os.getpid()
        """The process that holds the user's Python code."""
        self._memory, self._threads = process_tree.private_memory(self._host or os.getpid()), threading.active_count()
        self._maybe_kept = 0
        """The runs' peaks since the process was last measured, which is too slow to do after each."""

    def solve_chunk(self, chunk: SolveRuns) -> bool:
        """False if this process must retire."""
        move_to(chunk.core)
        quick = QuickRuns(self._link)
        for number, (spec, puzzle) in enumerate(_with_puzzles(chunk), 1):
            search = self._searches.get(spec.solver.name)
            if getattr(search, "changed", False):
                self._link.sendall(pack(Kind.RETIRED))
                return False
            subprocesses = Subprocesses(self._memory, self._host) if spec.solver.plugin else None
            limits = replace(chunk.limits, nodes=spec.node_limit) if spec.node_limit else chunk.limits
            tracker = ReportingTracker(self._link, spec.id, limits, subprocesses, quick)
            has_next = number < len(chunk.runs)
            if isinstance(puzzle, PuzzlemillError):
                quick.send()
                result = Result(status=Status.ERROR, error=str(puzzle))
            else:
                ended = _solve(spec, puzzle, tracker, search)
                may_wait = chunk.in_bursts and has_next and not (tracker.has_spoken or chunk.ends_with(tracker.best))
                if may_wait and quick.hold(ended):
                    continue
                quick.send()
                result = _verified(spec, ended)
            if spec.solver.plugin:
                with suppress(OSError):
                    os.write(self._output, END_OF_RUN)
            retiring = self._is_spoiled(subprocesses, search, result) or tracker.worker_fault
            ends_chunk = retiring or chunk.ends_with(result.moves, result.stopped_by)
            going_on = has_next and not (ends_chunk or self._has_order())
            improvements = tracker.improvements if result.solve_seconds >= _SHORT_RUN_SECONDS else ()
            ending = Ending(
                values_of(result),
                improvements,
                tracker.worker_fault,
                going_on,
                retiring,
                _cpu_spent(self._entrant),
                tracker.remaining_parts,
            )
            self._link.sendall(pack(Kind.RESULT, *ending))
            if not going_on:
                return not retiring
        return True

    def close(self) -> None:
        if self._entrant:
            self._entrant.close()

    def _has_order(self) -> bool:
        """A short run never listens, so a cancel may be waiting."""
        return bool(select.select([self._link], [], [], 0)[0])

    def _is_spoiled(self, subprocesses: Subprocesses | None, search: Search | None, result: Result) -> bool:
        """Whether users' code has left something behind in the last run."""
        if subprocesses is None:
            return False
        return subprocesses.left_traces or bool(search and self._leaked_memory_or_threads(result))

    def _leaked_memory_or_threads(self, result: Result) -> bool:
        """Whether the last run has kept memory or threads, which would change the next one's figures."""
        if self._entrant:
            return self._entrant.spoiled
        self._maybe_kept += result.peak_memory_bytes or _UNSEEN_BYTES
        if threading.active_count() > self._threads:
            return True
        if self._maybe_kept < _LEFTOVER_BYTES // 4:
            return False
        self._maybe_kept = 0
        if self._has_grown():
            gc.collect()
            with suppress(AttributeError):  # Only glibc has it.
                ctypes.CDLL(None).malloc_trim(0)
        return self._has_grown()

    def _has_grown(self) -> bool:
        return process_tree.private_memory(os.getpid()) > self._memory + _LEFTOVER_BYTES


def _with_puzzles(chunk: SolveRuns) -> Iterator[tuple[RunSpec, Puzzle | PuzzlemillError]]:
    """Small puzzles are decoded many in a row, for the same reason that `QuickRuns` verifies them so."""
    step = _DECODED_AHEAD if chunk.in_bursts and all(len(run.content) < _SMALL_PUZZLE for run in chunk.runs) else 1
    for first in range(0, len(chunk.runs), step):
        yield from [(spec, _decoded(spec)) for spec in chunk.runs[first : first + step]]


def _decoded(spec: RunSpec) -> Puzzle | PuzzlemillError:
    try:
        puzzle = _puzzle(spec.family, spec.content, spec.shown_labels)
    except PuzzlemillError as error:
        return error
    if not spec.solver.plugin:
        _ = puzzle.start  # The puzzle keeps it, so that no solver's clock counts making it.
    return puzzle


def _solve(spec: RunSpec, puzzle: Puzzle, tracker: ReportingTracker, search: Search | None) -> Unverified:
    if (start := spec.head_start) and (spec.part or spec.solver.resumes):
        moves = start.moves and puzzle.from_canonical(start.moves)
        take_head_start(puzzle, tracker, start._replace(moves=moves))
    if spec.in_parts:
        search = partial(in_parts, spec.part, spec.shared_tables)
    return run_unverified(puzzle, spec.solver, spec.seed, tracker, search)


def _verified(spec: RunSpec, ended: Unverified) -> Result:
    result = conclude(*ended)
    if spec.shown_labels and result.moves:
        return replace(result, moves=ended.puzzle.to_canonical(result.moves))
    return result
