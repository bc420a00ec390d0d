"""A solution as a stream of changes, seen through a window that follows the action on a large board."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from puzzlemill.core import registry
from puzzlemill.core.puzzle.rules import Puzzle, sketch_cells
from puzzlemill.core.puzzle.scene import Look, Piece, Placement, Places, Point, Scene, Shot, slab
from puzzlemill.core.safe_text import printable
from puzzlemill.core.units import plural

LARGEST_WINDOW = (40, 28)
MOVE_SECONDS = 0.5
"""At speed 1."""

Corner = tuple[int, int]
_COLOURS = ("#f8d477", "#a5dd9b", "#7fd0e0", "#a9b0f7", "#f5a9c5", "#f6b38a", "#c9d1de")


class Frame(NamedTuple):
    changes: dict[Hashable, Placement]
    """The pieces that are not where the last frame had them; in the first frame, those not at home."""
    corner: Corner
    """The window's top left cell."""
    caption: str
    progress: float
    """From 0 at the start to 1 after the last move. A move may have several frames."""
    action: str = ""
    """In a move's first frame, what the move does, as in `cube P left`."""


class Replay:
    """Moves played from `state`, by default the start. It can be gone through any number of times."""

    def __init__(
        self, puzzle: Puzzle, moves: Sequence[str], *, state: Any = None, window: tuple[int, int] = LARGEST_WINDOW
    ) -> None:
        self.puzzle, self.moves = puzzle, moves
        self._start = puzzle.start if state is None else state
        own = registry.family(puzzle.family).scene
        self.scene = own(puzzle) if own else _sketched_scene(puzzle, self._start, moves)
        self.width, self.height = min(self.scene.width, window[0]), min(self.scene.height, window[1])

    def __iter__(self) -> Iterator[Frame]:
        scene, state, total = self.scene, self._start, len(self.moves)
        places = scene.places(state)
        corner = self._following((0, 0), scene.focus) if scene.focus else (0, 0)
        solved = not total and self.puzzle.is_goal(state)
        yield Frame(
            dict(places), corner, "Solved at the start" if solved else f"Start: {plural(total, 'move')} to go", 0
        )
        for number, move in enumerate(self.moves, 1):
            before, state = state, self.puzzle.apply(state, move)
            shots = scene.shots(before, move, state, places) if scene.shots else [Shot(scene.places(state), move)]
            for count, shot in enumerate(shots, 1):
                changes, places = self._changes(places, shot.places), shot.places
                if focus := shot.focus or next((place[:2] for place in changes.values()), None):
                    corner = self._following(corner, focus)
                progress = (number - 1 + count / len(shots)) / total
                ending = ". Solved" if progress == 1 and self.puzzle.is_goal(state) else ""
                action = printable(shot.action)
                caption = f"Move {number:,} of {total:,}: {action}{ending}"
                yield Frame(changes, corner, caption, progress, action if count == 1 else "")

    def homes(self) -> dict[Hashable, Placement]:
        return {key: piece.home for key, piece in self.scene.pieces.items()}

    def floor_in(self, corner: Corner) -> Iterator[tuple[Corner, Look]]:
        left, top = corner
        for y in range(top, top + self.height):
            for x in range(left, left + self.width):
                if look := self.scene.floor.get((x, y)):
                    yield (x, y), look

    def _following(self, corner: Corner, focus: Point) -> Corner:
        return (
            _scrolled(corner[0], focus[0], self.width, self.scene.width),
            _scrolled(corner[1], focus[1], self.height, self.scene.height),
        )

    def _changes(self, before: Places, after: Places) -> dict[Hashable, Placement]:
        gone_home = {key: self.scene.pieces[key].home for key in before if key not in after}
        return gone_home | {key: place for key, place in after.items() if place != before.get(key)}


def _scrolled(first: int, focus: float, shown: int, whole: int) -> int:
    """The window stays until the focus nears its edge, and then centres on it."""
    edge = shown // 6
    if first + edge <= focus < first + shown - edge - 1:
        return first
    return max(0, min(int(focus) - shown // 2, whole - shown))


def _sketched_scene(puzzle: Puzzle, start: Any, moves: Sequence[str]) -> Scene:
    """Pictures for a family that describes none: each word or character of its sketch becomes a labelled square.

    There is a piece for each text that a cell shows during these moves, and it is hidden at other times.
    """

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
