"""Looking at past runs."""

from contextlib import suppress
from typing import Any

import click
from puzzlemill.cli import options
from puzzlemill.cli.commands.files import NOTATIONS, output_options

_SORTS = ("newest", "oldest", "source", "length", "time", "slowest", "expanded", "memory")
_LONGEST_LISTING = 1000
_PICTURES = ("svg", "gif", "html")
_FORMS = (*NOTATIONS, *_PICTURES)


@click.command()
@options.filter_options
@click.option("--sort", type=click.Choice(_SORTS), default="newest", help="Figures sort least first. Default: newest.")
@click.option("--limit", type=options.COUNT, metavar="N", help="0 for all. Default: 50 in a table, else all.")
@options.format_option
@options.service_options
def history(sort: str, limit: int | None, style: str, **given: Any) -> None:
    """List runs, newest first."""
    from puzzlemill.cli import runs
    from puzzlemill.cli.terminal import note
    from puzzlemill.models.queries.history import records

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


def _speed(text: str) -> float:
    with suppress(ValueError):
        if 0.05 <= float(text) <= 1000:
            return float(text)
    raise click.BadParameter(f"{text!r} is not a number from 0.05 to 1000")


@click.command()
@click.argument("run", type=options.ID)
@click.option("--as", "form", type=click.Choice(_FORMS), help="Write only the solution, in this form.")
@click.option("--play", is_flag=True, help="Animate the solution in the terminal.")
@click.option("--speed", type=_speed, metavar="X", help="Of --play, svg, gif and html. Default: 1, two moves a second.")
@click.option("--explain", is_flag=True, help="Also show why the puzzle can or can't be solved.")
@output_options
@options.format_option
@options.service_options
def show(
    run: int,
    form: str | None,
    play: bool,
    speed: float | None,
    explain: bool,
    output: str | None,
    force: bool,
    style: str,
) -> None:
    """Show a RUN: its board, its moves and its figures; or replay it."""
    from puzzlemill.cli import showing
    from puzzlemill.cli.terminal import note
    from puzzlemill.models.queries.history import find_run
    from puzzlemill.worker.process.repeat import NotRepeatableError, moves_of

    if play and (form or output):
        raise click.UsageError("--play is for the terminal, and --as and -o are for files; choose one")
    if (form or play) and (explain or style != "table"):
        raise click.UsageError(
            f"{'--as writes' if form else '--play shows'} the solution alone; leave out --explain and --format"
        )
    if output and not form:
        raise click.UsageError(f"-o writes a solution; choose its form with --as {'|'.join(_FORMS)}")
    if speed and not (play or form in _PICTURES):
        raise click.UsageError(f"--speed needs --play, or --as {'|'.join(_PICTURES)}")
    record, puzzle = find_run(options.database(), run)
    try:
        record["moves"] = moves_of(record, puzzle)
    except NotRepeatableError as error:
        note(f"{error}.", "yellow")
    if not (form or play):
        showing.print_record(record, puzzle, style, explain)
    elif (moves := record["moves"]) is None:
        note(f"Run {run} has no moves to {'play' if play else 'write'}; its status is {record['status']}.", "red")
        click.get_current_context().exit(1)
    elif form is None:
        from puzzlemill.cli import playing

        playing.play(puzzle, moves, showing.title_of(record), speed or 1)
    elif form in _PICTURES:
        from puzzlemill.cli.pictures import deliver_parts, picture

        parts = picture(form, puzzle, moves, showing.title_of(record), speed or 1)
        deliver_parts(parts, output, force, binary=form == "gif")
    else:
        from puzzlemill.cli.files import deliver

        from puzzlemill.solutions.notation import find_notation

        deliver(find_notation(puzzle, form).write(puzzle, moves), output, force)


COMMANDS = (history, show)
