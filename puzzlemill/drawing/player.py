"""A solution in a web page, with controls."""

import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.scene import Placement
from puzzlemill.core.safe_text import printable
from puzzlemill.drawing import markup
from puzzlemill.drawing.frames import MOVE_SECONDS, Corner, Replay
from puzzlemill.drawing.svg import still_svg

PLAYER_SCRIPT = files(__package__).joinpath("player.js").read_text(encoding="utf-8")
"""Brings every `.player` of a page to life, also those added later."""
PLAYER_STYLE = files(__package__).joinpath("player.css").read_text(encoding="utf-8")
_SPEEDS = (0.5, 1, 2, 4, 16, 64)


def player_html(puzzle: Puzzle, moves: Sequence[str], speed: float = 1) -> str:
    """A fragment with no script, styles or ids. The page needs `PLAYER_SCRIPT` and `PLAYER_STYLE` once."""
    replay = Replay(puzzle, moves)
    numbers = {key: number for number, key in enumerate(replay.scene.pieces, 1)}
    frames = iter(replay)
    first = last = next(frames)
    steps: list[list[int]] = []
    captions = [first.caption]
    corners: dict[Corner, None] = {first.corner: None}
    for frame in frames:
        step = [value for key, place in frame.changes.items() for value in (numbers[key], *_packed(place))]
        if frame.corner != last.corner:
            step += [0, *_packed(markup.scrolled_to(frame.corner))]
        steps.append(step)
        captions.append(frame.caption)
        corners[frame.corner], last = None, frame
    board, places = markup.scrolled_to(first.corner), replay.homes() | first.changes
    script = {
        "start": [_packed(place) for place in (board, *places.values())],
        "steps": steps,
        "captions": captions,
        "seconds": MOVE_SECONDS,
    }
    data = escape(json.dumps(script, separators=(",", ":")), quote=False).replace("'", "&#39;")
    pieces = (
        f'<g class="player-piece{" player-glides" * piece.glides}" {markup.placed(places[key])}>'
        f"{markup.drawn(piece.look)}</g>"
        for key, piece in replay.scene.pieces.items()
    )
    wide = " player-wide" * (replay.width > 1.3 * replay.height)
    return (
        f'<div class="player{wide}" role="group" aria-label="Replay" data-frames=\'{data}\'>{markup.opening(replay)}'
        f'<g class="player-piece player-glides" {markup.placed(board)}>'
        f"{''.join(markup.floor(replay, corners))}{''.join(pieces)}</g></svg></svg>"
        f'<p class="player-status" role="status">{escape(first.caption)}</p>{_controls(len(steps), speed)}'
        f"{_key(replay)}</div>"
    )


def still_html(puzzle: Puzzle) -> str:
    """The start as the player shows it, with its key and no controls."""
    return f'<div class="player">{still_svg(puzzle)}{_key(Replay(puzzle, ()))}</div>'


def player_page(puzzle: Puzzle, moves: Sequence[str], title: str, speed: float = 1) -> str:
    """A whole page that works offline."""
    heading = escape(printable(title))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f'<meta name="color-scheme" content="light dark"><title>{heading}</title><style>{PLAYER_STYLE}</style></head>'
        f'<body class="player-page"><main><h1>{heading}</h1>{player_html(puzzle, moves, speed)}</main>'
        f"<script>{PLAYER_SCRIPT}</script></body></html>\n"
    )


def _packed(place: Placement) -> tuple[int, int, int]:
    return markup.units(place.x), markup.units(place.y), int(place.shown)


def _key(replay: Replay) -> str:
    entries = "".join(
        f'<li><svg viewBox="-8 -8 116 116" aria-hidden="true" {markup.LETTERING}>{markup.drawn(look)}</svg>'
        f"{escape(meaning)}</li>"
        for look, meaning in replay.scene.key
    )
    return entries and f'<ul class="player-key" aria-label="Key">{entries}</ul>'


def _controls(steps: int, speed: float) -> str:
    speeds = "".join(
        f'<option value="{each:g}"{" selected" * (each == speed)}>{each:g}&times;</option>'
        for each in sorted({*_SPEEDS, speed})
    )
    return (
        f'<input class="player-position" type="range" min="0" max="{steps}" value="0" aria-label="Position" '
        'autocomplete="off"><div class="player-controls">'
        '<button type="button" class="player-back" aria-label="Step back" title="Step back">&larr;</button>'
        '<button type="button" class="player-play">Play</button>'
        '<button type="button" class="player-forward" aria-label="Step forward" title="Step forward">&rarr;</button>'
        f'<label>Speed <select class="player-speed" aria-label="Speed">{speeds}</select></label></div>'
    )
