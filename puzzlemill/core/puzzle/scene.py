"""How a family describes its pictures. Lengths are in cells; x goes right and y down."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

GROUND = "#171d29"
CAPTION = "#d5dcea"
ACCENT = "#5fd39a"
MARGIN = 0.3
"""Around the cells, in a picture."""

Point = tuple[float, float]


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    radius: float = 0.08


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    stroke: float = 0
    """The thickness of a ring; 0 fills it."""


class Polyline(NamedTuple):
    points: tuple[Point, ...]
    colour: str
    stroke: float


class Caption(NamedTuple):
    """Centred on its point."""

    x: float
    y: float
    text: str
    colour: str
    size: float


Shape = Box | Circle | Polyline | Caption


@dataclass(frozen=True, kw_only=True, eq=False)
class Look:
    """What a thing looks like, from its top left cell. Things that look alike should share one."""

    shapes: tuple[Shape, ...]
    """Back to front. They may reach up to one cell beyond the thing's own cells."""
    colour: str
    """Stands for the shapes in a terminal."""
    plain: str
    """Stands for each of its cells where there is no colour."""
    sign: str = ""
    """Written on it in a terminal only, for a symbol among the shapes."""
    label: str = ""
    ink: str = "#171d29"
    """The colour of the label and the sign."""
    label_size: float = 0.4
    width: int = 1
    height: int = 1

    @property
    def label_text(self) -> Caption:
        """In the middle of its face, and small enough to fit."""
        size = min(self.label_size, 1.05 * self.width / max(len(self.label), 1))
        return Caption(self.width / 2, self.height / 2 - 0.035, self.label, self.ink, size)


class Placement(NamedTuple):
    x: float
    y: float
    shown: bool = True


class Piece(NamedTuple):
    """A thing that moves, or comes and goes."""

    look: Look
    home: Placement
    glides: bool = True
    """Whether it is seen on its way from one place to the next."""


Places = Mapping[Hashable, Placement]
"""Where pieces are. Those left out are at home."""


class Shot(NamedTuple):
    """One picture of a move."""

    places: Places
    action: str
    """What has just happened, as in `13 down`."""
    focus: Point | None = None
    """What to keep in view. By default, a piece that moved."""


@dataclass(frozen=True, kw_only=True)
class Scene:
    title: str
    """For those who can't see it."""
    width: int
    height: int
    floor: Mapping[tuple[int, int], Look]
    """What never changes, by x and y."""
    pieces: Mapping[Hashable, Piece]
    """Back to front."""
    places: Callable[[Any], Places]
    """The picture of a state."""
    shots: Callable[[Any, str, Any, Places], Sequence[Shot]] | None = None
    """The pictures of a move, from the state before it, the move, the state after it and the last picture.

    By default there is one, of the state after it, with the move as its action.
    """
    focus: Point | None = None
    """What to have in view at the start."""
    key: Sequence[tuple[Look, str]] = ()
    """What the looks that need explaining mean."""


def mix(colour: str, other: str, share: float) -> str:
    """The colour with this share of the other in it."""
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(own + (added - own) * share) for own, added in pairs).hex()


def slab(colour: str, width: int = 1, height: int = 1, *, gap: float = 0.05, radius: float = 0.1) -> tuple[Box, Box]:
    """A face over a darker front edge."""
    across, down = width - 2 * gap, height - 2 * gap
    return (
        Box(gap, gap, across, down, mix(colour, "#000000", 0.3), radius),
        Box(gap, gap, across, down - 0.07, colour, radius),
    )
