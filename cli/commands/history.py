"""Looking at past runs."""

from typing import Any

import click

from cli import options
from cli.commands.files import NOTATIONS, output_options

_SORTS = ("newest", "oldest", "source", "length", "time", "slowest", "expanded", "memory")
_LONGEST_LISTING = 1000


@click.command()
@options.filter_options
@click.option("--sort", type=click.Choice(_SORTS), default="newest", help="Figures sort least first. Default: newest.")
@click.option("--limit", type=options.COUNT, metavar="N", help="0 for all. Default: 50 in a table, else all.")
@options.format_option
@options.service_options
def history(sort: str, limit: int | None, style: str, **given: Any) -> None:
    """List runs, newest first."""
    from cli import runs
    from cli.terminal import note
    from models.history import records

    database = options.database()
    filters = options.filters(database, given)
    if style != "table":
        runs.export_records(style, records(database, filters, sort=sort, limit=limit))
        return
    most = 50 if limit is None else min(limit or _LONGEST_LISTING, _LONGEST_LISTING)
    found = list(records(database, filters, sort=sort, limit=most + 1))
    if not found:
        note("No run matches.")
    elif len(found) > most and limit not in (None, most):
        runs.print_summary(database, filters)
    else:
        runs.print_runs(found[:most], with_batch=True)
        if len(found) > most:
            note("There are more; raise --limit to see them.", "dim")


@click.command()
@click.argument("run", type=options.ID)
@click.option("--as", "form", type=click.Choice(NOTATIONS), help="Write only the solution, in this form.")
@click.option("--explain", is_flag=True, help="Also show why the puzzle can or can't be solved.")
@output_options
@options.format_option
@options.service_options
def show(run: int, form: str | None, explain: bool, output: str | None, force: bool, style: str) -> None:
    """Show a RUN: its board, its moves and its figures."""
    from cli.files import deliver
    from cli.showing import print_record
    from cli.terminal import note
    from models.history import find_run
    from puzzlemill.notation import find_notation
    from worker.repeating import NotRepeatableError, moves_of

    if form and (explain or style != "table"):
        raise click.UsageError("--as writes the solution alone; leave out --explain and --format")
    if output and not form:
        raise click.UsageError(f"-o writes a solution; choose its form with --as {'|'.join(NOTATIONS)}")
    record, puzzle = find_run(options.database(), run)
    try:
        record["moves"] = moves_of(record, puzzle)
    except NotRepeatableError as error:
        note(f"{error}.", "yellow")
    if not form:
        print_record(record, puzzle, style, explain)
    elif record["moves"] is None:
        note(f"Run {run} has no moves to write; its status is {record['status']}.", "red")
        click.get_current_context().exit(1)
    else:
        deliver(find_notation(puzzle, form).write(puzzle, record["moves"]), output, force)


COMMANDS = (history, show)
