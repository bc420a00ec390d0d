"""Bloxorz in pictures, from above and a little in front, so that the block's height shows."""

from collections.abc import Hashable
from functools import cache

from puzzlemill.core.scene import (
    ACCENT,
    GROUND,
    Box,
    Circle,
    Line,
    Look,
    Piece,
    Place,
    Point,
    Scene,
    Shape,
    mix,
    slab,
)
from puzzlemill.puzzles.bloxorz.rules import (
    FRAGILE,
    GOAL,
    HEAVY,
    LIGHT,
    NORMAL,
    SPLIT,
    UPRIGHT_SPLIT,
    Bloxorz,
    Cell,
    Position,
)

_STONE, _WOOD, _BRIDGE, _BLOCK, _INK = "#c3cad6", "#f3b562", "#7cc4f2", "#e0483e", "#27303f"
_DOUBLE_RING = (Circle(0.5, 0.465, 0.28, _INK, 0.07), Circle(0.5, 0.465, 0.13, _INK, 0.07))
_SYMBOLS: dict[int, tuple[tuple[Shape, ...], str, str]] = {
    LIGHT: ((Circle(0.5, 0.465, 0.22, _INK),), "●", "o"),
    HEAVY: ((Line(((0.3, 0.265), (0.7, 0.665)), _INK, 0.12), Line(((0.7, 0.265), (0.3, 0.665)), _INK, 0.12)), "X", "x"),
    SPLIT: (_DOUBLE_RING, "◎", "@"),
    UPRIGHT_SPLIT: (_DOUBLE_RING, "◎", "@"),
}
_CRACKS = (
    Line(((0.22, 0.16), (0.42, 0.4), (0.36, 0.56), (0.56, 0.78)), "#b9772a", 0.04),
    Line(((0.42, 0.4), (0.64, 0.36), (0.8, 0.48)), "#b9772a", 0.04),
)
_HOLE = (Box(0.2, 0.17, 0.6, 0.59, GROUND, 0.06),)
_GAP = Look(
    shapes=(Box(0.08, 0.08, 0.84, 0.84, "#35536e"), Box(0.13, 0.13, 0.74, 0.74, GROUND, 0.05)),
    colour="#202c3d",
    plain=".",
    sign="··",
    ink=_BRIDGE,
)


def scene(puzzle: Bloxorz) -> Scene:
    rows, cols = puzzle.extent

    def spot(cell: Cell) -> tuple[int, int]:
        return cell[1] - cols.start, cell[0] - rows.start

    def tile(cell: Cell) -> Look:
        button = puzzle.buttons.get(cell)
        return _tile(puzzle.tiles.get(cell, NORMAL), button.kind if button else None, cell in puzzle.bridges)

    def block(state: Position) -> dict[Hashable, Place]:
        """Each form of the whole block keeps to its middle, so that one turns into the next as it rolls."""
        (left, top), (right, bottom) = spot(state.first), spot(state.second)
        x, y, whole = (left + right) / 2, (top + bottom) / 2, state.whole
        places: dict[Hashable, Place] = {
            "upright": Place(x, y, state.upright),
            "across": Place(x - 0.5, y, whole and left != right),
            "along": Place(x, y - 0.5, whole and top != bottom),
        }
        return places if whole else {"1": Place(left, top), "2": Place(right, bottom), **places}

    def places(state: Position) -> dict[Hashable, Place]:
        return block(state) | {cell: Place(*spot(cell), cell not in puzzle.tiles) for cell in sorted(state.flipped)}

    def focus(before: Position, after: Position) -> Point:
        return spot(after.second if after.first in (before.first, before.second) else after.first)

    pieces: dict[Hashable, Piece] = {
        cell: Piece(tile(cell), Place(*spot(cell), cell in puzzle.tiles), glides=False)
        for cell in sorted(puzzle.bridges)
    }
    pieces.update({name: Piece(look, Place(0, 0, False), glides=not look.label) for name, look in _FORMS.items()})
    return Scene(
        title=f"Bloxorz, {len(rows)} by {len(cols)}",
        width=len(cols),
        height=len(rows),
        floor={spot(cell): tile(cell) for cell in puzzle.tiles}
        | dict.fromkeys(map(spot, sorted(puzzle.bridges)), _GAP),
        pieces=pieces,
        places=places,
        focus=focus,
    )


@cache
def _tile(kind: int, button: int | None, bridge: bool) -> Look:
    looks: dict[int, tuple[str, tuple[Shape, ...], str, str]] = {
        FRAGILE: (_WOOD, _CRACKS, "~~", "="),
        NORMAL: (_BRIDGE if bridge else _STONE, (), "", "#"),
        GOAL: (ACCENT, _HOLE, "[]", "G"),
    }
    colour, marks, sign, plain = looks[kind]
    if button and kind != GOAL:
        marks, sign, plain = _SYMBOLS[button]
    return Look(shapes=(*slab(colour, gap=0.04, radius=0.07), *marks), colour=colour, plain=plain, sign=sign, ink=_INK)


def _form(width: int, height: int, *, rise: float, label: str = "", sign: str = "") -> Look:
    """A bright top that stands `rise` above its dark front."""
    across, down = width - 0.2, height - 0.26
    front = Box(0.1, 0.12 - rise, across, down + rise, mix(_BLOCK, "#000000", 0.38))
    top = Box(0.1, 0.12 - rise, across, down - (0.14 if sign else 0), mix(_BLOCK, "#ffffff", 0.2 if sign else 0))
    return Look(
        shapes=(front, top),
        colour=_BLOCK,
        plain=label or "B",
        sign=sign,
        label=label,
        ink="#ffffff",
        label_size=0.46,
        width=width,
        height=height,
    )


_FORMS = {
    "across": _form(2, 1, rise=0.14),
    "along": _form(1, 2, rise=0.14),
    "1": _form(1, 1, rise=0.1, label="1"),
    "2": _form(1, 1, rise=0.1, label="2"),
    "upright": _form(1, 1, rise=0.4, sign="▲"),
}
