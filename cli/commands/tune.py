"""`puzzlemill tune`."""

from typing import Any

import click

from puzzlemill.cli import options


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option(
    "--solver", "solvers", multiple=True, metavar="SPEC", help="A sweep of any size, such as beam:width=1..100000."
)
@options.request_option("--budget", "TIME", "For the whole tuning, with its test.")
@options.measure_option
@click.option("--effort", metavar="TIME", help="Judge by the best length of the restarts that fit in this CPU time.")
@click.option("--holdout", metavar="SHARE", help="Of the puzzles, kept for the test. Default: 0.3.")
@options.request_option("--seed", "S", "For the split, the choice of settings and the restarts. Default: 0.")
@options.request_option("--name", "TEXT", "Of all its batches. The same name goes on with an earlier tuning.")
@options.request_option("--restarts", "N", "The most for a setting on a puzzle. Default: enough for 64 runs in all.")
@click.option("--experiment", metavar="FILE", help="A TOML file of submit's options; those given here override it.")
@options.board_option
@options.request_option("--time-limit", "TIME", "For one run. Default: 60s, or the --effort.")
@options.request_option("--memory-limit", "SIZE", "For one run. Default: a fair share.")
@options.request_option("--node-limit", "N", "The most expansions of one run.")
@options.request_option("--clock", "wall|cpu", "What --time-limit counts. Default: wall.")
@options.addon_options
@options.request_option("--priority", "N", "Higher goes first. Default: 0.")
@options.request_option("--queue", "NAME", "Only workers of this queue take its batches.")
@options.jobs_option
@options.reading_options
@options.format_option
@options.service_options
def tune(style: str, **asked: Any) -> None:
    """Find good parameters of a solver within a budget.

    The best settings are then tested against the defaults, on puzzles and seeds that they were not tuned on.
    """
    import shlex

    from rich.text import Text

    from puzzlemill.cli.render.output import print_records
    from puzzlemill.cli.render.terminal import errors, note
    from puzzlemill.core.safe_text import printable

    tuner = options.client().tuner(**asked)
    try:
        with errors.status("Tuning") as status:
            tuning = tuner.run(lambda line: status.update(Text(printable(f"Tuning {tuner.name}: {line}"))))
    except KeyboardInterrupt:
        note(f"Interrupted, with nothing lost. The same command with --name {shlex.quote(tuner.name)} goes on.")
        raise
    print_records(style, tuning.fields, tuning, tuning.table)
    for line in tuning.notes():
        note(line)
    options.finish(not tuner.refused)
