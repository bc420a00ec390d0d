"""The table and the advice of `forecast`."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from puzzlemill.analysis.forecast import Forecast
from puzzlemill.analysis.restarts import ENOUGH_HITS
from puzzlemill.analysis.text_table import Filename, Number, Phrase, TextTable, range_text
from puzzlemill.core.units import count_text, plural, puzzle_label, seconds_text


def forecast_table(found: Sequence[Forecast]) -> TextTable:
    goals_differ = len({each.goal for each in found}) > 1
    rows = [
        [
            Filename("Puzzle", _label(each)),
            Phrase("Goal", _goal(each) if goals_differ else None),
            Phrase("Solver", each.solver),
            Number("Target", count_text(each.target)),
            Number("Hits", f"{each.hits:,}/{each.restarts:,}{'' if each.enough_data else '*'}"),
            Number("Chance", _chances(each)),
            Number(f"Restarts for {_confidence(each)}", count_text(each.restarts_needed)),
            *(Number(plural(slots, "slot"), seconds_text(time)) for slots, time in each.seconds_by_slots.items()),
        ]
        for each in found
    ]
    notes = [
        "A chance is that of one restart, with its 95% interval. "
        "A time is the expected wait for the target, once the workers have started."
    ]
    if not all(each.enough_data for each in found):
        notes.append(f"* Too little data: a forecast needs {ENOUGH_HITS} hits.")
    if left_out := sum(each.left_out for each in found):
        notes.append(
            f"Left out: {plural(left_out, 'restart')} that read run.best, or had another version or other limits "
            "than the latest batch. --batch chooses an earlier one."
        )
    return TextTable(rows, notes)


def advice(found: Forecast) -> Iterator[str]:
    """Sentences on one row."""
    yield f"On {_label(found)} ({_goal(found)}), {_outlook(found)}."
    if not found.enough_data:
        yield "Run more restarts, or name a longer --target."
    else:
        spread = range_text(seconds_text, found.expected_cpu_low, found.expected_cpu_high)
        yield f"Expect to spend {seconds_text(found.expected_cpu_seconds)} of CPU time (95% interval {spread})."
        times = (f"{seconds_text(time)} on {plural(slots, 'slot')}" for slots, time in found.budget_by_slots.items())
        yield f"To be {_confidence(found)} sure, allow {', '.join(times)}."
    if lengths := [f"{count_text(best)} from {size:,}" for size, best in found.best_of.items() if str(size)[0] == "1"]:
        yield f"The best length to expect, by the number of restarts: {', '.join(lengths)}."
    if found.best_node_limit:
        saved = 1 - 1 / (found.node_limit_gain or 1)
        yield f"A cutoff pays: --node-limit {found.best_node_limit} saves {saved:.0%} of the nodes to the target."
    elif found.node_limit_gain:
        yield "These restarts show no gain from a --node-limit."


def batch_advice(found: Forecast, puzzles: int) -> str:
    """The one sentence that ends a batch, given the forecast for the hardest of its puzzles."""
    place = f"On the hardest puzzle, {_label(found)}" if puzzles > 1 else "On this puzzle"
    return f"{place}, {_outlook(found)}."


def _outlook(found: Forecast) -> str:
    share = f"{count_text(found.hits or None) or 'none'} of {plural(found.restarts, 'restart')} of {found.solver}"
    if found.target is None:
        return f"{share} found a solution, so there is nothing to forecast"
    seen, sure = f"{share} reached {plural(found.target, 'move')}", f"a {_confidence(found)} chance"
    needed = range_text(count_text, found.restarts_needed_low, found.restarts_needed_high)
    if not found.hits:
        return f"{seen}, so {sure} takes at least {count_text(found.restarts_needed_low)}, if it can be had at all"
    if not found.enough_data:
        return f"{seen}, which is too little data: {sure} may take {needed} restarts"
    interval = f" (95% interval {needed})" if found.restarts_needed_low != found.restarts_needed_high else ""
    return f"{seen}, so {sure} takes {plural(found.restarts_needed or 0, 'restart')}{interval}"


def _label(found: Forecast) -> str:
    return puzzle_label(found.source, found.index, found.name)


def _goal(found: Forecast) -> str:
    return shorten(found.goal, 24, placeholder=" ...")


def _confidence(found: Forecast) -> str:
    return f"{100 * found.confidence:.10g}%"


def _chances(found: Forecast) -> str:
    chance, low, high = (
        f"{float(f'{100 * each:.2g}'):g}" for each in (found.chance, found.chance_low, found.chance_high)
    )
    return f"{chance}% ({low}-{high})"
