"""The pages of batches and workers."""

from functools import lru_cache

from flask import Blueprint, Response, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from puzzlemill.dashboard.batch_table import replays_of, table_of
from puzzlemill.dashboard.plots import MEDIA_TYPES, Gallery, gallery_of
from puzzlemill.dashboard.report import report_html
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import client, runner
from puzzlemill.models.analysis.summary import Selection, summary_of
from puzzlemill.models.db.database import Database
from puzzlemill.models.queries.batches import Progress, newest_batches
from puzzlemill.models.queries.result_table import reused_runs
from puzzlemill.models.queries.workers import activity

routes = Blueprint("batches", __name__)
_BATCHES_A_PAGE = 25
_PUZZLES_A_PAGE = 100
_REPLAYS = 4
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox"


@routes.get("/")
def home() -> ResponseReturnValue:
    return redirect(url_for(".listing"))


@routes.get("/batches")
def listing() -> str:
    found = newest_batches(client().database, _BATCHES_A_PAGE + 1, fields.number("before"))
    return render_template("batches.html", batches=found[:_BATCHES_A_PAGE], more=len(found) > _BATCHES_A_PAGE)


@routes.get("/batches/<id:batch>")
def page(batch: int) -> str:
    database, progress, number = client().database, find_progress(batch), fields.number("page") or 1
    table, finished = table_of(database, batch, _PUZZLES_A_PAGE, number), progress.state == "finished"
    if not table.lines:
        abort(404, f"Batch {batch} has no page {number}.")
    return render_template(
        "batch.html",
        progress=progress,
        command=runner().missing_command(progress),
        reused=reused_runs(database, batch),
        table=table,
        page=number,
        gallery=_gallery(progress) if finished else None,
        replays=replays_of(database, table, _REPLAYS) if finished else [],
    )


@routes.get("/batches/<id:batch>/progress")
def progress(batch: int) -> str:
    """The part of a batch's page that changes while it runs."""
    found = find_progress(batch)
    return render_template("progress.html", progress=found, command=runner().missing_command(found))


@routes.get("/batches/<id:batch>/plots/<name>.<any(svg, png):kind>")
def plot(batch: int, name: str, kind: str) -> Response:
    plots = {each.name: each for each in _gallery(find_progress(batch)).plots}
    if name not in plots:
        abort(404, f"Batch {batch} has no such plot.")
    headers = {"Content-Security-Policy": _PICTURE_POLICY}
    return Response(plots[name].render(kind), mimetype=MEDIA_TYPES[kind], headers=headers)


@routes.get("/batches/<id:batch>/report.html")
def report(batch: int) -> Response:
    database = client().database
    findings = summary_of(database, _selection(find_progress(batch)))
    html = report_html(database, findings, gallery_of(database, findings))
    return Response(html, headers={"Content-Disposition": f"attachment; filename=batch-{batch}.html"})


@routes.post("/batches/<id:batch>/cancel")
def cancel(batch: int) -> ResponseReturnValue:
    client().batch(find_progress(batch).batch).cancel()
    return redirect(url_for(".page", batch=batch), 303)


@routes.get("/workers")
def workers() -> str:
    return render_template("workers.html", workers=activity(client().database))


def find_progress(batch: int) -> Progress:
    found = newest_batches(client().database, 1, before=batch + 1)
    if not found or found[0].batch != batch:
        abort(404, f"There is no batch {batch}.")
    return found[0]


def _selection(progress: Progress) -> Selection:
    first, second = fields.text("x"), fields.text("y")
    return Selection(batches=(progress.batch,), pair=(first, second) if first and second else ())


def _gallery(progress: Progress) -> Gallery:
    make = _kept_gallery if progress.state == "finished" else _kept_gallery.__wrapped__
    return make(client().database, _selection(progress))


@lru_cache(maxsize=4)
def _kept_gallery(database: Database, selection: Selection) -> Gallery:
    return gallery_of(database, summary_of(database, selection))
