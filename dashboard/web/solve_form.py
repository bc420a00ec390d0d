"""Reading the Solve form: from a typed grid, a pasted text or an upload to a plan of bounded work."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from flask import request

from puzzlemill.client.intake import Plan, recognise
from puzzlemill.client.options import make_request
from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.core.registry import family_names, reading_options
from puzzlemill.core.solving.algorithms import DEFAULT_SOLVER
from puzzlemill.core.system.resources import fair_share
from puzzlemill.dashboard.markup import clipped
from puzzlemill.dashboard.web import fields, tile_grid
from puzzlemill.dashboard.web.context import runner
from puzzlemill.reading import ReadOptions, Source, format_names, read_data

Value = TypeVar("Value")

MOST_BYTES = 1 << 20
MOST_PUZZLES = 100
MOST_RUNS = 1000
MOST_SECONDS = 60
MOST_MEMORY = 2 << 30
BUDGET_SECONDS = 600
_TYPED = "typed board"
_LARGER_WORK = "`puzzlemill submit` takes any number"


class SolveForm:
    """The request's form, read in full. Unless there are `problems`, it has `sources` and a `plan`."""

    def __init__(self) -> None:
        self.problems: dict[str, list[str]] = {}
        """By the name of the field to blame."""
        self.wrong_cells: set[tuple[int, int]] = set()
        self.sources = self._read_sources()
        self.plan = self._read_plan()
        self.runs = self._count_runs(self.plan, self.sources) if self.plan else 0

    def _refuse(self, name: str, *messages: str) -> None:
        if messages:
            self.problems.setdefault(name, []).extend(messages)

    def _field(self, name: str, read: Callable[..., Value], *arguments: object) -> Value | None:
        """What `read` makes of the field; None if it is wrong."""
        try:
            return read(name, *arguments)
        except UsageError as error:
            self._refuse(name, str(error))
            return None

    def _read_sources(self) -> list[Source]:
        options, way = self._read_options(), self._field("input", fields.choice, ("grid", "text", "file"))
        name = "cell" if way == "grid" else way or ("file" if request.files.get("file") else "text")
        given = self._typed_board() if name == "cell" else self._field(name, _upload if name == "file" else _pasted)
        if not given:
            return []
        items = self._field(name, lambda _: list(islice(read_data(*given, options), MOST_PUZZLES + 1))) or []
        self._refuse(name, *(_refusal_text(item) for item in items if isinstance(item, InputError)))
        if len(items) > MOST_PUZZLES:
            self._refuse(name, f"There are more than the {MOST_PUZZLES} puzzles that the page takes; {_LARGER_WORK}")
        return [item for item in items if isinstance(item, Source)]

    def _typed_board(self) -> tuple[str, str] | None:
        side = tile_grid.side_named(request.values.get("side"))
        cells = [cell.strip() for cell in tile_grid.cropped(request.form.getlist("cell"), side)]
        messages, self.wrong_cells = tile_grid.faults(cells, side)
        self._refuse("cell", *messages)
        return None if messages else (tile_grid.as_text(cells, side), _TYPED)

    def _read_options(self) -> ReadOptions:
        rows, columns = (self._field(name, fields.number, 1, 9999) for name in ("rows", "columns"))
        side = rows or columns
        return ReadOptions(
            family=self._field("family", fields.choice, family_names()),
            input_format=self._field("input_format", fields.choice, format_names()),
            size=(rows or side, columns or side) if side else None,
            **{option.name: self._field(option.name, reading_option) for option in reading_options()},
        )

    def _read_plan(self) -> Plan | None:
        catalogue, slots = runner().catalogue, runner().slots
        asked = make_request(
            time_limit=self._field("time_limit", fields.number, 1, MOST_SECONDS) or MOST_SECONDS,
            memory_limit=min(MOST_MEMORY, fair_share(slots)) if runner().is_local else MOST_MEMORY,
            budget=BUDGET_SECONDS,
            queue=runner().queue,
            restarts=self._field("restarts", fields.number, 1, MOST_RUNS) or 1,
            seed=self._field("seed", fields.number, -fields.LARGEST_NUMBER) or 0,
        )
        name, parameters = self._field("solver", fields.text) or DEFAULT_SOLVER, self._field("parameters", fields.text)
        known = any(name in algorithms for algorithms in catalogue.algorithms.values())
        asked = replace(asked, solvers=(f"{name}:{parameters}" if parameters else name,))
        return self._field("parameters" if known else "solver", lambda _: Plan(asked, catalogue))

    def _count_runs(self, plan: Plan, sources: Sequence[Source]) -> int:
        if unfit := {source.puzzle.family for source in sources} - plan.families:
            spec = plan.request.solvers[0]
            self._refuse(
                "solver", f"The solver {spec} does not fit {min(unfit)}; choose another, such as {DEFAULT_SOLVER}"
            )
        runs = self._field("solver", lambda _: sum(found.runs for found in recognise(sources, plan))) or 0
        if runs > MOST_RUNS:
            message = f"That makes {runs:,} runs, and the page takes {MOST_RUNS:,}; {_LARGER_WORK}"
            self._refuse("restarts" if plan.request.restarts > 1 else "parameters", message)
        return runs


def reading_option(name: str) -> str | None:
    """The value of a field that a family declares, such as `goal`."""
    if value := fields.text(name):
        next(option for option in reading_options() if option.name == name).validate(value)
    return value


def _pasted(name: str) -> tuple[bytes | str, str]:
    """The text to read, and its name in the history."""
    if not (text := request.form.get(name, "")).strip():
        raise UsageError("The text is empty; paste a puzzle into it")
    return text, "pasted text"


def _upload(name: str) -> tuple[bytes | str, str]:
    if not (upload := request.files.get(name)):
        raise UsageError("No file is chosen; choose one to upload")
    return upload.read(), clipped(re.split(r"[/\\]", upload.filename or "")[-1]) or "upload"


def _refusal_text(refusal: InputError) -> str:
    return f"Line {refusal.line}: {refusal.cause}" if refusal.line and refusal.path != _TYPED else refusal.cause
