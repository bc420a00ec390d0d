"""Takes a chunk through the solver processes that its runs need, and survives whatever they do."""

import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from puzzlemill.core.catalogue import Catalogue, Description
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.limits import UNLIMITED
from puzzlemill.core.solving.parts import Split
from puzzlemill.core.solving.result import Improvement, Result, Status, StoppedBy
from puzzlemill.core.system import events, process_tree
from puzzlemill.core.system.resources import core_of
from puzzlemill.scheduler.running.run_spec import Outcome, RunSpec
from puzzlemill.worker.process.child import Child, ChildDied, Pool
from puzzlemill.worker.process.protocol import (
    BestOfBatch,
    Burst,
    Cancel,
    Ending,
    Kind,
    Load,
    Ready,
    RunProgress,
    SolveRuns,
    result_of,
)
from puzzlemill.worker.process.trust import trusted_improvements, trusted_progress, trusted_result
from puzzlemill.worker.process.watch import LOOK_SECONDS, Stopwatch, Watch

_START_SECONDS = 120
_BUILT_IN = Load()


class PluginChangedError(UsageError):
    """A new solver process has loaded other code than the worker did at its start."""

    def __init__(self, name: str) -> None:
        super().__init__(f"the plug-in {name} has changed since this process started; start it again")
        self.name = name


class Driver:
    """One thread at a time may use it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._pool = catalogue, Pool(for_entrants=bool(catalogue.entrants))
        self._families = tuple(dict.fromkeys(each.origin for each in catalogue.families if each.origin))
        self._chunk = SolveRuns((), UNLIMITED, None, 0)
        self.runs: deque[RunSpec] = deque()
        """Those that have not ended. The first is the current one."""
        self._child: Child | None = None
        self._may_burst = self._in_bursts = False
        """Whether this chunk's runs may be reported in bursts, and whether those under way are."""
        self._loading = Stopwatch()
        self._core: int | None = None
        self.watch: Watch | None = None
        """None until a solver process has been given the current run."""

    def begin(self, chunk: SolveRuns) -> None:
        """The runs keep their order, so that solvers which are compared share the machine's load."""
        if chunk.batch != self._chunk.batch:
            self._pool.wanted.clear()
        self._chunk, self._may_burst, self.runs = chunk, True, deque(chunk.runs)
        self._pool.wanted.update(map(self._load_for, chunk.runs))
        self._child = self.watch = None

    def step(self, outcomes: list[Outcome], *, wait: bool) -> None:
        """Hear the solver process, waiting a moment if asked to; do whatever is due; add the runs that have ended."""
        try:
            if self.runs and not self.watch:
                outcomes += self._start()
            seconds = max(0, self.watch.look_at - time.monotonic()) if self.watch else LOOK_SECONDS
            for kind, *fields in self._child.receive(seconds if wait else 0) if self._child else ():
                if self.runs:
                    outcomes += self._hear(kind, fields)
            if self.watch and (status := self.watch.overdue()) and not self._repeat_one_by_one():
                outcomes.append(self._abort(status))
        except ChildDied as death:
            outcomes += self._lose(str(death))
        except (TypeError, ValueError, LookupError):
            if self.runs:
                outcomes.append(self._abort(Status.ERROR, "the solver process sent nonsense to the worker"))

    def cancel(self) -> list[Outcome]:
        """Stop the current run. One that has not begun ends at once."""
        if not (self._child and self.watch):
            run, self._child = self.runs[0], None
            self.runs.clear()
            return [Outcome(run, Result(status=Status.CANCELLED, stopped_by=StoppedBy.CANCEL))]
        try:
            if self.watch.note_cancel():
                self._child.send(Cancel(self.runs[0].id))
        except ChildDied as death:
            return self._lose(str(death))
        return []

    def answer(self, best: BestOfBatch) -> None:
        """If the process has died, the next step finds that."""
        if self._child and self.watch and self.runs[0].id == best.run:
            self.watch.awaits_best = False
            with suppress(ChildDied):
                self._child.send(best)

    def kill(self) -> None:
        """End the run under way, and drop the rest."""
        if self._child:
            self._child.kill()
        self._child = self.watch = None
        self.runs.clear()

    def close(self) -> None:
        self.kill()
        self._pool.close()

    def _plugins_of(self, run: RunSpec) -> list[Description]:
        return self._catalogue.used_by(run.family, run.solver) if run.solver.plugin else []

    def _load_for(self, run: RunSpec) -> Load:
        if not (run.solver.plugin and (plugins := self._plugins_of(run))):
            return _BUILT_IN
        load = Load(self._families, None if plugins[-1].kind == "family" else plugins[-1].origin)
        return load._replace(batch=self._chunk.batch) if load.is_entrant else load

    def _start(self) -> list[Outcome]:
        """Take one step toward giving the current run to a solver process that has its code."""
        run = self.runs[0]
        plugins, load = self._plugins_of(run), self._load_for(run)
        if failure := next((each.failure for each in plugins if each.failure), None):
            return self._refuse(failure)
        if not self._child:
            compiled = not any(each.kind == "solver" for each in plugins)
            try:
                self._child, self._loading = self._pool.child_for(load, compiled=compiled), Stopwatch()
            except OSError as error:
                raise ChildDied(f"no solver process can be started: {error.strerror}") from None
            if self._child.load != load:
                self._child.begin_loading(load)
        if not (ready := self._child.ready):
            if self._loading.read() > _START_SECONDS:
                raise ChildDied("the solver process did not start")
            return []
        if failure := self._loading_error(ready, plugins):
            self._child.kill()  # The next run may have better luck.
            return self._refuse(failure)
        runs = list(takewhile(lambda each: self._load_for(each) == load, self.runs))
        baseline = process_tree.private_memory(ready.pid) + ready.entrant_memory
        self.watch = Watch(ready.pid, self._chunk.limits, baseline, self._child.cpu_spent)
        self._child.output.start_over()
        self._in_bursts = self._may_burst and load == _BUILT_IN and len(runs) > 1
        self._child.send(self._chunk._replace(runs=runs, in_bursts=self._in_bursts, core=self._core))
        return []

    def _loading_error(self, ready: Ready, plugins: list[Description]) -> str | None:
        for plugin in plugins:
            assert plugin.origin
            if ready.versions[plugin.origin.location] != plugin.version:
                self.kill()
                raise PluginChangedError(plugin.name)
            if error := ready.errors.get(plugin.origin.location):
                return error
        return None

    def _refuse(self, error: str) -> list[Outcome]:
        self._child = None
        return [Outcome(self.runs.popleft(), Result(status=Status.ERROR, error=error))]

    def _hear(self, kind: str, fields: list[Any]) -> list[Outcome]:
        child, watch = self._child, self.watch
        if child and kind == Kind.READY:
            child.ready = Ready(*fields)
            child.cpu_spent = child.ready.cpu_seconds
        elif not (child and watch):
            raise ValueError(kind)
        elif kind == Kind.RESULT:
            return [self._end(Ending(*fields), child, watch)]
        elif kind == Kind.BURST and self._in_bursts:
            return self._end_burst(Burst(*fields), child, watch)
        elif kind == Kind.RETIRED:
            child.note_retired()
            self._child = self.watch = None
        else:
            self._hear_news(kind, fields, watch)
        return []

    def _hear_news(self, kind: str, fields: list[Any], watch: Watch) -> None:
        watch.has_heard = True
        if kind == Kind.PROGRESS:
            watch.hear(trusted_progress(self.runs[0], RunProgress(*fields)))
        elif kind == Kind.ASK:
            watch.note_question()
        elif kind == Kind.PAUSE:
            watch.pause()
        elif kind == Kind.RESUME:
            watch.resume(*fields)
        elif kind == Kind.NOTE:
            events.notice_once(fields[0])

    def _end(self, ending: Ending, child: Child, watch: Watch) -> Outcome:
        result, improvements = result_of(ending.result), [Improvement(*point) for point in ending.improvements]
        result, improvements = trusted_result(self.runs[0], result), trusted_improvements(self.runs[0], improvements)
        result = _with_output(self.runs[0], result, child)
        if watch.peak_with_subprocesses > result.peak_memory_bytes:
            result = replace(result, peak_memory_bytes=watch.peak_with_subprocesses)
        run, child.cpu_spent = self.runs.popleft(), ending.cpu_spent
        if ending.retiring:
            child.note_retired()
        if ending.going_on:
            self._watch_next(child, watch)
        else:
            self._child = self.watch = None
            if self._chunk.ends_with(result.moves, result.stopped_by):
                self.runs.clear()
            self._core = core_of(child.ready.pid) if child.ready and self.runs else None
        parts = Split(*ending.remaining_parts) if ending.remaining_parts and run.in_parts and not result.error else None
        fault = ending.worker_fault and bool(result.error)
        return _outcome(run, result, improvements)._replace(worker_fault=fault, remaining_parts=parts)

    def _end_burst(self, burst: Burst, child: Child, watch: Watch) -> list[Outcome]:
        results, child.cpu_spent = list(map(result_of, burst.results[: len(self.runs)])), burst.cpu_spent
        outcomes = [Outcome(self.runs.popleft(), result) for result in results]
        self._watch_next(child, watch)
        return outcomes

    def _watch_next(self, child: Child, last: Watch) -> None:
        if self.runs and child.ready:
            self.watch = Watch(child.ready.pid, self._chunk.limits, last.baseline, child.cpu_spent)
        else:
            self.kill()  # It has begun a run that was dropped.

    def _repeat_one_by_one(self) -> bool:
        """After a crash or a hang, whether a later run than the current one may be to blame.

        If so, a new process does the runs again without bursts, which shows the one that is.
        """
        if not (self._in_bursts and self._child and self.watch and not self.watch.has_heard):
            return False
        self._child.kill()
        self._child = self.watch = None
        self._may_burst = False
        return True

    def _lose(self, error: str) -> list[Outcome]:
        """If the process died before it ran any run or any user's code, the machine is to blame."""
        if not self.runs or self._repeat_one_by_one():
            return []
        own = self.watch is None and (self._child is None or self._load_for(self.runs[0]) == _BUILT_IN)
        return [self._abort(Status.ERROR, error)._replace(lost=not own, worker_fault=own)]

    def _abort(self, status: Status, error: str | None = None) -> Outcome:
        """Kill the process, and make the current run's result from what it had reported."""
        run, child, watch = self.runs[0], self._child, self.watch
        self.kill()
        if child is None or watch is None:
            return Outcome(run, Result(status=status, error=error))
        return _outcome(run, _with_output(run, watch.result(run, status, error), child), watch.account.improvements)


def _with_output(run: RunSpec, result: Result, child: Child) -> Result:
    output = child.output.of_next_run() if run.solver.plugin else ""
    return replace(result, details=result.details | {"output": output}) if output else result


def _outcome(run: RunSpec, result: Result, improvements: Sequence[Improvement]) -> Outcome:
    """What led up to an error, such as a wrong solution, is not to be trusted."""
    return Outcome(run, result, improvements=() if result.status == Status.ERROR else improvements)
