"""How often two copies of one solver are called different: `python -m benchmarks.verdicts [PART...]`."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import puzzlemill
from benchmarks.harness import main, report
from puzzlemill.analysis.measures import MEASURES
from puzzlemill.client.batch import Batch
from puzzlemill.client.connection import Client
from puzzlemill.client.options import make_request
from puzzlemill.client.queue_runner import QueueRunner
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.reading import Source
from puzzlemill.scheduler.submitting.request import Plan
from tests.support.shuffled import shuffled

TRIALS = range(100)
MOST_ALARMS = 10
"""A test that is wrong one time in twenty stays within this in 99 benchmarks of 100."""
QUEUE = "verdicts"
WANDERER = '''
import random
import puzzlemill

@puzzlemill.solver("{name}", randomised=True)
def wander(puzzle, run, passes=2, dice="{name}"):
    """Grow a random tree of states to the goal. Every pass does the same work again."""
    for _ in range(passes):
        chance = random.Random(f"{{dice}} {{run.seed}} {{puzzle.start}}")
        paths, frontier = {{puzzle.start: []}}, [puzzle.start]
        while not puzzle.is_goal(state := frontier.pop(chance.randrange(len(frontier)))):
            run.expanded += 1
            for move in puzzle.legal_moves(state):
                if (child := puzzle.apply(state, move)) not in paths:
                    paths[child] = [*paths[state], move]
                    frontier.append(child)
    return paths[state]
'''


@contextmanager
def working(plugins: Sequence[str] = ()) -> Iterator[tuple[Client, Catalogue]]:
    """A client whose queue one slot serves, and a catalogue with these wanderers."""
    with TemporaryDirectory() as folder, puzzlemill.connect(Path(folder, "runs.db"), broker="") as mill:
        files = [Path(folder, f"{name}.py") for name in plugins]
        for path in files:
            path.write_text(WANDERER.format(name=path.stem))
        with (runner := QueueRunner(mill, QUEUE, jobs=1, plugins=files)).running():
            yield mill, runner.catalogue


def finished(submit: Callable[..., Batch], *solvers: str, **options: Any) -> list[Batch]:
    """A batch for each trial. Each has its own priority, so they run one after another."""
    batches = [submit(trial, solvers=solvers, queue=QUEUE, priority=-trial, **options) for trial in TRIALS]
    for batch in batches:
        while batch.status().state in ("queued", "running"):
            time.sleep(0.5)
    return batches


def count(mill: Client, way: str, a: str, b: str, *batches: list[Batch], slower: bool = False) -> None:
    """If `b` is `slower`, only a verdict for `a` counts."""
    alarms = {}
    for measure in ("time", "cpu") if slower else MEASURES:
        found = [mill.compare(a, b, batch=list(own), measure=measure) for own in zip(*batches, strict=True)]
        assert all(each.a_samples for each in found)
        alarms[measure] = sum(each.winner in ([a] if slower else [a, b]) for each in found)
    measured = ", ".join(f"{measure} {times}" for measure, times in alarms.items()) + f" of {len(TRIALS)}"
    if slower:
        report(way, measured, "95 or more", min(alarms.values()) >= 95)
    else:
        report(way, measured, "about 5 or fewer", max(alarms.values()) <= MOST_ALARMS)


def built_in() -> None:
    a, b, unseen = (f"astar:weight=1.00000{digit}" for digit in (1, 2, 3))
    boards = [[shuffled(f"{trial} {number}", 3, 3) for number in range(60)] for trial in TRIALS]
    with working() as (mill, _):

        def submit(trial: int, **options: Any) -> Batch:
            return mill.submit(boards[trial], **options)

        count(mill, "astar, one batch", a, b, finished(submit, a, b, rerun=True))
        count(mill, "astar, one batch, listed in reverse", a, b, finished(submit, b, a, rerun=True))
        count(mill, "astar, one side reused", a, unseen, finished(submit, a, unseen))
        count(mill, "astar, two batches", a, b, *(finished(submit, each, rerun=True) for each in (a, b)))


@contextmanager
def wandering(*names: str, boards: int = 20) -> Iterator[tuple[Client, Callable[..., Batch]]]:
    """A client, and what submits a trial. It has the catalogue at hand, since `submit` would load the files again."""
    with working(names) as (mill, catalogue):

        def submit(trial: int, **options: Any) -> Batch:
            puzzles = (shuffled(f"{trial} {number}", 2, 3) for number in range(boards))
            sources = (Source(puzzle=puzzle, path="boards", index=1, name=None, format="") for puzzle in puzzles)
            batch = mill.start(Plan(make_request(seed=trial, **options), catalogue), sources)
            assert batch
            return batch

        yield mill, submit


def plugins() -> None:
    with wandering("ann", "bob") as (mill, submit):
        count(mill, "two plug-ins, one batch", "ann", "bob", finished(submit, "ann", "bob"))
        count(mill, "two plug-ins, one batch, listed in reverse", "ann", "bob", finished(submit, "bob", "ann"))
        count(mill, "two plug-ins, two batches", "ann", "bob", finished(submit, "ann"), finished(submit, "bob"))
        slow = "ann:passes=3"
        count(mill, "1.5 times the work, one batch", "ann", slow, finished(submit, "ann", slow), slower=True)


def twins() -> None:
    """With the same dice, the copies do the very same work, so a test sees the least difference between processes."""
    for names, boards in (("ann", "bob"), 20), (("ann", "bob"), 300), (("ann", "bob", "cy", "di", "ed"), 20):
        with wandering(*names, boards=boards) as (mill, submit):
            a, b, *others = (f"{name}:dice=same" for name in names)
            count(mill, f"{len(names)} twins, {boards} boards", a, b, finished(submit, a, b, *others))


if __name__ == "__main__":
    main({"built-in": built_in, "plugins": plugins, "twins": twins})
