"""Sliding tiles in pictures. A tile's colour tells the row in which it belongs."""

from collections.abc import Hashable
from itertools import product

from puzzlemill.core.puzzle.scene import Box, Look, Piece, Placement, Places, Scene, Shot, mix, slab
from puzzlemill.puzzles.tiles.rules import Layout, Tiles

_SHADES = ("#f8d477", "#a5dd9b", "#7fd0e0", "#a9b0f7")
TILE_GOES = {"U": "down", "D": "up", "L": "right", "R": "left"}
"""A move names the blank's direction."""
_TRAY = Look(shapes=(Box(0.07, 0.07, 0.86, 0.86, "#232b3a", 0.1),), colour="#232b3a", plain=".")


def scene(puzzle: Tiles) -> Scene:
    cells = [Placement(x, y) for y, x in product(range(puzzle.rows), range(puzzle.cols))]

    def places(state: Layout) -> dict[Hashable, Placement]:
        return {tile: place for tile, place in zip(state, cells, strict=True) if tile}

    def shots(before: Layout, move: str, after: Layout, _: Places) -> list[Shot]:
        return [Shot(places(after), f"{after[before.index(0)]} {TILE_GOES[move]}")]

    homes = places(puzzle.start)
    return Scene(
        title=f"Sliding tiles, {puzzle.rows} by {puzzle.cols}",
        width=puzzle.cols,
        height=puzzle.rows,
        floor=dict.fromkeys(product(range(puzzle.cols), range(puzzle.rows)), _TRAY),
        pieces={
            tile: Piece(_tile(tile, place.y / (puzzle.rows - 1)), homes[tile])
            for tile, place in zip(puzzle.goal, cells, strict=True)
            if tile
        },
        places=places,
        shots=shots,
    )


def _tile(number: int, depth: float) -> Look:
    """`depth` goes from 0 for the goal's top row to 1 for its bottom row."""
    along = depth * (len(_SHADES) - 1)
    shade = min(int(along), len(_SHADES) - 2)
    colour = mix(_SHADES[shade], _SHADES[shade + 1], along - shade)
    return Look(shapes=slab(colour, gap=0.04), colour=colour, plain=str(number), label=str(number), label_size=0.42)
