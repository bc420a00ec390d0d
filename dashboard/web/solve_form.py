"""The Solve page: from a typed grid, a pasted text or an upload to a batch of bounded work."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from puzzlemill.client.options import make_request
from puzzlemill.core.errors import InputError, ServiceError, UsageError
from puzzlemill.core.memory import fair_share
from puzzlemill.core.registry import family_names
from puzzlemill.core.units import plural, puzzle_label
from puzzlemill.dashboard.markup import clipped
from puzzlemill.dashboard.web import fields
from puzzlemill.dashboard.web.context import client, runner
from puzzlemill.reading import ReadOptions, Source, format_names, read_data
from puzzlemill.scheduler.plan import Plan
from puzzlemill.scheduler.request import Request

routes = Blueprint("solving", __name__)
MOST_BYTES = 1 << 20
MOST_PUZZLES = 100
MOST_RUNS = 1000
MOST_SECONDS = 60
MOST_MEMORY = 2 << 30
BUDGET_SECONDS = 600
_SIDES = ("3", "4", "5")
_TYPED = "typed board"
_SHOWN_PROBLEMS = 8
_SHOWN_WARNINGS = 3
_LARGER_WORK = "`puzzlemill submit` takes any number"


@routes.get("/solve")
def form() -> str:
    return _form([])


@routes.post("/solve")
def solve() -> ResponseReturnValue:
    try:
        asked = _request()
        sources, refusals = _read()
        if refusals:
            return _form(refusals), 400
        plan = Plan(replace(asked, name=sources[0].path), runner().catalogue)
        runs = _count_runs(plan, sources)
        batch = client().start(plan, sources)
    except UsageError as error:
        return _form([str(error)]), 400
    except ServiceError as error:
        return _form([f"Nothing was solved, because a service is away: {error}"]), 503
    _pass_on_warnings(sources)
    if batch and runs == 1:
        (record,) = batch.runs()
        return redirect(url_for("runs.page", run=record.run), 303)
    return redirect(url_for("batches.page", batch=batch and batch.id), 303)


def _form(problems: Sequence[str]) -> str:
    solvers: dict[str, list[str]] = {}
    for family, known in runner().catalogue.algorithms.items():
        for name in known:
            solvers.setdefault(name, []).append(family)
    return render_template(
        "solve.html",
        problems=problems[:_SHOWN_PROBLEMS],
        more_problems=len(problems) > _SHOWN_PROBLEMS,
        side=_side(),
        sides=_SIDES,
        solvers=solvers,
        catalogue=runner().catalogue.algorithms,
        families=family_names(),
        formats=format_names(),
        most={"bytes": MOST_BYTES, "puzzles": MOST_PUZZLES, "runs": MOST_RUNS, "seconds": MOST_SECONDS},
    )


def _request() -> Request:
    name, parameters = fields.text("solver") or "auto", fields.text("parameters")
    return make_request(
        solver=f"{name}:{parameters}" if parameters else name,
        time_limit=fields.number("time_limit", 1, MOST_SECONDS) or MOST_SECONDS,
        memory_limit=min(MOST_MEMORY, fair_share(runner().slots)) if client().backend.is_local else MOST_MEMORY,
        budget=BUDGET_SECONDS,
        queue=runner().queue,
        restarts=fields.number("restarts", 1, MOST_RUNS) or 1,
        seed=fields.number("seed", -fields.LARGEST_NUMBER) or 0,
    )


def _read() -> tuple[list[Source], list[str]]:
    """The puzzles, and why any were refused."""
    data, path = _input()
    items = list(islice(read_data(data, path, _read_options()), MOST_PUZZLES + 1))
    refusals = [_refusal_text(item) for item in items if isinstance(item, InputError)]
    if len(items) > MOST_PUZZLES and not refusals:
        raise UsageError(f"There are more than the {MOST_PUZZLES} puzzles that the page takes; {_LARGER_WORK}")
    return [item for item in items if isinstance(item, Source)], refusals


def _refusal_text(refusal: InputError) -> str:
    return f"Line {refusal.line}: {refusal.cause}" if refusal.line and refusal.path != _TYPED else refusal.cause


def _input() -> tuple[bytes | str, str]:
    """The text to read, and its name in the history."""
    upload, pasted = request.files.get("file"), request.form.get("text", "")
    way = fields.choice("input", ("grid", "text", "file")) or ("file" if upload else "text")
    if way == "grid":
        return _typed_board(), _TYPED
    if way == "text":
        if not pasted.strip():
            raise UsageError("The text is empty; paste a puzzle into it")
        return pasted, "pasted text"
    if not upload:
        raise UsageError("No file is chosen; choose one to upload")
    return upload.read(), clipped(re.split(r"[/\\]", upload.filename or "")[-1]) or "upload"


def _side() -> int:
    side = request.values.get("side", "")
    return int(side) if side in _SIDES else 4


def _typed_board() -> str:
    side, cells = _side(), [cell.strip() or "0" for cell in request.form.getlist("cell")]
    if len(cells) != side * side:
        raise UsageError(f"A grid of {side} by {side} needs {side * side} cells, not {len(cells):,}")
    for place, cell in enumerate(cells):
        if not re.fullmatch("[0-9]{1,2}", cell) or int(cell) >= len(cells):
            where = f"Row {place // side + 1}, column {place % side + 1}"
            raise UsageError(f"{where} has {clipped(cell, 12)}; the tiles are the numbers 1 to {len(cells) - 1}")
    counts = Counter(map(int, cells))
    if counts[0] != 1:
        raise UsageError(f"The grid has {plural(counts[0], 'blank')}; leave exactly one field empty, or 0")
    return "/".join(" ".join(cells[first : first + side]) for first in range(0, len(cells), side))


def _read_options() -> ReadOptions:
    rows, columns = fields.number("rows", 1, 9999), fields.number("columns", 1, 9999)
    side = rows or columns
    return ReadOptions(
        family=fields.choice("family", family_names()),
        input_format=fields.text("input_format"),
        size=(rows or side, columns or side) if side else None,
        red=fields.text("red"),
        goal=fields.text("goal"),
        split=fields.choice("split", ("any", "upright")),
    )


def _count_runs(plan: Plan, sources: Sequence[Source]) -> int:
    (fitting,) = plan.solvers
    if unfit := {source.puzzle.family for source in sources} - set(fitting):
        spec = next(iter(fitting.values())).spec
        raise UsageError(f"The solver {spec} does not fit {min(unfit)}; choose another, such as auto")
    runs = sum(plan.runs_for(source.puzzle.family) for source in sources)
    if runs > MOST_RUNS:
        raise UsageError(f"That makes {runs:,} runs, and the page takes {MOST_RUNS:,}; {_LARGER_WORK}")
    return runs


def _pass_on_warnings(sources: Sequence[Source]) -> None:
    """The next page shows them. They travel in a cookie, so they are few and short."""
    warnings = [
        f"{puzzle_label(each.path, each.index, each.name)}: {warning}" for each in sources for warning in each.warnings
    ]
    for warning in warnings[:_SHOWN_WARNINGS]:
        flash(clipped(warning, 240))
    if len(warnings) > _SHOWN_WARNINGS:
        flash(f"{plural(len(warnings) - _SHOWN_WARNINGS, 'more warning')}; `puzzlemill submit --dry-run` lists them.")
