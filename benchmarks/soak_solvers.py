"""The soak's plug-ins. Each is for a board whose solution is one move right."""

import random
import time

import puzzlemill


@puzzlemill.solver(randomised=True)
def brief(puzzle, run):
    time.sleep(0.0005)
    return ["R"]


@puzzlemill.solver(randomised=True)
def fickle(puzzle, run):
    """Improves twice, to a length that its seed doesn't fix. So a later attempt often finds less."""
    detours = random.SystemRandom().randrange(100)
    for more in (1, 0):
        yield ["U", "D"] * (detours + more) + ["R"]
        time.sleep(3)
