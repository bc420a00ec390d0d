"""The pages of batches and workers."""

from functools import partial
from typing import Any

from flask import Blueprint, Response, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from puzzlemill.analysis.marks import marks_table
from puzzlemill.analysis.measures import MEASURES
from puzzlemill.analysis.run_text import batch_table, running_table, worker_table
from puzzlemill.analysis.summary import Selection, Summary
from puzzlemill.analysis.table_order import Order
from puzzlemill.client.batch import Batch
from puzzlemill.client.figures import Figures
from puzzlemill.client.records import Progress, PrunedError
from puzzlemill.client.results import BatchResults
from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.markup import moment_text
from puzzlemill.dashboard.plots import MEDIA_TYPES, Gallery, gallery_of
from puzzlemill.dashboard.report import replays_of, report_html, summary_tables
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import Background, client, runner

routes = Blueprint("batches", __name__)
_BATCHES_A_PAGE = 25
_PUZZLES_A_PAGE = 100
_MOST_CHOICES = 200
_REPLAYS = 4
_RUNNING_RUNS = 10
_PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
_figures, _galleries = Background[Figures](3), Background[Gallery](3)
"""These hold every run's figures, so few are kept."""
_results = Background[dict[str, Any]]()


@routes.get("/")
def home() -> ResponseReturnValue:
    return redirect(url_for(".listing"))


@routes.get("/batches")
def listing() -> str:
    search = fields.text("q")
    found = list(client().batches(limit=_BATCHES_A_PAGE + 1, before=fields.number("before"), search=search))
    more, count = len(found) > _BATCHES_A_PAGE, client().count_batches(search)
    batches = found[:_BATCHES_A_PAGE]
    return render_template(
        "batches.html", batches=batches, table=batch_table(batches, moment_text), more=more, count=count
    )


@routes.get("/batches/<id:batch>")
def page(batch: int) -> tuple[str, int]:
    found = find_batch(batch)
    progress, tables = found.status(), found.results()
    results, summary, gallery, problem = _results_soon(tables, progress), None, None, None
    try:
        if progress.state == "finished":
            summary, gallery = _findings_soon(_selection(progress))
    except PrunedError:
        raise
    except UsageError as error:
        problem = str(error)
    html = render_template(
        "batch.html",
        **_live_part(progress),
        problem=problem,
        sheet=(sheet := client().class_sheet(batch) if progress.state == "finished" else None),
        marks=sheet and marks_table(sheet.marks()),
        summary=summary,
        tables=summary and summary_tables(summary),
        gallery=gallery,
        results=results,
        specs=tables.solver_names(),
        places=tables.puzzle_names(_MOST_CHOICES) if progress.puzzles <= _MOST_CHOICES else None,
    )
    return html, 400 if problem else 200


@routes.get("/batches/<id:batch>/progress")
def progress(batch: int) -> str:
    """The part of a batch's page that changes while it runs."""
    return render_template("progress.html", **_live_part(find_batch(batch).status()))


@routes.get("/batches/<id:batch>/plots/<name>.<any(svg, png, pdf):kind>")
def plot(batch: int, name: str, kind: str) -> Response:
    plots = {each.name: each for each in _findings(find_batch(batch).status())[1].plots}
    if name not in plots:
        abort(404, f"Batch {batch} has no such plot.")
    return picture_response(plots[name].render(kind), kind)


@routes.get("/batches/<id:batch>/report.html")
def report(batch: int) -> Response:
    html = report_html(client(), *_findings(find_batch(batch).status()))
    return Response(html, headers={"Content-Disposition": f"attachment; filename=batch-{batch}.html"})


@routes.get("/batches/<id:batch>/cancel")
def confirm_cancel(batch: int) -> ResponseReturnValue:
    found = find_batch(batch).status()
    if found.state == "finished":
        return redirect(url_for(".page", batch=batch), 303)
    return render_template("cancel.html", progress=found)


@routes.post("/batches/<id:batch>/cancel")
def cancel(batch: int) -> ResponseReturnValue:
    find_batch(batch).cancel()
    return redirect(url_for(".page", batch=batch), 303)


@routes.get("/workers")
def workers() -> str:
    return render_template("workers.html", table=worker_table(client().workers(), moment_text))


def find_batch(batch: int) -> Batch:
    return client().find_batch(batch) or abort(404, f"There is no batch {batch}.")


def picture_response(picture: bytes, kind: str) -> Response:
    return Response(picture, mimetype=MEDIA_TYPES[kind], headers={"Content-Security-Policy": _PICTURE_POLICY})


def _live_part(progress: Progress) -> dict[str, Any]:
    """What `progress.html` shows."""
    running = client().running([progress.batch], _RUNNING_RUNS) if progress.state == "running" else []
    return {"progress": progress, "command": runner().missing_command(progress), "running": running_table(running)}


def _selection(progress: Progress) -> Selection:
    first, second, solver, puzzle = map(fields.text, ("x", "y", "solver", "puzzle"))
    return Selection(
        batches=(progress.batch,),
        measure=fields.choice("measure", MEASURES),
        solvers=(solver,) if solver else (),
        puzzles=(puzzle,) if puzzle else (),
        pair=(first, second),
    )


def _findings_soon(selection: Selection) -> tuple[Summary | None, Gallery | None]:
    if not (figures := _figures.soon(selection, partial(client().figures, selection))):
        return None, None
    return figures.summary, _galleries.soon(selection, partial(gallery_of, figures))


def _findings(progress: Progress) -> tuple[Summary, Gallery]:
    selection = _selection(progress)
    key = selection if progress.state == "finished" else (selection, progress.done)
    figures = _figures.eventually(key, partial(client().figures, selection))
    return figures.summary, _galleries.eventually(key, partial(gallery_of, figures))


def _results_soon(results: BatchResults, progress: Progress) -> dict[str, Any] | None:
    mill, batch, finished = client(), progress.batch, progress.state == "finished"
    number, order = fields.number("page") or 1, Order.parse(fields.text("sort"))

    def find() -> dict[str, Any]:
        table = results.table(_PUZZLES_A_PAGE, number, order)
        replays = replays_of(results, table, _REPLAYS) if finished else []
        reused, cautions = results.reused_runs(), mill.cautions(batch=batch)
        return {"table": table, "page": number, "reused": reused, "replays": replays, "cautions": cautions}

    found = _results.soon((batch, finished, number, order), find)
    if found and not found["table"].lines:
        abort(404, f"Batch {batch} has no page {number}.")
    return found
