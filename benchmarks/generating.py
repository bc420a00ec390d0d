"""How hard the generated puzzles get."""

import statistics
import time

from benchmarks.harness import main, report
from puzzlemill import solve
from puzzlemill.client.puzzle_sets import make_set


def hardest() -> None:
    """Five minutes. The budget is on the wall clock, so each line gives the CPU time that the search really had."""
    make_set("rushhour", min_moves=10)  # The kernels get compiled.
    lengths = []
    for seed in range(1, 6):
        began = time.process_time()
        made = make_set("rushhour", hardest=True, budget="60s", jobs=1, seed=seed)
        seconds, (board,) = time.process_time() - began, made.puzzles
        lengths.append(solve(board, "bfs").length)
        assert made.lengths == lengths[-1:]
        assert not board.walls
        report(f"Hardest 6x6 Rush Hour in 60 s, seed {seed}", f"{lengths[-1]} moves, in {seconds:.0f} s of CPU")
    median = statistics.median(lengths)
    report("The median", f"{median} moves", "at least 41", median >= 41)


if __name__ == "__main__":
    main({"hardest": hardest})
