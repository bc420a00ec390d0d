"""`submit --dry-run`: what the files hold, and how many runs would follow."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import TypedDict

from puzzlemill.cli.exports import export
from puzzlemill.cli.intake import Intake
from puzzlemill.cli.terminal import note, print_table, say
from puzzlemill.scheduler.request import Plan

from puzzlemill.core.units import count_text, plural, puzzle_label
from puzzlemill.reading import Source

_LONGEST_TABLE = 200


class Recognised(TypedDict):
    source: str
    index: int
    name: str | None
    family: str
    format: str
    size: str
    goal: str
    runs: int
    warnings: list[str]


def preview(intake: Intake, plan: Plan, style: str) -> bool:
    """Whether a submission would have taken every puzzle."""
    found = (_recognised(source, plan) for source in intake)
    if style == "csv":
        export(
            style, list(Recognised.__annotations__), ({**row, "warnings": "; ".join(row["warnings"])} for row in found)
        )
    elif style != "table":
        export(style, list(Recognised.__annotations__), found)
    elif len(first := list(islice(found, _LONGEST_TABLE + 1))) > _LONGEST_TABLE:
        _print_summary(chain(first, found))
    elif first:
        headers = ["*Puzzle", "Family", "Format", "Size", "*Goal", ">Runs", "*Warnings"]
        print_table(headers, map(_row, first))
    whole = intake.close(plan)
    runs = sum(count * plan.runs_for(family) for family, count in intake.families.items())
    total = f"{plural(intake.families.total(), 'puzzle')} would give {plural(runs, 'run')}. Nothing was stored."
    (say if style == "table" else note)(total)
    return whole


def _recognised(source: Source, plan: Plan) -> Recognised:
    puzzle = source.puzzle
    return Recognised(
        source=source.path,
        index=source.index,
        name=source.name,
        family=puzzle.family,
        format=source.format,
        size="{}x{}".format(*puzzle.size),
        goal=puzzle.goal_name,
        runs=plan.runs_for(puzzle.family),
        warnings=list(source.warnings),
    )


def _row(found: Recognised) -> list[str]:
    label = puzzle_label(found["source"], found["index"], found["name"])
    kind = found["family"], found["format"], found["size"], found["goal"]
    return [label, *kind, count_text(found["runs"]), "; ".join(found["warnings"])]


def _print_summary(found: Iterable[Recognised]) -> None:
    """A row for each kind of puzzle; then every warning."""
    puzzles, runs = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    for each in found:
        kind = each["family"], each["format"], each["size"], each["goal"]
        puzzles[kind] += 1
        runs[kind] += each["runs"]
        for warning in each["warnings"]:
            note(f"{puzzle_label(each['source'], each['index'], each['name'])}: {warning}", "yellow")
    rows = ([*kind, count_text(count), count_text(runs[kind])] for kind, count in puzzles.items())
    print_table(["Family", "Format", "Size", "*Goal", ">Puzzles", ">Runs"], rows)
    note("This is a summary; --format jsonl, json or csv gives every puzzle.", "dim")
