"""A puzzle, or a whole solution, as SVG."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from html import escape
from itertools import pairwise

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.scene import ACCENT, CAPTION, MARGIN, Placement
from puzzlemill.drawing import markup
from puzzlemill.drawing.frames import MOVE_SECONDS, Corner, Replay
from puzzlemill.drawing.markup import units

_GLIDE = 0.6
"""The share of a move's time in which things are on their way."""
_PAUSE = 5
"""Moves' worth of time, shared between the start and the end."""
_MOST_CAPTIONS = 500
"""A browser updates every caption all the time, so a longer solution has only the bar."""
_KEY_COLUMNS = 3

Track = list[tuple[int, Placement]]
"""Each frame at which a place changes, and the new place."""


def still_svg(puzzle: Puzzle, state: Hashable = None) -> str:
    """A state, by default the start. It fills the width that it is given."""
    replay = Replay(puzzle, (), state=state)
    (frame,) = replay
    places, (left, top) = replay.homes() | frame.changes, frame.corner
    pieces = (
        f"<g {markup.placed(place)}>{markup.drawn(replay.scene.pieces[key].look)}</g>"
        for key, place in places.items()
        if place.shown and left - 1 <= place.x < left + replay.width and top - 1 <= place.y < top + replay.height
    )
    board = "".join([*markup.floor(replay, [frame.corner]), *pieces])
    return f"{markup.opening(replay)}<g {markup.placed(markup.scrolled_to(frame.corner))}>{board}</g></svg></svg>"


def animated_svg(puzzle: Puzzle, moves: Sequence[str], speed: float = 1) -> Iterator[str]:
    """The parts of a file that plays the moves over and over, with no script."""
    replay = Replay(puzzle, moves)
    tracks: dict[Hashable, Track] = defaultdict(list)
    corners: list[tuple[int, Corner]] = []
    captions: list[str] = []
    for number, frame in enumerate(replay):
        captions.append(frame.caption)
        for key, place in frame.changes.items():
            tracks[key].append((number, place))
        if not corners or frame.corner != corners[-1][1]:
            corners.append((number, frame.corner))
    clock, text_size = _Clock(len(captions) - 1, speed), units(max(0.2, (replay.width + 1) / 26))
    key_rows = math.ceil(len(replay.scene.key) / _KEY_COLUMNS)
    yield markup.opening(replay, footer=round((2.2 + key_rows + 0.3 * bool(key_rows)) * text_size))
    yield clock.group([(number, markup.scrolled_to(corner)) for number, corner in corners], glides=True)
    yield from markup.floor(replay, dict.fromkeys(corner for _, corner in corners))
    for key, piece in replay.scene.pieces.items():
        track = tracks.get(key, [])
        yield clock.group(track if track and not track[0][0] else [(0, piece.home), *track], piece.glides)
        yield markup.drawn(piece.look) + "</g>"
    yield "</g></svg>"
    yield from _footer(replay, captions, clock, text_size)
    yield from _key(replay, text_size)
    yield "</svg>\n"


class _Clock:
    """Writes animations that all last one loop."""

    def __init__(self, steps: int, speed: float) -> None:
        self._beats = steps + _PAUSE
        self._timing = f'dur="{self._beats * MOVE_SECONDS / speed:.3f}s" repeatCount="indefinite"'

    def animation(self, attribute: str, keys: list[tuple[float, object]], *, smooth: bool = True) -> str:
        """`keys` are frame numbers with values. The first value holds from the start, and the last to the end."""
        times = ";".join(["0", *(f"{(frame + 1) / self._beats:.7f}".rstrip("0") for frame, _ in keys), "1"])
        values = ";".join(str(value) for _, value in (keys[0], *keys, keys[-1]))
        element = 'animateTransform type="translate"' if attribute == "transform" else "animate"
        mode = "" if smooth else ' calcMode="discrete"'
        return f'<{element} attributeName="{attribute}" values="{values}" keyTimes="{times}"{mode} {self._timing}/>'

    def group(self, track: Track, glides: bool) -> str:
        """The opening of a group that follows the track."""
        spots = [(frame, f"{units(place.x)} {units(place.y)}") for frame, place in track]
        opacities = [(frame, str(int(place.shown))) for frame, place in track]
        return (
            f"<g {markup.placed(track[0][1])}>"
            + self._changing("transform", spots, glides)
            + self._changing("opacity", opacities, smooth=True)
        )

    def _changing(self, attribute: str, values: list[tuple[int, str]], smooth: bool) -> str:
        keys: list[tuple[float, object]] = []
        for (_, old), (frame, new) in pairwise(values):
            if old != new:
                keys += [(frame, old), (frame + (_GLIDE if smooth else 0.01), new)]
        return self.animation(attribute, keys, smooth=smooth) if keys else ""


def _footer(replay: Replay, captions: Sequence[str], clock: _Clock, size: int) -> Iterator[str]:
    top, left, width = units(replay.height + 2 * MARGIN), units(MARGIN), units(replay.width)
    progress = clock.animation("width", [(1, 0), (len(captions), width)])
    bar = f'x="{left}" y="{top}" height="{size // 5}" rx="{size // 10}"'
    yield f'<rect {bar} width="{width}" fill="{CAPTION}" opacity=".15"/><rect {bar} fill="{ACCENT}">{progress}</rect>'
    yield f'<g transform="translate({left + width // 2} {top + round(1.5 * size)})" font-size="{size}" '
    yield f'font-weight="400" fill="{CAPTION}">'
    if not 0 < len(replay.moves) <= _MOST_CAPTIONS:
        yield f"<text>{len(replay.moves):,} moves</text></g>"
        return
    for number, caption in enumerate(captions):
        keys: list[tuple[float, object]] = [(number - 1, "none")] if number else []
        keys.append((number, "inline"))
        if number < len(captions) - 1:
            keys.append((number + 1, "none"))
        showing = clock.animation("display", keys, smooth=False)
        yield f'<text display="{keys[0][1]}">{escape(caption)}{showing}</text>'
    yield "</g>"


def _key(replay: Replay, size: int) -> Iterator[str]:
    """Below the caption, in rows that are `size` high."""
    for number, (look, meaning) in enumerate(replay.scene.key):
        row, column = divmod(number, _KEY_COLUMNS)
        left = units(MARGIN + column * replay.width / _KEY_COLUMNS)
        top = units(replay.height + 2 * MARGIN) + round((2.2 + row) * size)
        yield (
            f'<g transform="translate({left} {top}) scale({0.9 * size / markup.CELL:.3f})">{markup.drawn(look)}'
            f'<text x="120" y="70" font-size="60" font-weight="400" text-anchor="start" fill="{CAPTION}">'
            f"{escape(meaning)}</text></g>"
        )
