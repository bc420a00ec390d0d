"""Checking files without storing anything: puzzles for `submit --dry-run`, and solutions for `verify`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from textwrap import shorten

from puzzlemill.analysis.text_table import Badge, Filename, Number, Phrase, TextCell, TextTable, Word
from puzzlemill.api import solve
from puzzlemill.cli.render.output import print_records, write_records
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, print_table, say
from puzzlemill.client.intake import Intake, Plan, Recognised, note_skipped, recognise
from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.text import Text as FileText
from puzzlemill.core.safe_text import printable
from puzzlemill.core.units import count_text, plural, puzzle_label
from puzzlemill.reading import Source
from puzzlemill.solutions.grading import Claims, Mark, Marking, Pairing, mark_replay
from puzzlemill.solutions.solution_files import CLAIM, open_text, replay

_MOST_PUZZLES = 200
_LONGEST_CAUSE = 400


def print_dry_run(plan: Plan, style: str) -> bool:
    """Whether a submission would have taken every puzzle."""
    if entrants := plan.catalogue.entrants:
        _print_entrants(entrants, style)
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


def _print_entrants(entrants: Sequence[Description], style: str) -> None:
    """In a format for programs, the records are the puzzles, so this goes to standard error."""
    plans = {
        each.name: shorten(f"nothing: {each.failure}", _LONGEST_CAUSE) if each.failure else each.summary
        for each in entrants
    }
    if style == "table":
        print_table(TextTable([[Word("Entrant", name), Phrase("Will run", plan)] for name, plan in plans.items()]))
    else:
        for name, plan in plans.items():
            note(f"The entrant {name} will run {plan}")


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


_MARKS = ("correct", "wrong", "undecided", "unreadable", "unmatched", "missing")
_search = partial(solve, time_limit=10)
"""For a file which says that there is no solution."""


def _puzzle_for(sources: Sequence[Source], path: str, text: FileText) -> Source:
    """The only puzzle, or the one that the solution names or solves. Raises `UsageError`."""
    position = Pairing(sources).mark(PurePath(PurePath(path).name), text)[0] if len(sources) > 1 else 0
    if position is None:
        raise UsageError(f"there are {len(sources):,} puzzles; say which one {path} solves with its file and --index")
    return sources[position]


def check_file(sources: Sequence[Source], path: str, style: str) -> bool:
    """Whether the solution is right."""
    with open_text(path) as text:
        source = _puzzle_for(sources, path, text)
        played = replay(source.puzzle, text)
    verdict, mark = played.verdict, Claims(_search).checked(source.puzzle, mark_replay(source, text.path, played))
    if style != "table":
        write_records(style, list(Mark.__annotations__), [mark])
    elif mark["status"] == "correct":
        puzzle = puzzle_label(source.path, source.index, source.name)
        solved = f"it solves {puzzle} in {plural(verdict.length, 'move')}" if verdict else f"{puzzle} has no solution"
        say(printable(f"{text.path}: correct; {solved}"))
    else:
        say(printable(f"{text.path}{f':{played.line}' if played.line else ''}: {mark['problem']}"))
        if played.notation != CLAIM:
            say(f"\nThe board after {plural(verdict.length, 'move')}:\n\n{source.puzzle.sketch(verdict.state)}")
    return mark["status"] == "correct"


def check_folder(sources: Sequence[Source], folder: str, style: str) -> bool:
    """Whether there are solutions, and all are right. A missing one is shown, but is no failure."""
    marking = Marking(sources, folder, Claims(_search))
    marks = list(marking)
    print_records(style, list(Mark.__annotations__), marks, _mark_table, most=None, as_dict=dict)
    note_skipped(marking.skipped, "solution")
    counts = Counter[str](mark["status"] for mark in marks)
    note(", ".join(f"{counts[status]:,} {status}" for status in _MARKS if status in counts) + ".")
    return set(counts) - {"missing"} == {"correct"}


def _mark_table(marks: list[Mark]) -> TextTable:
    if len(marks) > LONGEST_TABLE:
        marks = [mark for mark in marks if mark["status"] not in ("correct", "missing")][:LONGEST_TABLE]
        note("Only failures are listed; --format jsonl, json or csv gives every row.", "dim")
    rows = [
        [
            Phrase("Student", mark["student"]),
            Filename("Puzzle", puzzle_label(mark["source"] or "", mark["index"] or 1, mark["name"])),
            Filename("Solution", (mark["solution"] or "") + (f":{mark['line']}" if mark["line"] else "")),
            Badge("Status", mark["status"]),
            Number("Length", count_text(mark["length"])),
            Phrase("Problem", mark["problem"]),
        ]
        for mark in marks
    ]
    return TextTable(rows)
