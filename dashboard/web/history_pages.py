"""The listings: runs, as a page and as CSV; the best solutions; and one puzzle with all its runs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from flask import Blueprint, Response, abort

from puzzlemill.analysis.run_text import best_table
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.client.connection import Client
from puzzlemill.client.listing import csv_lines
from puzzlemill.dashboard.report import LONGEST_REPLAY
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import client
from puzzlemill.dashboard.web.run_filters import Query, filtered_page, given_filters
from puzzlemill.drawing import player_html, still_html

routes = Blueprint("history", __name__)
_ROWS_A_PAGE = 50
_LINES_A_BLOCK = 500
_MOST_NAMES = 12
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


@routes.get("/runs")
def runs() -> tuple[str, int]:
    return filtered_page("history.html", lambda: _runs_query(given_filters()), sorts=_SORTS)


@routes.get("/runs.csv")
def runs_csv() -> Response:
    listing = client().history(sort=_sort(), **given_filters())
    lines = csv_lines(listing.fields, (record.as_dict() for record in listing))
    blocks: Iterator[str] = iter(lambda: "".join(islice(lines, _LINES_A_BLOCK)), "")
    first = next(blocks)  # A wrong filter is raised here, while there can still be an error page.
    headers = {"Content-Disposition": "attachment; filename=runs.csv"}
    return Response(chain([first], blocks), mimetype="text/csv", headers=headers)


@routes.get("/best")
def best() -> tuple[str, int]:
    def read_query() -> Query:
        page, offset = _page()
        listing = client().best(limit=_ROWS_A_PAGE + 1, offset=offset, **given_filters())

        def find() -> dict[str, Any]:
            found = _paged(list(listing), page)
            return found | {"table": best_table(found["rows"])}

        return find

    return filtered_page("best.html", read_query)


@routes.get("/puzzles/<puzzle_hash>")
def puzzle(puzzle_hash: str) -> tuple[str, int]:
    names = client().puzzle_names(puzzle_hash, _MOST_NAMES + 1)
    if not names:
        abort(404, "The history has no such puzzle. Its batches may have been deleted by `puzzlemill db prune`.")

    def read_query() -> Query:
        mill, find_runs = client(), _runs_query({"puzzle_hash": puzzle_hash})
        return lambda: find_runs() | _about_puzzle(mill, puzzle_hash)

    shown = {"names": names[:_MOST_NAMES], "more_names": len(names) > _MOST_NAMES}
    return filtered_page("puzzle.html", read_query, puzzle_hash=puzzle_hash, **shown)


def _runs_query(filters: dict[str, Any]) -> Query:
    mill, (page, offset) = client(), _page()
    listing = mill.history(sort=_sort(), limit=_ROWS_A_PAGE + 1, offset=offset, **filters)

    def find() -> dict[str, Any]:
        found = _paged([replace(record, moves=None) for record in listing], page)
        count = mill.count(**filters) if found["more"] or page > 1 else len(found["rows"])
        doubt = mill.misspelling(filters["solver"]) if filters.get("solver") else None
        return found | {"count": count, "doubt": doubt}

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
