"""`submit --dry-run`: what the files hold, and how many runs would follow."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

from puzzlemill.analysis.text_table import Filename, Number, Phrase, TextCell, TextTable, Word
from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import note, print_table, say
from puzzlemill.client.dry_run import Recognised, recognise
from puzzlemill.client.intake import Intake
from puzzlemill.core.units import count_text, plural, puzzle_label
from puzzlemill.scheduler.submitting.request import Plan

_MOST_PUZZLES = 200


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
    elif len(first := list(islice(found, _MOST_PUZZLES + 1))) > _MOST_PUZZLES:
        _print_summary(chain(first, found))
    elif first:
        print_table(TextTable([_puzzle_row(each) for each in first]))
    whole = intake.close(plan)
    runs = sum(count * plan.runs_for(family) for family, count in intake.families.items())
    total = f"{plural(intake.families.total(), 'puzzle')} would give {plural(runs, 'run')}. Nothing was stored."
    (say if style == "table" else note)(total)
    return whole


def _puzzle_row(found: Recognised) -> list[TextCell]:
    return [
        Filename("Puzzle", puzzle_label(found.source, found.index, found.name)),
        *_kind_cells(found),
        Number("Runs", count_text(found.runs)),
        Phrase("Warnings", "; ".join(found.warnings)),
    ]


def _kind_cells(found: Recognised) -> tuple[TextCell, ...]:
    return (
        Word("Family", found.family),
        Word("Format", found.format),
        Word("Size", found.size),
        Phrase("Goal", found.goal),
    )


def _print_summary(found: Iterable[Recognised]) -> None:
    """A row for each kind of puzzle; then every warning."""
    puzzles, runs = Counter[tuple[TextCell, ...]](), Counter[tuple[TextCell, ...]]()
    for each in found:
        kind = _kind_cells(each)
        puzzles[kind] += 1
        runs[kind] += each.runs
        for warning in each.warnings:
            note(f"{puzzle_label(each.source, each.index, each.name)}: {warning}", "yellow")
    rows = [
        [*kind, Number("Puzzles", count_text(puzzles[kind])), Number("Runs", count_text(runs[kind]))]
        for kind in puzzles
    ]
    print_table(TextTable(rows, ["This is a summary; --format jsonl, json or csv gives every puzzle."]))
