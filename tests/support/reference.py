"""Slow searches on the plain rules, against which the kernels are checked."""

from collections import defaultdict


def shortest(puzzle):
    """The optimal length, or None."""
    level, seen, depth = {puzzle.start}, {puzzle.start}, 0
    while level and not any(map(puzzle.is_goal, level)):
        level = {puzzle.apply(state, move) for state in level for move in puzzle.legal_moves(state)} - seen
        seen |= level
        depth += 1
    return depth if level else None


def distances_to_goal(puzzle, most_states):
    """The distance of each reachable state that has one; None if there are too many states."""
    states, parents = [puzzle.start], defaultdict(list, {puzzle.start: []})
    for state in states:
        for move in puzzle.legal_moves(state):
            child = puzzle.apply(state, move)
            if child not in parents:
                states.append(child)
            parents[child].append(state)
        if len(states) > most_states:
            return None
    queue = list(filter(puzzle.is_goal, states))
    distances = dict.fromkeys(queue, 0)
    for state in queue:
        for parent in parents[state]:
            if parent not in distances:
                distances[parent] = distances[state] + 1
                queue.append(parent)
    return distances
