"""Rush Hour in pictures: coloured cars, walls and the exit. Only the red car is red."""

from collections.abc import Hashable
from itertools import product

from puzzlemill.core.puzzle.scene import ACCENT, Box, Look, Piece, Placement, Places, Polyline, Scene, Shot, mix, slab
from puzzlemill.puzzles.rushhour.rules import Car, RushHour, parse_move

_RED = "#e5383b"
_PAINTS = (
    *("#5aa9f0", "#f6c653", "#6fcf8f", "#b294f0", "#4fd0cb", "#f5a562", "#c3d96b"),
    *("#8c9cf5", "#e9a8dc", "#a8d8f0", "#d2b48c", "#d9dee7", "#3fb59b"),
)
_ASPHALT = "#2a3344"
_BAY = Look(shapes=(Box(0.03, 0.03, 0.94, 0.94, _ASPHALT),), colour=_ASPHALT, plain=".")
_MORTAR = (
    *(((0.1, y), (0.9, y)) for y in (0.33, 0.61)),
    *(((x, top), (x, top + 0.24)) for x, top in ((0.5, 0.09), (0.3, 0.35), (0.7, 0.35), (0.5, 0.61))),
)
_WALL = Look(
    shapes=(*slab("#697386", radius=0.05), *(Polyline(joint, "#454e60", 0.04) for joint in _MORTAR)),
    colour="#697386",
    plain="#",
    sign="###",
    ink="#454e60",
)
_EXITS = {"right": (1, 0, ">"), "left": (-1, 0, "<"), "down": (0, 1, "v"), "up": (0, -1, "^")}


def scene(puzzle: RushHour) -> Scene:
    across, down, arrow = _EXITS[puzzle.exit]
    left, top = int(across < 0), int(down < 0)
    floor = {(left + x, top + y): _BAY for x, y in product(range(puzzle.cols), range(puzzle.rows))}
    floor.update({(left + col, top + row): _WALL for row, col in puzzle.walls})
    row, col = puzzle.exit_cell
    floor[left + col + across, top + row + down] = _exit(across, down, arrow)

    def places(state: bytes) -> dict[Hashable, Placement]:
        return {name: Placement(left + car.col, top + car.row) for name, car in puzzle.cars_in(state).items()}

    def shots(before: bytes, move: str, after: bytes, _: Places) -> list[Shot]:
        name, distance = parse_move(move)
        ways = ("left", "right") if puzzle.cars[puzzle.names.index(name)].horizontal else ("up", "down")
        return [Shot(places(after), f"{name} {ways[distance > 0]} {abs(distance)}")]

    side = {"up": "top", "down": "bottom"}.get(puzzle.exit, puzzle.exit)
    homes = places(puzzle.start)
    return Scene(
        title=f"Rush Hour, {puzzle.rows} by {puzzle.cols}, with the exit at the {side}",
        width=puzzle.cols + abs(across),
        height=puzzle.rows + abs(down),
        floor=floor,
        pieces={
            name: Piece(_car(name, car, _PAINTS[(number - 1) % len(_PAINTS)] if number else _RED), homes[name])
            for number, (name, car) in enumerate(zip(puzzle.names, puzzle.cars, strict=True))
        },
        places=places,
        shots=shots,
    )


def _car(name: str, car: Car, paint: str) -> Look:
    width, height = (car.length, 1) if car.horizontal else (1, car.length)
    glass = mix(paint, "#10151f", 0.45)
    windows = (
        Box(along, 0.22, 0.17, 0.49, glass, 0.06)
        if car.horizontal
        else Box(0.23, along - 0.035, 0.54, 0.17, glass, 0.06)
        for along in (0.3, car.length - 0.47)
    )
    return Look(
        shapes=(*slab(paint, width, height, gap=0.08, radius=0.22), *windows),
        colour=paint,
        plain=name,
        label=name,
        ink="#ffffff" if paint == _RED else "#171d29",
        width=width,
        height=height,
    )


def _exit(across: int, down: int, arrow: str) -> Look:
    def chevron(tip: float) -> Polyline:
        corners = ((tip - 0.18, -0.2), (tip, 0), (tip - 0.18, 0.2))
        points = (
            (0.5 + ahead * across + aside * down, 0.5 + ahead * down + aside * across) for ahead, aside in corners
        )
        return Polyline(tuple(points), ACCENT, 0.08)

    road = mix(_ASPHALT, ACCENT, 0.14)
    shapes = (Box(0.03, 0.03, 0.94, 0.94, road), chevron(-0.04), chevron(0.22))
    return Look(shapes=shapes, colour=road, plain=arrow, sign=arrow * 2, ink=ACCENT)
