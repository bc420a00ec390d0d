"""Runs in real solver processes, as a slot has them done, but without a database."""

from contextlib import contextmanager
from itertools import count

import puzzlemill
from puzzlemill.core import addons
from puzzlemill.core.solving.limits import Limits
from puzzlemill.scheduler.running.run_spec import RunSpec
from puzzlemill.worker.process.plugin_probe import catalogue_with
from puzzlemill.worker.process.supervisor import Supervisor
from tests.support.samples import ONE_MOVE

PATIENT = Limits(seconds=60)


class Bench:
    def __init__(self, catalogue):
        self.catalogue, self.supervisor, self._ids = catalogue, Supervisor(catalogue), count(1)

    def spec(self, solver, board=ONE_MOVE, *, seed=0, head_start=None):
        (puzzle,) = puzzlemill.parse(board) if isinstance(board, str) else [board]
        solver = self.catalogue.resolve(solver)[puzzle.family]
        return RunSpec(
            next(self._ids), 1, 1, 1, solver, seed, puzzle.family, puzzle.encode(), puzzle.labels, head_start
        )

    def begin(self, *runs, limits=PATIENT):
        runs = [self.spec(run) if isinstance(run, str) else run for run in runs]
        self.supervisor.begin(runs, limits, target=None, seconds=600)
        return runs

    def poll_until(self, condition):
        """No run may end meanwhile."""
        while not (value := condition()):
            assert self.supervisor.poll() == []
        return value

    def finish(self):
        outcomes = []
        while self.supervisor.current:
            outcomes += self.supervisor.poll()
        return sorted(outcomes, key=lambda outcome: outcome.run.id)

    def results(self, *runs, limits=PATIENT):
        runs = self.begin(*runs, limits=limits)
        results = {outcome.run.id: outcome.result for outcome in self.finish()}
        return [results[run.id] for run in runs]


@contextmanager
def bench_with(*plugins, programs=(), plugins_from=()):
    wanted = addons.Addons(
        plugins=tuple(map(addons.plugin_file, plugins)),
        programs=tuple(map(addons.program, programs)),
        plugins_from=tuple(map(addons.plugin_folder, plugins_from)),
    )
    bench = Bench(catalogue_with(wanted))
    try:
        yield bench
    finally:
        bench.supervisor.close()
