"""What the entrants' sandbox costs: `python -m benchmarks.sandbox`."""

import resource
import time

from benchmarks.harness import local, main, report
from puzzlemill.puzzles.tiles.rules import Tiles

ENTRANTS, BOARDS = 200, 20
SOLVER = """
from collections import deque

def solve(puzzle):
    queue, seen = deque([(puzzle.start, [])]), {puzzle.start}
    while queue:
        state, moves = queue.popleft()
        if puzzle.is_goal(state):
            return moves
        for move in puzzle.legal_moves(state):
            if (after := puzzle.apply(state, move)) not in seen:
                seen.add(after)
                queue.append((after, [*moves, move]))
"""


def easy_boards() -> str:
    """The 8-puzzles that are nearest to the goal. They cost so little to solve that the sandbox's share is largest."""
    puzzle = Tiles.build(3, 3, [*range(1, 9), 0])
    states = [puzzle.start]
    for state in states:
        if len(states) > BOARDS:
            break
        states += [after for move in puzzle.legal_moves(state) if (after := puzzle.apply(state, move)) not in states]
    return "".join(" ".join(map(str, state)) + "\n" for state in states[1 : BOARDS + 1])


def mark_class(*options: str) -> tuple[float, float]:
    """The wall and CPU seconds of one whole `submit`, with all its processes."""
    with local() as mill:
        for number in range(ENTRANTS):
            mill.write(f"class/student{number}/solver.py", f"# {number}{SOLVER}")
        boards = mill.write("boards.txt", easy_boards())
        began, cpu_began = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        runs = mill.records("submit", boards, "--plugins-from", "class", *options)
        assert [run["status"] for run in runs] == ["solved"] * ENTRANTS * BOARDS
        return time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_began


def sandbox() -> None:
    for clock, confined, trusted in zip(("wall", "CPU"), mark_class(), mark_class("--trust-entrants"), strict=True):
        ratio = confined / trusted
        measured = f"{confined:.1f} s in the sandbox, {trusted:.1f} s without: {ratio:.2f} times"
        report(f"{ENTRANTS} entrants on {BOARDS} boards, {clock}", measured, "at most 1.3", ratio <= 1.3)


if __name__ == "__main__":
    main({"sandbox": sandbox})
