"""The page of one run, its curve, and its solution as a file."""

import math
import threading
from datetime import UTC, datetime
from functools import partial
from urllib.parse import quote

import numpy as np
from flask import Blueprint, Response, abort, render_template

from puzzlemill import drawing
from puzzlemill.analysis.plot_data import MedianCurve
from puzzlemill.analysis.run_text import run_figures
from puzzlemill.client.records import Progress, RunRecord
from puzzlemill.client.run import NotRepeatableError, StoredRun
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.registry import explain, is_solvable
from puzzlemill.core.solving.result import UNFINISHED, Status, is_dated_by_cpu
from puzzlemill.dashboard import chart_style, puzzle_charts
from puzzlemill.dashboard.report import LONGEST_REPLAY
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.batch_pages import find_batch, picture_response
from puzzlemill.dashboard.web.context import client, runner
from puzzlemill.dashboard.web.solve_form import MOST_SECONDS
from puzzlemill.drawing.frames import Replay
from puzzlemill.drawing.gif import animated_gif
from puzzlemill.solutions.file_names import Place, file_stems
from puzzlemill.solutions.notation import OUR_NOTATION, find_notation, notations_of

routes = Blueprint("runs", __name__)
_REPEAT_SECONDS = 5
_repeating = threading.Lock()
"""Repeating a run takes a solver process, so visitors get one at a time."""


@routes.get("/runs/<id:run>")
def page(run: int) -> str:
    found, puzzle = find_loaded_run(run)
    record = found.record
    (known,) = client().best(puzzle_hash=found.puzzle_hash())
    progress = find_batch(record.batch or 0).status() if record.status in UNFINISHED else None
    moves, no_replay = None, None
    try:
        moves = _playable_moves(found)
    except NotRepeatableError as error:
        no_replay = str(error)
    return render_template(
        "run.html",
        record=record,
        known=known,
        progress=progress,
        command=progress and runner().missing_command(progress),
        iteration=progress and found.iteration(),
        budget_may_end_it=progress and _budget_may_end(record, progress),
        solvable=is_solvable(puzzle),
        higher_limit=found.higher_limit(),
        most_seconds=MOST_SECONDS,
        moves=moves,
        actions=[frame.action for frame in Replay(puzzle, moves) if frame.action] if moves else [],
        no_replay=no_replay,
        picture=drawing.still_html(puzzle) if moves is None else drawing.player_html(puzzle, moves),
        notations=notations_of(puzzle) if moves is not None or record.moves is not None else (),
        improvements=found.improvements(),
        figures=run_figures(record),
        warnings=found.warnings(),
        explanation=explain(puzzle) if puzzle.obstacle() else None,
    )


@routes.get("/runs/<id:run>/curve.svg")
def curve(run: int) -> Response:
    found, _ = find_loaded_run(run)
    spec = found.record.spec
    if not (points := found.improvements()):
        abort(404, f"Run {run} has found no solution and no bound.")
    on_cpu = is_dated_by_cpu(points, found.record.clock)
    seconds, lengths, bounds = np.array([(at.date(on_cpu), at.length, at.lower_bound) for at in points], float).T
    curves = {spec: MedianCurve(seconds, np.fmin(lengths, np.inf), np.fmax(bounds, 0), on_cpu)}
    draw = partial(puzzle_charts.best_by_time, curves=curves, looks={spec: chart_style.LOOKS[0]})
    return picture_response(
        chart_style.render(draw, f"{puzzle_charts.subject_of(curves.values())} over time", "svg"), "svg"
    )


@routes.get("/runs/<id:run>/solution")
def solution(run: int) -> Response:
    found, puzzle = find_loaded_run(run)
    record = found.record
    form = fields.choice("as", [*(each.name for each in notations_of(puzzle)), "gif"]) or OUR_NOTATION
    moves = _playable_moves(found) if form == "gif" else _moves(found)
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


def find_loaded_run(run: int) -> tuple[StoredRun, Puzzle]:
    try:
        found = client().stored_run(run)
    except UsageError:
        abort(404, f"There is no run {run}. If there was, its batch has been deleted by `puzzlemill db prune`.")
    if found.puzzle is None:
        remedy = "Start the server with its file as --plugin to show it."
        abort(404, f"Run {run} is of the family {found.record.family}. {remedy}")
    return found, found.puzzle


def _budget_may_end(record: RunRecord, progress: Progress) -> bool:
    """Whether the batch's budget can run out before the run's own time limit does."""
    if progress.stop_at is None or record.status == Status.QUEUED or record.clock == "cpu":
        return progress.stop_at is not None
    own = (record.time_limit or math.inf) - (record.solve_seconds or 0)
    return (progress.stop_at - datetime.now(UTC)).total_seconds() < own


def _playable_moves(found: StoredRun) -> list[str] | None:
    if (found.record.length or 0) > LONGEST_REPLAY:
        raise NotRepeatableError(f"This solution is too long to play here; `puzzlemill show {found.id}` has it")
    return _moves(found)


def _moves(found: StoredRun) -> list[str] | None:
    """Moves that were not stored are repeated from their seed, if that is quick."""
    record = found.record
    if record.moves is not None or record.length is None:
        return record.moves
    if (record.solve_seconds or 0) > _REPEAT_SECONDS or not _repeating.acquire(blocking=False):
        remedy = f"`puzzlemill show {found.id}` gives its moves"
        raise NotRepeatableError(f"This solution was not stored, and can't be repeated here now; {remedy}")
    try:
        return found.moves()
    finally:
        _repeating.release()
