"""Pictures for a family that describes none: each word or character of its text sketch becomes a labelled square."""

from collections.abc import Hashable, Sequence
from itertools import accumulate
from typing import Any

from puzzlemill.core.puzzle.rules import Puzzle, sketch_cells
from puzzlemill.core.puzzle.scene import Look, Piece, Placement, Scene, slab

_COLOURS = ("#f8d477", "#a5dd9b", "#7fd0e0", "#a9b0f7", "#f5a9c5", "#f6b38a", "#c9d1de")


def sketched_scene(puzzle: Puzzle, start: Any, moves: Sequence[str]) -> Scene:
    """There is a piece for each text that a cell shows during these moves, and it is hidden at other times."""

    def squares(state: Any) -> list[tuple[int, int, str]]:
        rows = sketch_cells(puzzle.sketch(state))
        return [(x, y, text) for y, row in enumerate(rows) for x, text in enumerate(row)]

    def places(state: Any) -> dict[Hashable, Placement]:
        return {(x, y, text): Placement(x, y) for x, y, text in squares(state)}

    seen = sorted({square for state in accumulate(moves, puzzle.apply, initial=start) for square in squares(state)})
    looks = {text: _look(text, number) for number, text in enumerate(sorted({text for _, _, text in seen}))}
    return Scene(
        title=puzzle.family,
        width=max(x for x, _, _ in seen) + 1,
        height=max(y for _, y, _ in seen) + 1,
        floor={},
        pieces={(x, y, text): Piece(looks[text], Placement(x, y, shown=False), glides=False) for x, y, text in seen},
        places=places,
    )


def _look(text: str, number: int) -> Look:
    colour = _COLOURS[number % len(_COLOURS)]
    return Look(shapes=slab(colour), colour=colour, plain=text, label=text)
