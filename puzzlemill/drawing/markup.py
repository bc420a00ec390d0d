"""Looks as SVG elements. They use no ids and no styles, so any number of pictures can share a page."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from html import escape
from itertools import pairwise

from puzzlemill.core.puzzle.scene import GROUND, MARGIN, Box, Caption, Circle, Look, Placement, Polyline, Shape
from puzzlemill.core.safe_text import printable
from puzzlemill.drawing.frames import Corner, Replay

CELL = 100
"""In SVG units."""
LETTERING = (
    'font-family="system-ui,Helvetica,Arial,sans-serif" font-weight="600" text-anchor="middle" '
    'stroke-linecap="round" stroke-linejoin="round"'
)
"""Attributes that an element around any look needs."""


def units(length: float) -> int:
    return round(length * CELL)


def opening(replay: Replay, footer: int = 0) -> str:
    """Opens two `<svg>`: the root, with `footer` units free below the board, and the window that clips it."""
    width, height, margin = units(replay.width + 2 * MARGIN), units(replay.height + 2 * MARGIN), units(MARGIN)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height + footer}" role="img" '
        f'aria-label="{escape(replay.scene.title)}" {LETTERING}>'
        f'<rect width="{width}" height="{height + footer}" rx="{margin}" fill="{GROUND}"/>'
        f'<svg width="{width}" height="{height}" viewBox="-{margin} -{margin} {width} {height}">'
    )


def placed(place: Placement) -> str:
    """The attributes of a group."""
    return f'transform="translate({units(place.x)} {units(place.y)})"' + ("" if place.shown else ' opacity="0"')


def scrolled_to(corner: Corner) -> Placement:
    """Where the whole board goes for the window to have this corner."""
    return Placement(-corner[0], -corner[1])


def floor(replay: Replay, corners: Iterable[Corner]) -> Iterator[str]:
    """As much of the floor as these windows show."""
    cells: dict[Look, dict[Corner, None]] = defaultdict(dict)
    for corner in corners:
        for cell, look in replay.floor_in(corner):
            cells[look][cell] = None
    return (drawn(look, its_cells) for look, its_cells in cells.items())


def drawn(look: Look, cells: Collection[Corner] = ((0, 0),)) -> str:
    shapes = (*look.shapes, look.label_text) if look.label else look.shapes
    return "".join(_repeated(shape, cells) for shape in shapes)


def _repeated(shape: Shape, cells: Iterable[Corner]) -> str:
    """One path, with the shape in each cell. A box gets its round corners from its stroke."""
    match shape:
        case Caption():
            return "".join(_text(shape, x, y) for x, y in cells)
        case Box(left, top, width, height, colour, radius):
            start, stroke, fill = (left + radius, top + radius), 2 * radius, colour
            across, down = units(width - stroke), units(height - stroke)
            outline = f"h{across}v{down}h{-across}z"
        case Circle(middle, level, radius, colour, stroke):
            start, fill, size = (middle - radius, level), "none" if stroke else colour, units(radius)
            outline = f"a{size} {size} 0 0 0 {2 * size} 0a{size} {size} 0 0 0 {-2 * size} 0z"
        case Polyline(points, colour, stroke):
            start, fill = points[0], "none"
            steps = ((to_x - x, to_y - y) for (x, y), (to_x, to_y) in pairwise(points))
            outline = "".join(f"l{units(x)} {units(y)}" for x, y in steps)
    path = "".join(f"M{units(x + start[0])} {units(y + start[1])}{outline}" for x, y in cells)
    return f'<path d="{path}" fill="{fill}" stroke="{colour}" stroke-width="{units(stroke)}"/>'


def _text(text: Caption, x: int, y: int) -> str:
    return (
        f'<text x="{units(x + text.x)}" y="{units(y + text.y + 0.36 * text.size)}" font-size="{units(text.size)}" '
        f'fill="{text.colour}">{escape(printable(text.text))}</text>'
    )
