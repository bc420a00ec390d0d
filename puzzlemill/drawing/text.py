"""A solution as characters: coloured for a terminal, or plain."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from puzzlemill.core.puzzle.scene import GROUND, Look, Scene
from puzzlemill.core.safe_text import printable
from puzzlemill.drawing.frames import Replay

_CELL_SIZES = ((7, 3), (5, 2), (4, 1))
"""Columns and lines of one cell, with the gap to its left."""


class _Character(NamedTuple):
    text: str
    ink: str
    paper: str


def window_for(columns: int, lines: int, plain: Scene | None = None) -> tuple[int, int]:
    """The most cells that fit in so much of a terminal. A `plain` scene's may be wider than coloured ones."""
    across, down = _CELL_SIZES[-1]
    across = max(across, _plain_width(plain) + 1) if plain else across
    return max(1, (columns - 1) // across), max(1, lines // down)


def coloured_frames(replay: Replay, columns: int, lines: int) -> Iterator[tuple[list[list[Segment]], str]]:
    """Each frame's lines, as large as fits, and its caption."""
    fitting = (size for size in _CELL_SIZES if replay.width * size[0] < columns and replay.height * size[1] <= lines)
    across, down = next(fitting, _CELL_SIZES[-1])
    for in_view, caption in _views(replay):
        grid = [[_Character(" ", GROUND, GROUND)] * (replay.width * across + 1) for _ in range(replay.height * down)]
        for x, y, look in in_view:
            _paint(grid, look, x * across + 1, y * down, look.width * across - 1, look.height * down)
        yield [*map(_segments, grid), [Segment("▀" * len(grid[0]), Style(color=GROUND))]], caption


def plain_frames(replay: Replay) -> Iterator[tuple[list[str], str]]:
    """Each frame's lines, and its caption."""
    widest = _plain_width(replay.scene)
    for in_view, caption in _views(replay):
        grid = [[" " * widest] * replay.width for _ in range(replay.height)]
        for left, top, look in in_view:
            text = printable(look.plain)
            for y in range(max(top, 0), min(top + look.height, replay.height)):
                for x in range(max(left, 0), min(left + look.width, replay.width)):
                    grid[y][x] = " " * (widest - cell_len(text)) + text
        yield [" ".join(line).rstrip() for line in grid], caption


def key_lines(replay: Replay, columns: int, *, coloured: bool) -> list[list[Segment]]:
    """The scene's key, with as many entries on a line as fit."""
    lines: list[list[Segment]] = []
    for look, meaning in replay.scene.key:
        style = Style.parse(f"bold {look.ink} on {look.colour}")
        symbol = Segment(f"{look.label or look.sign:^3}", style) if coloured else Segment(look.plain)
        entry = [symbol, Segment(f" {meaning}")]
        if lines and Segment.get_line_length([*lines[-1], *entry]) + 3 <= columns:
            lines[-1] += [Segment("   "), *entry]
        else:
            lines.append(entry)
    return lines


def _plain_width(scene: Scene) -> int:
    looks = {*scene.floor.values(), *(piece.look for piece in scene.pieces.values())}
    return max(cell_len(printable(look.plain)) for look in looks)


def _views(replay: Replay) -> Iterator[tuple[list[tuple[int, int, Look]], str]]:
    """What each frame shows, back to front and with cells counted from the window's corner, and its caption."""
    places = replay.homes()
    for frame in replay:
        places.update(frame.changes)
        left, top = frame.corner
        in_view = [(x - left, y - top, look) for (x, y), look in replay.floor_in(frame.corner)]
        for place, (look, _, _) in zip(places.values(), replay.scene.pieces.values(), strict=True):
            x, y = round(place.x) - left, round(place.y) - top
            if place.shown and -look.width < x < replay.width and -look.height < y < replay.height:
                in_view.append((x, y, look))
        yield in_view, frame.caption


def _paint(grid: list[list[_Character]], look: Look, left: int, top: int, width: int, height: int) -> None:
    """A block of colour. Its first line is a little low, which parts it from the block above."""
    letters = _fitted(printable(look.label or look.sign), width)
    for line in range(height):
        if letters and line == height // 2:
            before = (width - len(letters)) // 2
            texts = [" "] * before + letters + [" "] * (width - before - len(letters))
            characters = [_Character(text, look.ink, look.colour) for text in texts]
        elif line == 0:
            characters = [_Character("▆" if height > 1 else "▇", look.colour, GROUND)] * width
        else:
            characters = [_Character(" ", look.ink, look.colour)] * width
        if 0 <= top + line < len(grid):
            row = grid[top + line]
            for column in range(max(left, 0), min(left + width, len(row))):
                row[column] = characters[column - left]


def _fitted(text: str, width: int) -> list[str]:
    """One string for each column; the second column of a wide letter is empty."""
    columns: list[str] = []
    for letter in text:
        if len(columns) + cell_len(letter) > width:
            break
        columns += [letter, ""][: cell_len(letter)]
    return columns


def _segments(line: list[_Character]) -> list[Segment]:
    return list(Segment.simplify(Segment(text, Style.parse(f"bold {ink} on {paper}")) for text, ink, paper in line))
