"""The filters that the pages about runs share, and the frame of such a page."""

from collections.abc import Callable
from typing import Any

from flask import render_template, request

from puzzlemill.client.records import PrunedError
from puzzlemill.core.errors import UsageError
from puzzlemill.core.solving.result import Status
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import Background, client

AGES = {"1h": "last hour", "1d": "last day", "7d": "last 7 days", "30d": "last 30 days"}
_answers = Background[dict[str, Any]](16)

Query = Callable[[], dict[str, Any]]
"""Finds what a template shows. It runs outside the request."""


def given_filters() -> dict[str, Any]:
    """As keywords for the client."""
    return {
        "search": fields.text("q"),
        "batch": fields.text("batch"),
        "family": fields.choice("family", client().families()),
        "solver": fields.text("solver"),
        "status": fields.choice("status", list(Status)),
        "source": fields.text("source"),
        "since": fields.choice("since", AGES),
        "puzzle_hash": fields.text("hash"),
    }


def filtered_page(template: str, read_query: Callable[[], Query], **context: object) -> tuple[str, int]:
    """The template gets what the query has `found`, or the `problem` with it, or neither while it is under way."""
    found, problem = None, None
    try:
        found = _answers.soon(request.full_path, read_query())
    except PrunedError:
        raise
    except UsageError as error:
        problem = str(error)
    choices = {"families": client().families(), "statuses": list(Status), "ages": AGES}
    return render_template(template, found=found, problem=problem, **choices, **context), 400 if problem else 200
