"""Bloxorz in pictures, seen from above and a little in front, so that the block's height shows.

A button shares a number with the tiles that it acts on, and a loose cube keeps its letter.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from puzzlemill.core.puzzle.scene import (
    ACCENT,
    GROUND,
    Box,
    Caption,
    Circle,
    Look,
    Piece,
    Placement,
    Places,
    Polyline,
    Scene,
    Shape,
    Shot,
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

Links = tuple[int, ...]
"""The numbers that a tile shares with the buttons that act on it or, if it is a button, with its targets."""

_STONE, _WOOD, _BRIDGE, _BLOCK, _INK = "#c3cad6", "#f3b562", "#7cc4f2", "#e0483e", "#27303f"
_LINK_COLOURS = ("#6a35c2", "#0b6e4f", "#a3155f", "#1450b8", "#8a4b00", "#3d4a5f")
_CORNERS = ((0.23, 0.22), (0.77, 0.22), (0.77, 0.72))
_DOUBLE_RING = (Circle(0.5, 0.465, 0.28, _INK, 0.07), Circle(0.5, 0.465, 0.13, _INK, 0.07))
_SYMBOLS: dict[int, tuple[tuple[Shape, ...], str, str]] = {
    LIGHT: ((Circle(0.5, 0.465, 0.22, _INK),), "●", "o"),
    HEAVY: (
        (Polyline(((0.3, 0.265), (0.7, 0.665)), _INK, 0.12), Polyline(((0.7, 0.265), (0.3, 0.665)), _INK, 0.12)),
        "X",
        "x",
    ),
    SPLIT: (_DOUBLE_RING, "◎", "@"),
    UPRIGHT_SPLIT: (_DOUBLE_RING, "◎", "@"),
}
_CRACKS = (
    Polyline(((0.22, 0.16), (0.42, 0.4), (0.36, 0.56), (0.56, 0.78)), "#b9772a", 0.04),
    Polyline(((0.42, 0.4), (0.64, 0.36), (0.8, 0.48)), "#b9772a", 0.04),
)
_HOLE = (Box(0.2, 0.17, 0.6, 0.59, GROUND, 0.06),)
_LANDING = (Circle(0.5, 0.465, 0.28, "#77839a", 0.05),)
_WAYS = {"U": "up", "D": "down", "L": "left", "R": "right"}
_BUTTONS = {
    LIGHT: "bridge button",
    HEAVY: "bridge button, if upright",
    SPLIT: "split button",
    UPRIGHT_SPLIT: "split button, if upright",
}


@cache
def _tile_look(
    kind: int, button: int | None = None, links: Links = (), *, bridge: bool = False, landing: bool = False
) -> Look:
    """A `landing` is where a split button puts a cube."""
    looks: dict[int, tuple[str, tuple[Shape, ...], str, str]] = {
        FRAGILE: (_WOOD, _CRACKS, "~~", "="),
        NORMAL: (_BRIDGE if bridge else _STONE, (), "○" * landing, "+" if landing else "#"),
        GOAL: (ACCENT, _HOLE, "[]", "G"),
    }
    colour, marks, sign, plain = looks[kind]
    if button and kind != GOAL:
        marks, sign, plain = _SYMBOLS[button]
    elif landing:
        marks += _LANDING
    return _linked((*slab(colour, gap=0.04, radius=0.07), *marks), colour, plain, sign, _INK, links)


@cache
def _gap_look(links: Links = ()) -> Look:
    """Where a bridge is absent."""
    shapes = (Box(0.08, 0.08, 0.84, 0.84, "#35536e"), Box(0.13, 0.13, 0.74, 0.74, GROUND, 0.05))
    return _linked(shapes, "#202c3d", ".", "··", _BRIDGE, links)


def _linked(shapes: tuple[Shape, ...], colour: str, plain: str, sign: str, ink: str, links: Links) -> Look:
    """With a numbered badge in a corner for each link. The last is `+` if there are more."""
    texts = list(map(str, links)) if len(links) <= len(_CORNERS) else [*map(str, links[: len(_CORNERS) - 1]), "+"]
    for number, text, (x, y) in zip(links, texts, _CORNERS, strict=False):
        badge = Circle(x, y, 0.22, _LINK_COLOURS[(number - 1) % len(_LINK_COLOURS)])
        shapes += (badge, Caption(x, y, text, "#ffffff", min(0.36, 0.56 / len(text))))
    tag = ",".join(texts)
    return Look(shapes=shapes, colour=colour, plain=plain + tag, sign=sign[:1] + tag if tag else sign, ink=ink)


def _form(width: int, height: int, *, rise: float, colour: str = _BLOCK, label: str = "", sign: str = "") -> Look:
    """A bright top that stands `rise` above its dark front."""
    across, down = width - 0.2, height - 0.26
    front = Box(0.1, 0.12 - rise, across, down + rise, mix(colour, "#000000", 0.38))
    top = Box(0.1, 0.12 - rise, across, down - (0.14 if sign else 0), mix(colour, "#ffffff", 0.2 if sign else 0))
    return Look(
        shapes=(front, top),
        colour=colour,
        plain=label or "B",
        sign=sign,
        label=label,
        ink="#ffffff",
        label_size=0.46,
        width=width,
        height=height,
    )


WHOLE = {"across": _form(2, 1, rise=0.14), "along": _form(1, 2, rise=0.14), "upright": _form(1, 1, rise=0.4, sign="▲")}
CUBES = {"P": _form(1, 1, rise=0.1, label="P"), "Q": _form(1, 1, rise=0.1, colour="#c23bb0", label="Q")}
"""Letters, since a move such as `1D` numbers the cubes by where they are, so that they can trade numbers."""


def scene(puzzle: Bloxorz) -> Scene:
    stage, (rows, cols) = _Stage(puzzle), puzzle.extent
    bridges = sorted(puzzle.bridges)
    pieces: dict[Hashable, Piece] = {
        cell: Piece(stage.tile(cell), Placement(*stage.spot(cell), cell in puzzle.tiles), glides=False)
        for cell in bridges
    }
    pieces.update({name: Piece(look, Placement(0, 0, False)) for name, look in (CUBES | WHOLE).items()})
    return Scene(
        title=f"Bloxorz, {len(rows)} by {len(cols)}",
        width=len(cols),
        height=len(rows),
        floor={stage.spot(cell): stage.tile(cell) for cell in puzzle.tiles}
        | {stage.spot(cell): _gap_look(stage.links.get(cell, ())) for cell in bridges},
        pieces=pieces,
        places=lambda state: stage.places(state, state[:2]),
        shots=stage.shots,
        focus=stage.spot(puzzle.start.first),
        key=list(stage.key()),
    )


class _Stage:
    def __init__(self, puzzle: Bloxorz) -> None:
        self._puzzle, self.links = puzzle, _links(puzzle)
        splits = (button for button in puzzle.buttons.values() if button.kind in (SPLIT, UPRIGHT_SPLIT))
        self._landings = {target.cell for button in splits for target in button.targets}
        self._has_cubes = bool(self._landings) or not puzzle.start.whole

    def spot(self, cell: Cell) -> tuple[int, int]:
        rows, cols = self._puzzle.extent
        return cell[1] - cols.start, cell[0] - rows.start

    def tile(self, cell: Cell) -> Look:
        puzzle, button = self._puzzle, self._puzzle.buttons.get(cell)
        return _tile_look(
            puzzle.tiles.get(cell, NORMAL),
            button.kind if button else None,
            self.links.get(cell, ()),
            bridge=cell in puzzle.bridges,
            landing=cell in self._landings,
        )

    def places(self, state: Position, cubes: tuple[Cell, Cell]) -> dict[Hashable, Placement]:
        """`cubes` are the cells of P and Q.

        Hidden forms travel with the block, so that one turns into the next as it rolls, and cubes fly out of it.
        """
        (left, top), (right, bottom) = self.spot(state.first), self.spot(state.second)
        x, y, whole = (left + right) / 2, (top + bottom) / 2, state.whole
        places: dict[Hashable, Placement] = {
            "upright": Placement(x, y, state.upright),
            "across": Placement(x - 0.5, y, whole and left != right),
            "along": Placement(x, y - 0.5, whole and top != bottom),
        }
        if self._has_cubes:
            places |= {name: Placement(*self.spot(cell), not whole) for name, cell in zip(CUBES, cubes, strict=True)}
        return places | {
            cell: Placement(*self.spot(cell), cell not in self._puzzle.tiles) for cell in sorted(state.flipped)
        }

    def shots(self, before: Position, move: str, after: Position, shown: Places) -> list[Shot]:
        """Where the move lands and, if that splits the block, where the cubes go."""
        landed, *split = self._puzzle.phases(before, move)
        cubes, arrived, events = landed[:2], landed.first, [f"roll {_WAYS[move[-1]]}"]
        if not before.whole:
            left, resting = before[:2] if move[0] == "1" else before[1::-1]
            arrived = landed.second if landed.first == resting else landed.first
            name, cubes = ("P", (arrived, resting)) if shown["P"][:2] == self.spot(left) else ("Q", (resting, arrived))
            events = [f"cube {name} {_WAYS[move[-1]]}", *(["they join"] if landed.whole else [])]
        if split:
            events[0] += " onto a split button"
        events += self._switched(before, landed)
        shots = [Shot(self.places(landed, cubes), ", ".join(events), self.spot(arrived))]
        if split:
            places = self.places(after, after[:2])
            if not after.whole:  # The block fades where it landed.
                places.update((form, shots[0].places[form]._replace(shown=False)) for form in WHOLE)
            action = "the block splits and joins again" if after.whole else "the block splits"
            shots.append(Shot(places, action, self.spot(after.first)))
        return shots

    def key(self) -> Iterator[tuple[Look, str]]:
        """Of what this stage has."""
        puzzle = self._puzzle
        kinds = {button.kind for button in puzzle.buttons.values()}
        yield _tile_look(GOAL), "goal: end upright"
        if FRAGILE in puzzle.tiles.values():
            yield _tile_look(FRAGILE), "fragile: never upright"
        yield from ((_tile_look(NORMAL, kind), meaning) for kind, meaning in _BUTTONS.items() if kind in kinds)
        if puzzle.bridges:
            yield _tile_look(NORMAL, None, (1,), bridge=True), "bridge of button 1"
            yield _gap_look((1,)), "that bridge, absent"
        if self._landings:
            yield _tile_look(NORMAL, landing=True), "a split's cube lands here"
        if self._has_cubes:
            yield from ((look, f"loose cube {name}") for name, look in CUBES.items())

    def _switched(self, before: Position, after: Position) -> list[str]:
        changed = before.flipped ^ after.flipped
        present = {bool(self._puzzle.tile_at(after, cell)) for cell in changed}
        if len(present) == 2:
            return ["bridges switch"]
        return ["a bridge appears" if each else "a bridge goes" for each in present]


def _links(puzzle: Bloxorz) -> dict[Cell, Links]:
    """Buttons that act on the same tiles share a number. Those of bridges come first, and a button's own is first."""
    numbers: dict[tuple[bool, frozenset[Cell]], int] = {}
    links = defaultdict[Cell, list[int]](list)
    for cell, (kind, targets) in sorted(puzzle.buttons.items(), key=lambda item: item[1].kind >= SPLIT):
        if targets:
            acted_on = frozenset(target.cell for target in targets)
            links[cell] = [numbers.setdefault((kind >= SPLIT, acted_on), len(numbers) + 1)]
    for (_, acted_on), number in numbers.items():
        for cell in acted_on:
            links[cell].append(number)
    return {cell: tuple(dict.fromkeys(own)) for cell, own in links.items()}
