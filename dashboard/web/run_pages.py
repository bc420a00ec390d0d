"""The page of one run, its curve, and its solution as a file."""

import threading
from functools import partial
from urllib.parse import quote

import numpy as np
from flask import Blueprint, Response, abort, render_template

from puzzlemill import drawing
from puzzlemill.analysis.plot_data import MedianCurve
from puzzlemill.analysis.run_text import run_figures
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.solving.result import UNFINISHED, Status, StoppedBy
from puzzlemill.core.units import bytes_option, seconds_option
from puzzlemill.dashboard import chart_style, puzzle_charts
from puzzlemill.dashboard.batch_table import LONGEST_REPLAY
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.batch_pages import find_progress, picture_response
from puzzlemill.dashboard.web.context import client, runner
from puzzlemill.dashboard.web.solve_form import MOST_SECONDS
from puzzlemill.drawing.gif import animated_gif
from puzzlemill.models.queries.batches import iterations_of
from puzzlemill.models.queries.history import RunRecord, find_run, hash_of, improvements_of, warnings_of
from puzzlemill.solutions.explanation import explain
from puzzlemill.solutions.file_names import Place, file_stems
from puzzlemill.solutions.notation import OUR_NOTATION, find_notation, notations_of
from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

routes = Blueprint("runs", __name__)
_REPEAT_SECONDS = 5
_repeating = threading.Lock()
"""Repeating a run takes a solver process, so visitors get one at a time."""


@routes.get("/runs/<id:run>")
def page(run: int) -> str:
    database, (record, puzzle) = client().database, find_loaded_run(run)
    (known,) = client().best(puzzle_hash=hash_of(database, run))
    progress = find_progress(record.batch or 0) if record.status in UNFINISHED else None
    moves, no_replay = None, None
    try:
        moves = _playable_moves(record, puzzle)
    except NotRepeatableError as error:
        no_replay = str(error)
    return render_template(
        "run.html",
        record=record,
        known=known,
        progress=progress,
        command=progress and runner().missing_command(progress),
        iteration=progress and iterations_of(database, [run]).get(run),
        higher_limit=_higher_limit(record),
        most_seconds=MOST_SECONDS,
        moves=moves,
        no_replay=no_replay,
        picture=drawing.still_html(puzzle) if moves is None else drawing.player_html(puzzle, moves),
        notations=notations_of(puzzle) if moves is not None or record.moves is not None else (),
        improvements=improvements_of(database, [run])[run],
        figures=run_figures(record),
        warnings=warnings_of(database, run),
        explanation=explain(puzzle) if record.status == Status.UNSOLVABLE and puzzle.obstacle() else None,
    )


@routes.get("/runs/<id:run>/curve.svg")
def curve(run: int) -> Response:
    record, _ = find_loaded_run(run)
    if not (points := improvements_of(client().database, [run])[run]):
        abort(404, f"Run {run} has found no solution and no bound.")
    seconds, lengths, bounds = np.array(points, float).T
    curves = {record.spec: MedianCurve(seconds, np.fmin(lengths, np.inf), np.fmax(bounds, 0))}
    draw = partial(puzzle_charts.best_by_time, curves=curves, looks={record.spec: chart_style.LOOKS[0]})
    return picture_response(chart_style.render(draw, "Length over time", "svg"), "svg")


@routes.get("/runs/<id:run>/solution")
def solution(run: int) -> Response:
    record, puzzle = find_loaded_run(run)
    form = fields.choice("as", [*(each.name for each in notations_of(puzzle)), "gif"]) or OUR_NOTATION
    moves = _playable_moves(record, puzzle) if form == "gif" else _moves(record, puzzle)
    if moves is None:
        abort(404, f"Run {run} has no solution; its status is {record.status}.")
    if form == "gif":
        response, suffix = Response(animated_gif(puzzle, moves), mimetype="image/gif"), ".gif"
    else:
        notation = find_notation(puzzle, form)
        media_type, suffix = "text/csv" if notation.suffix == ".csv" else "text/plain", notation.suffix
        response = Response(notation.write(puzzle, moves), mimetype=media_type)
    (stem,) = file_stems([Place(record.source, record.index)])
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(stem + suffix)}"
    return response


def find_loaded_run(run: int) -> tuple[RunRecord, Puzzle]:
    try:
        record, puzzle = find_run(client().database, run)
    except UsageError:
        abort(404, f"There is no run {run}. If there was, its batch has been deleted by `puzzlemill db prune`.")
    if puzzle is None:
        abort(
            404, f"Run {run} is of the family {record.family}. Start the server with its file as --plugin to show it."
        )
    return record, puzzle


def _higher_limit(record: RunRecord) -> str | None:
    """The options with which `retry` would let the run go further."""
    if record.time_limit and (record.status == Status.TIMEOUT or record.stopped_by == StoppedBy.TIME):
        return f"{'' if record.length is None else '--unproved '}--time-limit {seconds_option(10 * record.time_limit)}"
    if record.status == Status.OUT_OF_MEMORY and record.memory_limit:
        return f"--memory-limit {bytes_option(max(record.memory_limit >> 19, 1) << 20)}"
    return None


def _playable_moves(record: RunRecord, puzzle: Puzzle) -> list[str] | None:
    if (record.length or 0) > LONGEST_REPLAY:
        raise NotRepeatableError(f"This solution is too long to play here; `puzzlemill show {record.run}` has it")
    return _moves(record, puzzle)


def _moves(record: RunRecord, puzzle: Puzzle) -> list[str] | None:
    """Moves that were not stored are repeated from their seed, if that is quick."""
    if record.moves is not None or record.length is None:
        return record.moves
    if (record.solve_seconds or 0) > _REPEAT_SECONDS or not _repeating.acquire(blocking=False):
        remedy = f"`puzzlemill show {record.run}` gives its moves"
        raise NotRepeatableError(f"This solution was not stored, and can't be repeated here now; {remedy}")
    try:
        return moves_of(record, puzzle)
    finally:
        _repeating.release()
