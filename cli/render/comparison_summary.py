"""Printing what `compare` finds."""

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import LONGEST_TABLE, note, note_more, print_table, say
from puzzlemill.models.queries.comparison import Comparison, Difference

from puzzlemill.core.safe_text import printable
from puzzlemill.core.units import count_text, plural, puzzle_label, seconds_text


def print_comparison(found: Comparison, style: str) -> None:
    """JSON is one record that holds the differences. CSV has the differences, and the rest on standard error."""
    if style == "table":
        say("\n".join(map(printable, _summary(found))))
        _print_differences(found)
    elif style == "csv":
        write_records(style, Difference.field_names(), found.differences)
        for line in _summary(found):
            note(line)
    else:
        write_records(style, found.field_names(), [found.as_dict()])
    for caveat in found.caveats:
        note(caveat, "yellow")


def _summary(found: Comparison) -> list[str]:
    losses = f"{found.losses:,} {'loss' if found.losses == 1 else 'losses'}"
    tally = f"{plural(found.wins, 'win')}, {losses}, {plural(found.ties, 'tie')}"
    lines = [
        f"{found.a} against {found.b} on {plural(found.puzzles, 'puzzle')}: {tally}."
        if found.puzzles
        else f"No puzzle was run by both {found.a} and {found.b}."
    ]
    if found.speedup is not None:
        ahead, count = (found.a, found.a_faster) if found.speedup >= 1 else (found.b, found.b_faster)
        lines.append(
            f"{ahead} is {max(found.speedup, 1 / found.speedup):,.2f} times as fast (geometric mean), "
            f"and faster on {count:,} of the {found.timed:,} that both solved."
        )
    if shared := found.both_solved - found.timed:
        lines.append(f"Not timed: {plural(shared, 'puzzle')} where one side reused the other's runs; see --rerun.")
    alone = ((found.a, found.only_a), (found.b, found.only_b))
    return lines + [f"Left out: {plural(count, 'puzzle')} that only {side} ran." for side, count in alone if count]


def _print_differences(found: Comparison) -> None:
    shown = found.differences[:LONGEST_TABLE]
    if not shown:
        return
    rows = (
        [
            puzzle_label(each.source, each.index, each.name),
            count_text(each.a_length) or _outcome(each.a_status),
            seconds_text(each.a_seconds),
            count_text(each.b_length) or _outcome(each.b_status),
            seconds_text(each.b_seconds),
            each.winner,
        ]
        for each in shown
    )
    say("")
    print_table(["*Puzzle", f">{printable(found.a)}", ">Time", f">{printable(found.b)}", ">Time", "*Winner"], rows)
    if len(shown) < found.wins + found.losses:
        note_more(len(shown))


def _outcome(status: str) -> str:
    return "no answer" if status == "open" else status
