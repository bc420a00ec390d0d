"""Bloxorz in pictures. A button shares a number with the tiles that it acts on, and a loose cube keeps its letter."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from puzzlemill.core.puzzle.scene import Look, Piece, Placement, Places, Scene, Shot
from puzzlemill.puzzles.bloxorz import looks
from puzzlemill.puzzles.bloxorz.looks import CUBES, WHOLE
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

_WAYS = {"U": "up", "D": "down", "L": "left", "R": "right"}
_BUTTONS = {
    LIGHT: "bridge button",
    HEAVY: "bridge button, if upright",
    SPLIT: "split button",
    UPRIGHT_SPLIT: "split button, if upright",
}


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
        | {stage.spot(cell): looks.gap(stage.links.get(cell, ())) for cell in bridges},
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
        return looks.tile(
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
        yield looks.tile(GOAL), "goal: end upright"
        if FRAGILE in puzzle.tiles.values():
            yield looks.tile(FRAGILE), "fragile: never upright"
        yield from ((looks.tile(NORMAL, kind), meaning) for kind, meaning in _BUTTONS.items() if kind in kinds)
        if puzzle.bridges:
            yield looks.tile(NORMAL, None, (1,), bridge=True), "bridge of button 1"
            yield looks.gap((1,)), "that bridge, absent"
        if self._landings:
            yield looks.tile(NORMAL, landing=True), "a split's cube lands here"
        if self._has_cubes:
            yield from ((look, f"loose cube {name}") for name, look in CUBES.items())

    def _switched(self, before: Position, after: Position) -> list[str]:
        changed = before.flipped ^ after.flipped
        present = {bool(self._puzzle.tile_at(after, cell)) for cell in changed}
        if len(present) == 2:
            return ["bridges switch"]
        return ["a bridge appears" if each else "a bridge goes" for each in present]


def _links(puzzle: Bloxorz) -> dict[Cell, looks.Links]:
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
