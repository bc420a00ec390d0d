"""The tables and sentences of `stats` and `compare`, as plain text for any front end."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from puzzlemill.models.queries.comparison_record import Comparison
from puzzlemill.models.queries.measures import EXPANDED, LENGTH, MEASURES
from puzzlemill.models.queries.statistics import Stats

from puzzlemill.core.result import Status
from puzzlemill.core.units import bytes_text, count_text, plural, seconds_text

_NO_ANSWER = "no answer"


class Column(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool = True


class TextTable(NamedTuple):
    columns: list[Column]
    notes: list[str]

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def stats_table(found: Sequence[Stats]) -> TextTable:
    """The figures that go with the measure. There must be a group."""
    measure = MEASURES[found[0].measure]
    figures: dict[str, Callable[[Stats], str]] = {"Solved": _solved, f"Median {measure.noun}": _median}
    notes = [f"For the median {measure.noun}, runs without an answer rank last."]
    if measure is LENGTH:
        figures |= {
            "Best": lambda each: count_text(each.best_length),
            "Mean": lambda each: count_text(each.mean_length) + _margin(each),
            "SD": lambda each: count_text(each.sd_length),
            "Time": lambda each: seconds_text(each.median_seconds or None),
        }
        notes.append("Mean: of the solutions, ± its 95% interval. Time: the median.")
    else:
        figures["Middle half"] = lambda each: _range(measure.text, each.lower_quartile, each.upper_quartile)
        if measure is EXPANDED:
            figures["Time"] = lambda each: seconds_text(each.median_seconds or None)
        else:
            figures["Nodes"] = lambda each: EXPANDED.text(each.median_expanded)
        figures["Memory"] = lambda each: bytes_text(each.peak_memory_bytes)
        notes.append(f"{'Time' if measure is EXPANDED else 'Nodes'}: the median. Memory: the peak.")
    if any(each.mean_gap for each in found):
        figures["Gap"] = _gap
        notes.append("Gap: the mean excess of a solution's length over the best known.")
    figures["Score"] = lambda each: f"{each.score:,.{2 if max(1, each.puzzles) < 1000 else 0}f}"
    notes.append("Score: best known ÷ length, up to 1 for each puzzle.")
    if any(each.unproved_gaps for each in found):
        doubt = "a gap marked + may be larger" if "Gap" in figures else "shorter solutions may exist"
        notes.append(f"Some best known lengths are not proved, so {doubt}.")
    keys = [Column(name.capitalize(), [_key(each.labels[name]) for each in found], False) for name in found[0].group]
    columns = [Column(heading, list(map(text, found))) for heading, text in figures.items()]
    return TextTable([*keys, *(column for column in columns if any(column.cells))], [*_unsolved(found), *notes])


def _key(value: object) -> str:
    return "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _solved(stats: Stats) -> str:
    solved = stats.counts[Status.SOLVED]
    return f"{solved:,}" if solved == stats.runs else f"{solved:,}/{stats.runs:,}"


def _median(stats: Stats) -> str:
    failed = any(stats.counts[each] for each in (Status.TIMEOUT, Status.OUT_OF_MEMORY, Status.GAVE_UP, Status.ERROR))
    return MEASURES[stats.measure].text(stats.median) or (_NO_ANSWER if failed else "")


def _margin(stats: Stats) -> str:
    if stats.length_low is None or stats.length_high is None or not stats.sd_length:
        return ""
    return f"±{count_text((stats.length_high - stats.length_low) / 2)}"


def _gap(stats: Stats) -> str:
    if stats.mean_gap is None:
        return ""
    return f"{stats.mean_gap:,.{1 if stats.mean_gap < 1 else 0}%}{'+' if stats.unproved_gaps else ''}"


def _range(text: Callable[[float | None], str], low: float | None, high: float | None) -> str:
    """A unit is written once, as in 3.1-4.5 ms."""
    if low is None or high is None:
        return "" if low is None else f"from {text(low)}"
    number, _, unit = text(low).partition(" ")
    return f"{number if text(high).endswith(f' {unit}') else text(low)}-{text(high)}"


def _unsolved(found: Sequence[Stats], most: int = 8) -> Iterator[str]:
    """For each group if they are few, or else in all."""
    groups = [each for each in found if each.counts[Status.SOLVED] < each.runs]
    parts = [(" ".join(map(_key, each.labels.values())), [each]) for each in groups]
    for name, part in parts if len(parts) <= most else [("In all", groups)]:
        counts = {status: sum(each.counts[status] for each in part) for status in Status if status != Status.SOLVED}
        yield f"{name}: {', '.join(f'{count:,} {status}' for status, count in counts.items() if count)}."


def comparison_table(found: Comparison) -> TextTable:
    """The two distributions. Its notes are what follows from them, after the verdict."""
    measure = MEASURES[found.measure]
    sides = [side for side in "ab" if found[f"{side}_samples"]]
    columns = [
        Column("Side", [found[side] for side in sides], False),
        Column(f"{found.unit.capitalize()}s", [count_text(found[f"{side}_samples"]) for side in sides]),
        Column("No answer", [count_text(found[f"{side}_unanswered"] or None) for side in sides]),
        Column(f"Median {measure.noun}", [measure.text(found[f"{side}_median"]) or _NO_ANSWER for side in sides]),
        Column("95% interval", [_range(measure.text, found[f"{side}_low"], found[f"{side}_high"]) for side in sides]),
    ]
    return TextTable([each for each in columns if any(each.cells)], [*_effect(found), *_speed(found), *_tally(found)])


def _factor(found: Comparison, name: str) -> tuple[str, str]:
    """A ratio and its interval, turned so that the ratio is at least 1."""
    ratio, low, high = found[name], found[f"{name}_low"], found[f"{name}_high"]
    if ratio < 1:
        ratio, low, high = 1 / ratio, high and 1 / high, low and 1 / low
    return f"{ratio:,.2f} times", f" (95% interval {low:,.2f} to {high:,.2f})" if low and high else ""


def _effect(found: Comparison) -> Iterator[str]:
    if found.effect:
        yield f"Effect size: {found.effect:+.2f}, where +1 is {found.a} always ahead and -1 always behind."
    if found.effect and found.ratio:
        more, less = (found.a, found.b) if found.ratio < 1 else (found.b, found.a)
        times, interval = _factor(found, "ratio")
        yield f"On the median puzzle, {more} has {times} the {MEASURES[found.measure].noun} of {less}{interval}."
    if found.spare_restarts:
        yield f"Left out: {plural(found.spare_restarts, 'restart')}, so that both sides have as many on each puzzle."


def _speed(found: Comparison) -> Iterator[str]:
    if found.speedup is not None:
        ahead, count = (found.a, found.a_faster) if found.speedup >= 1 else (found.b, found.b_faster)
        times, interval = _factor(found, "speedup")
        share = f", and faster on {count:,} of {plural(found.timed, 'puzzle')}" if found.puzzles > 1 else ""
        yield f"Counting only solved runs, {ahead} is {times} as fast on average{interval}{share}."
    if shared := found.both_solved - found.timed:
        yield f"Not timed: {plural(shared, 'puzzle')} where one side reused the other's runs; see --rerun."


def _tally(found: Comparison) -> Iterator[str]:
    losses = f"{found.losses:,} {'loss' if found.losses == 1 else 'losses'}"
    tally = f"{plural(found.wins, 'win')}, {losses}, {plural(found.ties, 'tie')}"
    if found.puzzles:
        yield f"By best solution alone, {found.a} against {found.b} on {plural(found.puzzles, 'puzzle')}: {tally}."
    else:
        yield f"No puzzle was run by both {found.a} and {found.b}."
    for side, count in ((found.a, found.only_a), (found.b, found.only_b)):
        if count:
            yield f"Left out: {plural(count, 'puzzle')} that only {side} ran."
