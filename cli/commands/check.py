"""`puzzlemill check`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@options.board_option
@options.plugin_option
@options.entrant_options
@options.request_option("--time-limit", "TIME", "For the heuristics of one file on one puzzle. Default: 60s.")
@options.reading_options
@options.format_option
@options.debug_option
def check(style: str, **asked: Any) -> None:
    """Test heuristics against these puzzles' true distances.

    It tests those of the plug-ins and entrants or, without any, the built-in ones. The exit code is 1 if one
    overestimates or fails.
    """
    from puzzlemill.analysis.heuristic_check import HeuristicCheck, checks_table, fault_text
    from puzzlemill.cli.render.output import print_records
    from puzzlemill.cli.render.terminal import errors, say
    from puzzlemill.client.checking import check_heuristics

    with errors.status("Checking"):
        found, all_read = check_heuristics((), asked, options.settings())
    print_records(style, HeuristicCheck.field_names(), found, checks_table)
    faults = {row.heuristic: text for row in reversed(found) if (text := fault_text(row))}
    for text in reversed(faults.values()) if style == "table" else ():
        say(f"\n{text}")
    options.finish(all_read and not any(row.error or row.counterexample for row in found))
