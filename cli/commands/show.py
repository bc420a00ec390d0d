"""`puzzlemill show`."""

from contextlib import suppress

import click

from puzzlemill.cli import options
from puzzlemill.client.services import load_addons

_PICTURES = ("svg", "gif", "html")
_FORMS = (*options.NOTATIONS, *_PICTURES)


def _speed(text: str) -> float:
    with suppress(ValueError):
        if 0.05 <= float(text) <= 1000:
            return float(text)
    raise click.BadParameter(f"{text!r} is not a number from 0.05 to 1000")


@click.command()
@click.argument("run", type=lambda text: text if text == "last" else options.ID(text))
@click.option("--as", "form", type=click.Choice(_FORMS), help="Write only the solution, in this form.")
@click.option("--play", is_flag=True, help="Animate the solution in the terminal.")
@click.option("--speed", type=_speed, metavar="X", help="Of --play, svg, gif and html. Default: 1, two moves a second.")
@click.option("--explain", is_flag=True, help="Also show why the puzzle can or can't be solved.")
@options.output_options
@options.plugin_option
@options.record_format_option
@options.service_options
def show(
    run: int | str,
    form: str | None,
    play: bool,
    speed: float | None,
    explain: bool,
    output: str | None,
    force: bool,
    plugins: tuple[str, ...],
    style: str,
) -> None:
    """Show a RUN's board, moves and figures, or replay it.

    A RUN is an id, or `last` for the newest.
    """
    from puzzlemill.cli.render import output as files
    from puzzlemill.cli.render import replay, runs
    from puzzlemill.cli.render.terminal import note
    from puzzlemill.core.safe_text import printable
    from puzzlemill.solutions.notation import OUR_NOTATION, find_notation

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
    load_addons(plugins=plugins)
    found = options.client().stored_run(run).with_moves()
    record, puzzle = found.record, found.puzzle
    moves, title = record.moves, runs.title_of(record)
    if not (form or play):
        runs.print_record(found, style, explain)
    elif moves is not None and puzzle is None and form == OUR_NOTATION:
        files.deliver(" ".join(map(printable, moves)) + "\n", output, force)
    elif moves is None or puzzle is None:
        unloaded = f"name the file of the family {record.family} with --plugin"
        why = f"its status is {record.status}" if moves is None else unloaded
        note(f"Run {record.run} has no moves to {'play' if play else 'write'}; {why}.", "red")
        options.finish(False)
    elif form is None:
        replay.play(puzzle, moves, title, speed or 1)
    elif form in _PICTURES:
        files.deliver(replay.picture(form, puzzle, moves, title, speed or 1), output, force, binary=form == "gif")
    else:
        files.deliver(find_notation(puzzle, form).write(puzzle, moves), output, force)
