"""The Solve page: its form, the batch that it stores, and the boards that its script asks for."""

import math
import secrets
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from puzzlemill.client.intake import Plan
from puzzlemill.core import registry
from puzzlemill.core.errors import InputError, ServiceError, UsageError
from puzzlemill.core.solving.algorithms import DEFAULT_SOLVER
from puzzlemill.core.units import plural, puzzle_label
from puzzlemill.dashboard.markup import clipped
from puzzlemill.dashboard.web import fields, solve_form, tile_grid
from puzzlemill.dashboard.web.context import client, runner
from puzzlemill.dashboard.web.fields import with_field_names
from puzzlemill.dashboard.web.run_pages import find_loaded_run
from puzzlemill.dashboard.web.solve_form import SolveForm
from puzzlemill.puzzles.tiles.rules import Tiles
from puzzlemill.reading import ReadOptions, Source, format_names, puzzle_file, read_data

routes = Blueprint("solving", __name__)
_SHOWN_WARNINGS = 3
_DOUBLE_CLICK_SECONDS = 30
_storing = threading.Lock()
_stored: dict[int, tuple[float, str]] = {}
"""By the hash of a form that was lately sent: when, and the page of its batch."""


@routes.get("/solve")
def form() -> str:
    run = fields.number("run")
    return _form_page(MultiDict((_fields_of_run(run) if run else {}) | request.args.to_dict(flat=False)), {})


@routes.post("/solve")
def solve() -> ResponseReturnValue:
    try:
        read = SolveForm()
        if read.problems or read.plan is None:
            return _form_page(request.values, read.problems, read.wrong_cells), 400
        sources = _as_first_read(read.sources)
        location = _store_once(read.plan, sources, read.runs)
    except ServiceError as error:
        return _form_page(request.values, {"": [f"Nothing was solved, because a service is away: {error}"]}), 503
    _pass_on_warnings(read.plan, sources)
    return redirect(location, 303)


@routes.post("/solve/grid")
def grid() -> ResponseReturnValue:
    """The form's values for the pasted `text`, if it is one board that fits the grid."""
    items = list(islice(read_data(request.form.get("text", ""), "", ReadOptions(family=Tiles.family)), 2))
    only = items[0] if len(items) == 1 and isinstance(items[0], Source) and not items[0].warnings else None
    return (only and tile_grid.grid_fields(only.puzzle)) or {}


@routes.post("/solve/shuffle")
def shuffle() -> ResponseReturnValue:
    """The form's values for a board that can reach the `goal`, or the `problem` with that."""
    side = tile_grid.side_named(request.form.get("side"))
    in_order = tile_grid.as_text(list(map(str, range(side * side))), side)
    try:
        (item,) = read_data(in_order, "", ReadOptions(goal=solve_form.reading_option("goal")))
        if isinstance(item, InputError):
            raise UsageError(item.cause)
    except UsageError as error:
        return {"problem": with_field_names(str(error))}
    assert isinstance(item.puzzle, Tiles)
    return tile_grid.grid_fields(tile_grid.shuffled(item.puzzle)) or {}


def _form_page(
    given: MultiDict[str, str], problems: dict[str, list[str]], wrong_cells: Collection[tuple[int, int]] = ()
) -> str:
    solvers: dict[str, list[str]] = {}
    catalogue = runner().catalogue.algorithms
    for family, known in catalogue.items():
        for name in known:
            solvers.setdefault(name, []).append(family)
    side = tile_grid.side_named(given.get("side"))
    return render_template(
        "solve.html",
        given=given,
        problems=problems,
        wrong_cells=wrong_cells,
        side=side,
        sides=tile_grid.SIDES,
        cells=tile_grid.padded(given.getlist("cell"), side),
        solvers=solvers,
        chosen_solver=given.get("solver", DEFAULT_SOLVER),
        catalogue=catalogue,
        randomised=[name for name, on in solvers.items() if any(catalogue[family][name].randomised for family in on)],
        families=registry.family_names(),
        formats=format_names(),
        limits=solve_form,
        nonce=secrets.token_hex(8),
    )


def _fields_of_run(run: int) -> dict[str, Any]:
    found, puzzle = find_loaded_run(run)
    record = found.record
    name, _, parameters = record.spec.partition(":")
    seconds = math.ceil(record.time_limit or solve_form.MOST_SECONDS)
    return (tile_grid.grid_fields(puzzle) or {"input": "text", "text": puzzle_file(puzzle).text}) | {
        **registry.family(puzzle.family).rule_options(puzzle),
        "solver": name,
        "parameters": parameters,
        "seed": str(record.seed or ""),
        "time_limit": str(seconds) if seconds < solve_form.MOST_SECONDS else "",
    }


def _as_first_read(sources: list[Source]) -> list[Source]:
    """A run's puzzle that comes back unchanged keeps the name of its file, and that file's names for its cars."""
    with suppress(UsageError):
        if len(sources) == 1 and (run := fields.number("run")):
            found, (source,) = client().stored_run(run), sources
            record, puzzle = found.record, found.puzzle
            if puzzle and puzzle == source.puzzle and puzzle_file(puzzle).puzzle.labels == source.puzzle.labels:
                return [replace(source, puzzle=puzzle, path=record.source, index=record.index, name=record.name)]
    return sources


def _store_once(plan: Plan, sources: Sequence[Source], runs: int) -> str:
    """Returns the page of the batch, or of its only run. A double click sends the same form twice."""
    plan = Plan(replace(plan.request, name=sources[0].path), plan.catalogue)
    key = hash((*request.form.items(multi=True), *(source.puzzle.encode() for source in sources)))
    with _storing:
        for old in [old for old, (at, _) in _stored.items() if time.monotonic() - at > _DOUBLE_CLICK_SECONDS]:
            del _stored[old]
        if "nonce" in request.form and key in _stored:
            return _stored[key][1]
        batch = client().start(plan, sources)
        assert batch is not None
        location = url_for("batches.page", batch=batch.id)
        if runs == 1:
            (record,) = batch.runs()
            location = url_for("runs.page", run=record.run)
        _stored[key] = time.monotonic(), location
    return location


def _pass_on_warnings(plan: Plan, sources: Sequence[Source]) -> None:
    """The next page shows them. They travel in a cookie, so they are few and short."""
    if plan.request.restarts > 1 and not plan.randomised:
        name = clipped(plan.request.solvers[0].partition(":")[0])
        flash(f"The field “Restarts” had no effect: {name} is not randomised, so it runs once on each puzzle.")
    warnings = [
        f"{puzzle_label(each.path, each.index, each.name)}: {warning}" for each in sources for warning in each.warnings
    ]
    for warning in warnings[:_SHOWN_WARNINGS]:
        flash(clipped(warning, 240))
    if len(warnings) > _SHOWN_WARNINGS:
        flash(f"{plural(len(warnings) - _SHOWN_WARNINGS, 'more warning')}; each run's page has its puzzle's.")
