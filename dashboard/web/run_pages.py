"""The history, and the page of one run."""

import threading
from dataclasses import replace

from flask import Blueprint, abort, render_template, request

from puzzlemill import drawing
from puzzlemill.core.errors import UsageError
from puzzlemill.core.result import UNFINISHED, Status
from puzzlemill.core.rules import Puzzle
from puzzlemill.dashboard.batch_table import LONGEST_REPLAY
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.batch_pages import find_progress
from puzzlemill.dashboard.web.context import client, runner
from puzzlemill.models.queries.history import RunRecord, find_run
from puzzlemill.solutions.explanation import explain
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

routes = Blueprint("runs", __name__)
_RUNS_A_PAGE = 50
_SORTS = {
    "newest": "Newest",
    "oldest": "Oldest",
    "source": "Source",
    "length": "Fewest moves",
    "time": "Quickest",
    "slowest": "Slowest",
    "expanded": "Fewest states",
    "memory": "Least memory",
}
_AGES = ("1h", "1d", "7d", "30d")
_REPEAT_SECONDS = 5
_repeating = threading.Lock()
"""Repeating a run takes a solver process, so visitors get one at a time."""


@routes.get("/runs")
def history() -> tuple[str, int]:
    found, page, problem = [], 1, None
    try:
        page, sort = fields.number("page") or 1, fields.choice("sort", _SORTS) or "newest"
        offset = (page - 1) * _RUNS_A_PAGE
        matching = client().history(sort=sort, limit=_RUNS_A_PAGE + 1, offset=offset, **_filters())
        found = [replace(record, moves=None) for record in matching]
    except UsageError as error:
        problem = str(error)
    html = render_template(
        "history.html",
        records=found[:_RUNS_A_PAGE],
        more=len(found) > _RUNS_A_PAGE,
        page=page,
        problem=problem,
        query=[(name, value) for name, value in request.args.items() if value and name != "page"],
        families=client().families(),
        statuses=list(Status),
        sorts=_SORTS,
    )
    return html, 400 if problem else 200


@routes.get("/runs/<id:run>")
def page(run: int) -> str:
    try:
        record, puzzle = find_run(client().database, run)
    except UsageError:
        abort(404, f"There is no run {run}.")
    if puzzle is None:
        abort(
            404, f"Run {run} is of the family {record.family}. Start the server with its file as --plugin to show it."
        )
    waiting, moves, no_replay = record.status in UNFINISHED, None, None
    try:
        moves = _moves(record, puzzle)
    except NotRepeatableError as error:
        no_replay = str(error)
    return render_template(
        "run.html",
        record=record,
        waiting=waiting,
        command=runner().missing_command(find_progress(record.batch or 0)) if waiting else None,
        moves=moves,
        no_replay=no_replay,
        picture=drawing.still_svg(puzzle) if moves is None else drawing.player_html(puzzle, moves),
        explanation=explain(puzzle) if record.status == Status.UNSOLVABLE and puzzle.obstacle() else None,
    )


def _filters() -> dict[str, object]:
    return {
        "batch": fields.number("batch"),
        "family": fields.choice("family", client().families()),
        "solver": fields.text("solver"),
        "status": fields.choice("status", list(Status)),
        "source": fields.text("source"),
        "since": fields.choice("since", _AGES),
    }


def _moves(record: RunRecord, puzzle: Puzzle) -> list[str] | None:
    """Moves that were not stored are repeated from their seed, if that is quick."""
    remedy = f"`puzzlemill show {record.run}` gives its moves"
    if (record.length or 0) > LONGEST_REPLAY:
        raise NotRepeatableError(f"This solution is too long to play here; {remedy}")
    if record.moves is not None or record.length is None:
        return record.moves
    if (record.solve_seconds or 0) > _REPEAT_SECONDS or not _repeating.acquire(blocking=False):
        raise NotRepeatableError(f"This solution was not stored, and can't be repeated here now; {remedy}")
    try:
        return moves_of(record, puzzle)
    finally:
        _repeating.release()
