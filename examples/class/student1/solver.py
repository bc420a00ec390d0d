"""Breadth-first search, which finds a shortest solution."""

from collections import deque


def solve(puzzle):
    paths, waiting = {puzzle.start: []}, deque([puzzle.start])
    while waiting:
        state = waiting.popleft()
        if puzzle.is_goal(state):
            return paths[state]
        for move in puzzle.legal_moves(state):
            if (after := puzzle.apply(state, move)) not in paths:
                paths[after] = [*paths[state], move]
                waiting.append(after)
    return None
