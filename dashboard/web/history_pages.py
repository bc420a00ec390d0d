"""The pages that share the filters of runs: the runs, the best solutions, one puzzle, `stats` and `compare`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from flask import Blueprint, Response, abort, render_template, request

from puzzlemill.analysis.comparison_text import comparison_table, differences_table
from puzzlemill.analysis.measures import MEASURES
from puzzlemill.analysis.run_text import best_table, run_table
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.client.connection import Client
from puzzlemill.client.listing import csv_lines
from puzzlemill.client.records import PrunedError
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status, StoppedBy
from puzzlemill.dashboard.report import LONGEST_REPLAY
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import Background, client
from puzzlemill.drawing import player_html, still_html

routes = Blueprint("history", __name__)
_ROWS_A_PAGE = 50
_LINES_A_BLOCK = 500
_MOST_NAMES = 12
_MOST_GROUPS = 1000
_MOST_DIFFERENCES = 100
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
_AGES = {"1h": "last hour", "1d": "last day", "7d": "last 7 days", "30d": "last 30 days"}
_answers = Background[dict[str, Any]](16)

Query = Callable[[], dict[str, Any]]
"""Finds what a template shows. It runs outside the request."""


@routes.get("/runs")
def runs() -> tuple[str, int]:
    return _filtered_page("history.html", lambda: _runs_query(_given_filters()), sorts=_SORTS)


@routes.get("/runs.csv")
def runs_csv() -> Response:
    listing = client().history(sort=_sort(), **_given_filters())
    lines = csv_lines(listing.fields, (record.as_dict() for record in listing))
    blocks: Iterator[str] = iter(lambda: "".join(islice(lines, _LINES_A_BLOCK)), "")
    first = next(blocks)  # A wrong filter is raised here, while there can still be an error page.
    headers = {"Content-Disposition": "attachment; filename=runs.csv"}
    return Response(chain([first], blocks), mimetype="text/csv", headers=headers)


@routes.get("/best")
def best() -> tuple[str, int]:
    def read_query() -> Query:
        page, offset = _page()
        listing = client().best(limit=_ROWS_A_PAGE + 1, offset=offset, **_given_filters())

        def find() -> dict[str, Any]:
            found = _paged(list(listing), page)
            return found | {"table": best_table(found["rows"])}

        return find

    return _filtered_page("best.html", _with_cautions(read_query))


@routes.get("/puzzles/<puzzle_hash>")
def puzzle(puzzle_hash: str) -> tuple[str, int]:
    names = client().puzzle_names(puzzle_hash, _MOST_NAMES + 1)
    if not names:
        abort(404, "The history has no such puzzle. Its batches may have been deleted by `puzzlemill db prune`.")

    def read_query() -> Query:
        mill, find_runs = client(), _runs_query({"puzzle_hash": puzzle_hash})
        return lambda: find_runs() | _about_puzzle(mill, puzzle_hash)

    shown = {"names": names[:_MOST_NAMES], "more_names": len(names) > _MOST_NAMES}
    return _filtered_page("puzzle.html", read_query, puzzle_hash=puzzle_hash, **shown)


def _runs_query(filters: dict[str, Any]) -> Query:
    mill, (page, offset) = client(), _page()
    listing = mill.history(sort=_sort(), limit=_ROWS_A_PAGE + 1, offset=offset, **filters)

    def find() -> dict[str, Any]:
        found = _paged([replace(record, moves=None) for record in listing], page)
        count = mill.count(**filters) if found["more"] or page > 1 else len(found["rows"])
        doubt = mill.misspelling(filters["solver"]) if filters.get("solver") else None
        return found | {"count": count, "doubt": doubt, "table": run_table(found["rows"], with_batch=True)}

    return find


def _about_puzzle(mill: Client, puzzle_hash: str) -> dict[str, Any]:
    (known,), (first,) = mill.best(puzzle_hash=puzzle_hash), mill.history(limit=1, puzzle_hash=puzzle_hash)
    run = mill.stored_run(known.run or first.run or 0)
    record, rules = run.record, run.puzzle
    playable = record.moves is not None and len(record.moves) <= LONGEST_REPLAY
    return {
        "known": known,
        "record": record,
        "picture": rules and (player_html(rules, record.moves or []) if playable else still_html(rules)),
        "solvers": stats_table(list(mill.stats(puzzle_hash=puzzle_hash))),
    }


def _sort() -> str:
    return fields.choice("sort", _SORTS) or "newest"


def _page() -> tuple[int, int]:
    """Its number, and how many rows come before it."""
    page = fields.number("page") or 1
    return page, (page - 1) * _ROWS_A_PAGE


def _paged(rows: list[Any], page: int) -> dict[str, Any]:
    return {"rows": rows[:_ROWS_A_PAGE], "page": page, "more": len(rows) > _ROWS_A_PAGE}


@routes.get("/stats")
def stats() -> tuple[str, int]:
    by = [name for name in request.args.getlist("by") if name]

    def read_query() -> Query:
        listing = client().stats(by=by, measure=fields.choice("measure", MEASURES), **_given_filters())

        def find() -> dict[str, Any]:
            groups = list(listing)
            return {"table": groups and stats_table(groups[:_MOST_GROUPS]), "groups": len(groups)}

        return find

    return _filtered_page("stats.html", _with_cautions(read_query), by=by, keys=client().stats_keys())


@routes.get("/compare")
def compare() -> tuple[str, int]:
    def read_query() -> Query:
        mill, a, b = client(), fields.text("a"), fields.text("b")
        if not (a or b):
            return dict
        if not (a and b):
            raise UsageError("name both sides: two solvers, or two batches")
        asked = {"measure": fields.choice("measure", MEASURES), "puzzle": fields.text("puzzle"), **_given_filters()}

        def find() -> dict[str, Any]:
            found = mill.compare(a, b, limit=_MOST_DIFFERENCES, **asked)
            return {"comparison": found, "table": comparison_table(found), "differences": differences_table(found)}

        return find

    query = _with_cautions(read_query, compared=(fields.text("a"), fields.text("b")))
    return _filtered_page("compare.html", query, specs=client().solver_specs())


def _given_filters() -> dict[str, Any]:
    """As keywords for the client."""
    return {
        "search": fields.text("q"),
        "batch": fields.text("batch"),
        "family": fields.choice("family", client().families()),
        "solver": fields.text("solver"),
        "status": fields.choice("status", list(Status)),
        "stopped_by": fields.choice("stopped_by", list(StoppedBy)),
        "source": fields.text("source"),
        "since": fields.choice("since", _AGES),
        "puzzle_hash": fields.text("hash"),
    }


def _with_cautions(read_query: Callable[[], Query], **asked: Any) -> Callable[[], Query]:
    """The query, whose answer also says what its figures leave out."""

    def read() -> Query:
        find, mill, filters = read_query(), client(), _given_filters()
        return lambda: (found := find()) and found | {"cautions": mill.cautions(**asked, **filters)}

    return read


def _filtered_page(template: str, read_query: Callable[[], Query], **context: object) -> tuple[str, int]:
    """The template gets what the query has `found`, or the `problem` with it, or neither while it is under way."""
    found, problem = None, None
    try:
        found = _answers.soon(request.full_path, read_query())
    except PrunedError:
        raise
    except UsageError as error:
        problem = str(error)
    if found and found.get("page", 1) > 1 and not found["rows"]:
        abort(404, f"This list has no page {found['page']:,}.")
    choices = {"families": client().families(), "statuses": list(Status), "causes": list(StoppedBy), "ages": _AGES}
    return render_template(template, found=found, problem=problem, **choices, **context), 400 if problem else 200
