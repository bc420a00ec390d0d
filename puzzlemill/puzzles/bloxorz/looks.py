"""What Bloxorz's tiles and block look like: from above and a little in front, so that the block's height shows."""

from functools import cache

from puzzlemill.core.puzzle.scene import ACCENT, GROUND, Box, Caption, Circle, Look, Polyline, Shape, mix, slab
from puzzlemill.puzzles.bloxorz.rules import FRAGILE, GOAL, HEAVY, LIGHT, NORMAL, SPLIT, UPRIGHT_SPLIT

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


@cache
def tile(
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
def gap(links: Links = ()) -> Look:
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
