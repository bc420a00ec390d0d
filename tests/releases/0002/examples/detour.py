"""A solver that takes its time over each shorter solution, so that its runs have improvements."""

import time

import puzzlemill


@puzzlemill.solver("detour", families="tiles", randomised=True)
def detour(puzzle, run, loops=1):
    for extra in (2, 1, 0):
        run.expanded += 1
        yield ["U", "D"] * (loops + extra) + ["R", "R"]
        time.sleep(0.6)
