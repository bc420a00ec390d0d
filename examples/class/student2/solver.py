"""Depth-first search, whose solutions are long."""


def solve(puzzle):
    seen, stack = {puzzle.start}, [(puzzle.start, [])]
    while stack:
        state, moves = stack.pop()
        if puzzle.is_goal(state):
            return moves
        children = {puzzle.apply(state, move): move for move in puzzle.legal_moves(state)}
        stack += [(child, [*moves, move]) for child, move in children.items() if child not in seen]
        seen.update(children)
    return None
