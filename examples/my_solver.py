"""A solver of your own. Try: puzzlemill solve examples/rushhour --plugin examples/my_solver.py --solver explorer"""

from collections.abc import Iterator

import puzzlemill


@puzzlemill.solver("explorer", randomised=True)
def explorer(puzzle: puzzlemill.Puzzle, run: puzzlemill.Run, tries: int = 3) -> Iterator[list[str]]:
    """Grow a random tree of states until it reaches the goal."""
    for _ in range(tries):
        paths, frontier = {puzzle.start: list[str]()}, [puzzle.start]
        while frontier:
            state = frontier.pop(run.random.randrange(len(frontier)))
            if puzzle.is_goal(state):
                yield paths[state]
                break
            run.expanded += 1
            for move in puzzle.legal_moves(state):
                child = puzzle.apply(state, move)
                if child not in paths:
                    paths[child] = [*paths[state], move]
                    frontier.append(child)
