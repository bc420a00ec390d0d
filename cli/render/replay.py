"""A solution as a picture, or played in the terminal."""

import time
from collections.abc import Iterable, Sequence

from rich.console import Console, Group
from rich.live import Live
from rich.segment import SegmentLines
from rich.text import Text

from puzzlemill.cli.render.terminal import results, say
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.safe_text import printable
from puzzlemill.drawing import animated_svg, player_page
from puzzlemill.drawing.frames import MOVE_SECONDS, Replay
from puzzlemill.drawing.text import coloured_frames, key_lines, plain_frames, window_for

_OTHER_LINES = 4
"""The title, the caption, the board's lower edge, and the prompt."""


def picture(form: str, puzzle: Puzzle, moves: Sequence[str], title: str, speed: float) -> Iterable[bytes]:
    """Part by part, so that the solution's length doesn't matter."""
    if form == "gif":
        from puzzlemill.drawing.gif import animated_gif

        return animated_gif(puzzle, moves, speed)
    texts = animated_svg(puzzle, moves, speed) if form == "svg" else [player_page(puzzle, moves, title, speed)]
    return (text.encode() for text in texts)


def play(puzzle: Puzzle, moves: Sequence[str], title: str, speed: float) -> None:
    """In place on a terminal. Anywhere else the frames follow each other, with no waiting."""
    console = results()
    if not console.is_terminal or console.is_dumb_terminal:
        say(printable(title))
        replay = Replay(puzzle, moves)
        for line in key_lines(replay, console.width, coloured=False):
            say("".join(segment.text for segment in line))
        for lines, caption in plain_frames(replay):
            say("\n".join(["", caption, *lines]))
        return
    console.print(Text(printable(title), "bold"), no_wrap=True, overflow="ellipsis")
    due = time.monotonic()
    with Live(console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False) as live:
        for number, frame in enumerate(_frames(console, puzzle, moves)):
            time.sleep(max(0, due - time.monotonic()))
            live.update(frame, refresh=True)
            due = time.monotonic() + MOVE_SECONDS / speed * (1 if number else 2)


def _frames(console: Console, puzzle: Puzzle, moves: Sequence[str]) -> Iterable[Group]:
    coloured = not console.no_color and console.color_system in ("256", "truecolor")
    start = Replay(puzzle, ())
    key = key_lines(start, console.width, coloured=coloured)
    room, legend = (console.width, console.height - _OTHER_LINES - len(key)), SegmentLines(key, new_lines=True)
    replay = Replay(puzzle, moves, window=window_for(*room, plain=None if coloured else start.scene))
    if coloured:
        for segments, caption in coloured_frames(replay, *room):
            yield Group(legend, SegmentLines(segments, new_lines=True), Text(caption, no_wrap=True))
    else:
        for lines, caption in plain_frames(replay):
            yield Group(legend, *(Text(line, no_wrap=True) for line in (*lines, "", caption)))
