"""The pages of `stats` and `compare`."""

from typing import Any

from flask import Blueprint, request

from puzzlemill.analysis.comparison_text import comparison_table, differences_table
from puzzlemill.analysis.measures import MEASURES
from puzzlemill.analysis.stats_text import stats_table
from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import client
from puzzlemill.dashboard.web.run_filters import Query, filtered_page, given_filters

routes = Blueprint("analysis", __name__)
_MOST_GROUPS = 1000
_MOST_DIFFERENCES = 100


@routes.get("/stats")
def stats() -> tuple[str, int]:
    by = [name for name in request.args.getlist("by") if name]

    def read_query() -> Query:
        listing = client().stats(by=by, measure=fields.choice("measure", MEASURES), **given_filters())

        def find() -> dict[str, Any]:
            groups = list(listing)
            return {"table": groups and stats_table(groups[:_MOST_GROUPS]), "groups": len(groups)}

        return find

    return filtered_page("stats.html", read_query, by=by, keys=client().stats_keys())


@routes.get("/compare")
def compare() -> tuple[str, int]:
    def read_query() -> Query:
        mill, a, b = client(), fields.text("a"), fields.text("b")
        if not (a or b):
            return dict
        if not (a and b):
            raise UsageError("name both sides: two solvers, or two batches")
        asked = {"measure": fields.choice("measure", MEASURES), "puzzle": fields.text("puzzle"), **given_filters()}

        def find() -> dict[str, Any]:
            found = mill.compare(a, b, limit=_MOST_DIFFERENCES, **asked)
            return {"comparison": found, "table": comparison_table(found), "differences": differences_table(found)}

        return find

    return filtered_page("compare.html", read_query, specs=client().solver_specs())
