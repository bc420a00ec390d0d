"""`submit --dry-run`: what the files hold, and how many runs would follow."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import note, print_table, say
from puzzlemill.client.dry_run import Recognised, recognise
from puzzlemill.client.intake import Intake
from puzzlemill.core.units import count_text, plural, puzzle_label
from puzzlemill.scheduler.submitting.request import Plan

_LONGEST_TABLE = 200


def print_dry_run(plan: Plan, style: str) -> bool:
    """Whether a submission would have taken every puzzle."""
    intake = Intake(plan.request, warn=False)
    found = recognise(intake, plan)
    if style == "csv":
        write_records(
            style, Recognised.field_names(), (row.as_dict() | {"warnings": "; ".join(row.warnings)} for row in found)
        )
    elif style != "table":
        write_records(style, Recognised.field_names(), map(Recognised.as_dict, found))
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


def _row(found: Recognised) -> list[str]:
    label = puzzle_label(found.source, found.index, found.name)
    kind = found.family, found.format, found.size, found.goal
    return [label, *kind, count_text(found.runs), "; ".join(found.warnings)]


def _print_summary(found: Iterable[Recognised]) -> None:
    """A row for each kind of puzzle; then every warning."""
    puzzles, runs = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    for each in found:
        kind = each.family, each.format, each.size, each.goal
        puzzles[kind] += 1
        runs[kind] += each.runs
        for warning in each.warnings:
            note(f"{puzzle_label(each.source, each.index, each.name)}: {warning}", "yellow")
    rows = ([*kind, count_text(count), count_text(runs[kind])] for kind, count in puzzles.items())
    print_table(["Family", "Format", "Size", "*Goal", ">Puzzles", ">Runs"], rows)
    note("This is a summary; --format jsonl, json or csv gives every puzzle.", "dim")
