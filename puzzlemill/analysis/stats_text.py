"""The table and the notes of `stats`."""

from collections.abc import Callable, Iterator, Sequence

from puzzlemill.analysis.measures import EXPANDED, LENGTH, MEASURES
from puzzlemill.analysis.run_columns import UNKNOWN_BATCH
from puzzlemill.analysis.stats import Stats
from puzzlemill.analysis.text_table import NO_ANSWER, Filename, Number, Phrase, TextCell, TextTable, range_text
from puzzlemill.core.solving.result import Status
from puzzlemill.core.units import bytes_text, count_text, seconds_text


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
        figures["Middle half"] = lambda each: range_text(measure.text, each.lower_quartile, each.upper_quartile)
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
    if any(each.reused for each in found):
        figures["Reused"] = lambda each: count_text(each.reused or None)
    if timed_apart(found):
        figures["Timed in"] = _timed_in
        notes.append("Times from different batches were taken under different loads; to compare them, use one batch.")
    rows = [
        [
            *(_key_cell(name, value) for name, value in each.labels.items()),
            *(Number(heading, text(each)) for heading, text in figures.items()),
        ]
        for each in found
    ]
    return TextTable(rows, [*_unsolved(found), *notes])


def timed_apart(found: Sequence[Stats]) -> bool:
    """Whether the groups' times were not all taken in the same batches."""
    batches = [tuple(each.timed_in) for each in found if each.timed_in]
    return len(batches) > 1 and (len(set(batches)) > 1 or UNKNOWN_BATCH in batches[0])


def _timed_in(stats: Stats, most: int = 3) -> str:
    names = ["?" if batch == UNKNOWN_BATCH else str(batch) for batch in stats.timed_in]
    if len(names) > most:
        return f"{len(names):,} batches"
    return f"{'batch' if len(names) == 1 else 'batches'} {', '.join(names)}" if names else ""


def _key_cell(name: str, value: object) -> TextCell:
    return (Filename if name in ("puzzle", "source") else Phrase)(
        name.capitalize().replace("Solver_", "Solver "), _key(value)
    )


def _key(value: object) -> str:
    return "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _solved(stats: Stats) -> str:
    solved = stats.counts[Status.SOLVED]
    return f"{solved:,}" if solved == stats.runs else f"{solved:,}/{stats.runs:,}"


def _median(stats: Stats) -> str:
    failed = any(stats.counts[each] for each in (Status.TIMEOUT, Status.OUT_OF_MEMORY, Status.GAVE_UP, Status.ERROR))
    if stats.measure == EXPANDED.name and stats.median_expanded is None:
        return ""
    return MEASURES[stats.measure].text(stats.median) or (NO_ANSWER if failed else "")


def _margin(stats: Stats) -> str:
    if stats.length_low is None or stats.length_high is None or not stats.sd_length:
        return ""
    return f"±{count_text((stats.length_high - stats.length_low) / 2)}"


def _gap(stats: Stats) -> str:
    if stats.mean_gap is None:
        return ""
    return f"{stats.mean_gap:,.{1 if stats.mean_gap < 1 else 0}%}{'+' if stats.unproved_gaps else ''}"


def _unsolved(found: Sequence[Stats], most: int = 8) -> Iterator[str]:
    """For each group if they are few, or else in all."""
    groups = [each for each in found if each.counts[Status.SOLVED] < each.runs]
    parts = [(" ".join(map(_key, each.labels.values())), [each]) for each in groups]
    for name, part in parts if len(parts) <= most else [("In all", groups)]:
        counts = {status: sum(each.counts[status] for each in part) for status in Status if status != Status.SOLVED}
        yield f"{name}: {', '.join(f'{count:,} {status}' for status, count in counts.items() if count)}."
