"""The path form: the two cubes' cells at the start, after each move, and once more after a split."""

from collections.abc import Sequence
from operator import index
from typing import Any

from puzzlemill.errors import IllegalMoveError, WrongSolutionError
from puzzlemill.notation import Notation
from puzzlemill.puzzles.bloxorz.rules import MOVES, Bloxorz, Cell, Position, arrival

Entry = tuple[Cell, Cell]


def _from_values(stage: Bloxorz, values: Sequence[Any]) -> list[str] | None:
    try:
        cells = [sorted((index(row), index(col)) for row, col in pair) for pair in values]
        entries = [(first, second) for first, second in cells]
    except (TypeError, ValueError):
        return None
    return _moves_along(stage, entries)


def _moves_along(stage: Bloxorz, entries: list[Entry]) -> list[str]:
    state, moves, place = stage.start, list[str](), 1
    if entries[:1] != [stage.cubes]:
        raise WrongSolutionError(f"the path must begin at the start, {list(stage.cubes)}")
    while place < len(entries):
        step = f"move {len(moves) + 1} (to {list(entries[place])}) is illegal"
        move = _move_to(state, entries[place])
        if move is None:
            raise WrongSolutionError(f"{step}: no move leads there from {list(state[:2])}", moves)
        try:
            phases = stage.phases(state, move)
        except IllegalMoveError as error:
            raise WrongSolutionError(f"{step}: {error}", moves) from None
        state = phases[-1]
        if len(phases) > 1 and entries[place + 1 : place + 2] != [state[:2]]:
            raise WrongSolutionError(f"{step}: it splits the block, so the next entry must be {list(state[:2])}", moves)
        moves.append(move)
        place += len(phases)
    return moves


def _move_to(state: Position, entry: Entry) -> str | None:
    return next(
        (move for move in (MOVES[:4] if state.whole else MOVES[4:]) if arrival(state, move)[0][:2] == entry), None
    )


NOTATIONS = (Notation(name="path", from_values=_from_values),)
