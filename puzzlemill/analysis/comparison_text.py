"""The table and the notes of `compare`."""

from collections.abc import Iterator

from puzzlemill.analysis.comparison import Comparison
from puzzlemill.analysis.measures import MEASURES
from puzzlemill.analysis.run_text import goal_cells
from puzzlemill.analysis.text_table import NO_ANSWER, Filename, Number, Phrase, TextTable, range_text
from puzzlemill.core.units import count_text, plural, puzzle_label, seconds_text


def comparison_table(found: Comparison) -> TextTable:
    """The two distributions. Its notes are what follows from them, after the verdict."""
    measure, unit = MEASURES[found.measure], "round" if found.effort and found.unit == "run" else found.unit
    rows = [
        [
            Phrase("Side", found[side]),
            Number(f"{unit.capitalize()}s", count_text(found[f"{side}_samples"])),
            Number("No answer", count_text(found[f"{side}_unanswered"] or None)),
            Number(f"Median {measure.noun}", measure.text(found[f"{side}_median"]) or NO_ANSWER),
            Number("95% interval", range_text(measure.text, found[f"{side}_low"], found[f"{side}_high"])),
        ]
        for side in "ab"
        if found[f"{side}_samples"]
    ]
    return TextTable(rows, [*_effect(found), *(() if found.effort else _speed(found)), *_tally(found)])


def differences_table(found: Comparison, most: int | None = None) -> TextTable:
    """The puzzles on which the best solutions differ. It is empty if only one puzzle was compared."""
    listed = found.differences[:most]
    rows = [
        [
            Filename("Puzzle", puzzle_label(each.source, each.index, each.name), detail=goal.text),
            Number(found.a, _outcome(each.a_length, each.a_status)),
            Number("Time", seconds_text(each.a_seconds)),
            Number(found.b, _outcome(each.b_length, each.b_status)),
            Number("Time", seconds_text(each.b_seconds)),
            Phrase("Winner", each.winner),
            goal,
        ]
        for each, goal in zip(listed, goal_cells(listed), strict=True)
    ]
    return TextTable(rows if found.puzzles > 1 else [])


def _outcome(length: int | None, status: str) -> str:
    return count_text(length) or (NO_ANSWER if status == "open" else status)


def _factor(found: Comparison, name: str) -> tuple[str, str]:
    """A ratio and its interval, turned so that the ratio is at least 1."""
    ratio, low, high = found[name], found[f"{name}_low"], found[f"{name}_high"]
    if ratio < 1:
        ratio, low, high = 1 / ratio, high and 1 / high, low and 1 / low
    if low and high and high > 1000 * low:
        return f"{ratio:,.2f} times", " (from too few to say by how much)"
    return f"{ratio:,.2f} times", f" (95% interval {low:,.2f} to {high:,.2f})" if low and high else ""


def _effect(found: Comparison) -> Iterator[str]:
    if found.effect:
        yield f"Effect size: {found.effect:+.2f}, where +1 is {found.a} always ahead and -1 always behind."
    if found.effect and found.ratio:
        more, less = (found.a, found.b) if found.ratio < 1 else (found.b, found.a)
        times, interval = _factor(found, "ratio")
        yield f"On the median puzzle, {more} has {times} the {MEASURES[found.measure].noun} of {less}{interval}."
    if found.spare_restarts:
        spare = plural(found.spare_restarts, "round" if found.effort else "restart")
        yield f"Left out: {spare}, so that both sides have as many on each puzzle."


def _speed(found: Comparison) -> Iterator[str]:
    if found.speedup is not None:
        ahead, count = (found.a, found.a_faster) if found.speedup >= 1 else (found.b, found.b_faster)
        times, interval = _factor(found, "speedup")
        share = f", and faster on {count:,} of {plural(found.timed, 'puzzle')}" if found.puzzles > 1 else ""
        opening = "Counting only solved runs" if found.side_by_side else "Timed apart, perhaps under different loads"
        yield f"{opening}, {ahead} is {times} as fast on average{interval}{share}."
    if found.runs_apart:
        yield f"Not timed: {plural(found.runs_apart, 'run')} not done side by side with the other side's."
    elif shared := found.both_solved - found.timed:
        yield f"Not timed: {plural(shared, 'puzzle')} where one side reused the other's runs; see --rerun."


def _tally(found: Comparison) -> Iterator[str]:
    losses = f"{found.losses:,} {'loss' if found.losses == 1 else 'losses'}"
    tally = f"{plural(found.wins, 'win')}, {losses}, {plural(found.ties, 'tie')}"
    if found.puzzles:
        basis = "median round" if found.effort else "best solution"
        yield f"By {basis} alone, {found.a} against {found.b} on {plural(found.puzzles, 'puzzle')}: {tally}."
    elif not found.effort:
        yield f"No puzzle was run by both {found.a} and {found.b}."
    for side, count in ((found.a, found.only_a), (found.b, found.only_b)):
        if count:
            yield f"Left out: {plural(count, 'puzzle')} that only {side} ran."
