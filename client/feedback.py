"""A page of feedback for each entrant. It is made from that entrant's own runs, so it can be handed to a student."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from puzzlemill import drawing
from puzzlemill.analysis.marks import EntrantMark, MarkedBoard, MarkSheet, claims_unsolvable, points_text
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.safe_text import printable
from puzzlemill.core.solving.result import Status
from puzzlemill.core.system.files import write_files
from puzzlemill.core.units import plural, seconds_text
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.history import RunRecord, find_run

_LONGEST_REPLAY = 2000
_REPLAY_BYTES = 3_000_000
_FAILURES = {
    Status.TIMEOUT: "Ran out of time",
    Status.OUT_OF_MEMORY: "Ran out of memory",
    Status.GAVE_UP: "Gave no answer",
    Status.ERROR: "Error",
}


class _BoardFeedback(NamedTuple):
    board: MarkedBoard
    earned: float | None
    runs: int = 0
    record: RunRecord | None = None
    """The first of the worst runs, which has the most to teach."""
    outcome: str = "No finished run"
    picture: str = ""
    """HTML."""


def write_feedback(database: Database, sheet: MarkSheet, folder: Path, force: bool) -> None:
    environment = Environment(loader=PackageLoader("puzzlemill.client", ""), autoescape=True, undefined=StrictUndefined)
    environment.filters.update(points=points_text, seconds=seconds_text, shown=_shown)
    template = environment.get_template("feedback.html")

    def page(mark: EntrantMark) -> Iterator[bytes]:
        sections = list(_sections(database, sheet, mark.entrant))
        html = template.render(mark=mark, sections=sections, style=drawing.PLAYER_STYLE, script=drawing.PLAYER_SCRIPT)
        yield html.encode()

    write_files({folder / f"{_file_name(mark.entrant)}.html": page(mark) for mark in sheet.marks()}, force)


def _sections(database: Database, sheet: MarkSheet, entrant: str) -> Iterator[_BoardFeedback]:
    """Replays of solutions are left out once the page is large; those that lead to a mistake never are."""
    room = _REPLAY_BYTES
    for board, answer in zip(sheet.boards, sheet.answers[entrant], strict=True):
        if not answer.shares:
            yield _BoardFeedback(board, None)
            continue
        record, puzzle = find_run(database, min(answer.shares, key=answer.shares.__getitem__))
        picture = _picture(record, puzzle) if puzzle and (room > 0 or record.length is None) else ""
        room -= len(picture)
        yield _BoardFeedback(board, answer.earned, len(answer.shares), record, _outcome(record, board), picture)


def _outcome(record: RunRecord, board: MarkedBoard) -> str:
    known = board.known
    if record.length is not None:
        gap = "no shorter solution is known" if record.length == known.length else f"it can be done in {known.length}"
        return f"Solved in {plural(record.length, 'move')}; {gap}"
    if claims_unsolvable(record.status, record.details):
        truths = {"unsolvable": "which is right", "solved": "but there is one", "open": "which has not been proved"}
        return f"Said that there is no solution, {truths[known.status]}"
    return _FAILURES[Status(record.status)]


def _picture(record: RunRecord, puzzle: Puzzle) -> str:
    """The solution, or the legal start of a wrong one, or else the board."""
    moves = record.moves or str(record.details.get("legal_moves", "")).split()
    try:
        if 0 < len(moves) <= _LONGEST_REPLAY:
            return drawing.player_html(puzzle, moves)
    except PuzzlemillError:  # An entrant's process reports `legal_moves`, so they may not be legal.
        pass
    return drawing.still_html(puzzle)


def _shown(text: object) -> str:
    return "\n".join(map(printable, str(text).expandtabs().splitlines()))


def _file_name(entrant: str) -> str:
    """A solver's parameters may hold characters that a file's name can't."""
    return "".join(each if each.isalnum() else quote(each, safe="=,") for each in entrant)
