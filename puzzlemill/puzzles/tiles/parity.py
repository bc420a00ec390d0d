"""The parity test, step by step."""

import textwrap

from puzzlemill.puzzles.tiles.rules import Tiles, named_goals


def explain(board: Tiles) -> str:
    """For each tile the count of smaller tiles after it, their sum, X, and whether sum + X is even.

    For an unsolvable board, a paragraph in plain words comes first.
    """
    parity, highest = board.parity(), len(board.tiles)
    usual = board.goal == named_goals(*board.size)["blank-last"]
    ranking = (
        f"The blank counts as the highest tile, {highest}."
        if usual
        else "A tile, or the blank, counts as smaller if it comes earlier in this goal."
    )
    blank = f"{highest} (blank)" if usual else "blank"
    total = sum(parity.smaller_after.values())
    (row, col), (goal_row, goal_col) = (divmod(layout.index(0), board.cols) for layout in (board.tiles, board.goal))
    distance = abs(row - goal_row) + abs(col - goal_col)
    return "\n".join(
        [
            *([] if parity.solvable else [textwrap.fill(_in_plain_words(board), 78), ""]),
            f"Solvability for the goal {board.goal_name}. {ranking}",
            "",
            f"{'Tile i':>11}  Smaller tiles after it",
            *(f"{tile or blank:>11}  {count}" for tile, count in parity.smaller_after.items()),
            "",
            f"sum = {total}",
            f"X = {parity.x}: the blank is an {_parity(distance)} distance ({distance}) from its goal cell",
            f"sum + X = {total + parity.x}, which is {_parity(total + parity.x)}: "
            f"the board is {board.obstacle() or 'solvable'}",
        ]
    )


def _in_plain_words(board: Tiles) -> str:
    astray = [tile for tile, home in zip(board.tiles, board.goal, strict=True) if tile != home]
    if len(astray) == 2 and 0 not in astray:
        case = f"This board is its goal with the tiles {min(astray)} and {max(astray)} swapped."
    else:
        case = "This board can slide to its goal but for two tiles, which always end up swapped."
    return (
        "Sliding can never swap two tiles and leave all the others in place, so only half of all boards can reach a "
        f"goal. {case} Lifting out any two tiles and swapping them would make it solvable."
    )


def _parity(number: int) -> str:
    return "odd" if number % 2 else "even"
