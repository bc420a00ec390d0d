"""Checking solutions and printing how they fared: one in full, or a folder of them as a table."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from puzzlemill.analysis.text_table import Badge, Filename, Number, Phrase, TextTable
from puzzlemill.cli.render.output import print_records, write_records
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, say
from puzzlemill.client.intake import note_skipped
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.text import Text as FileText
from puzzlemill.core.safe_text import printable
from puzzlemill.core.units import count_text, plural, puzzle_label
from puzzlemill.reading import Source
from puzzlemill.solutions.grading import Mark, Marking, Pairing, mark_replay
from puzzlemill.solutions.solution_files import open_text, replay

_MARKS = ("correct", "wrong", "unreadable", "unmatched", "missing")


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
    verdict = played.verdict
    if style != "table":
        write_records(style, list(Mark.__annotations__), [mark_replay(source, text.path, played)])
    elif verdict:
        puzzle = puzzle_label(source.path, source.index, source.name)
        say(printable(f"{text.path}: correct; it solves {puzzle} in {plural(verdict.length, 'move')}"))
    else:
        say(printable(f"{text.path}{f':{played.line}' if played.line else ''}: {verdict.problem}"))
        say(f"\nThe board after {plural(verdict.length, 'move')}:\n\n{source.puzzle.sketch(verdict.state)}")
    return bool(verdict)


def check_folder(sources: Sequence[Source], folder: str, style: str) -> bool:
    """Whether there are solutions, and all are right. A missing one is shown, but is no failure."""
    marking = Marking(sources, folder)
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
