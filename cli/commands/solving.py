"""`submit`, `solve` and `solvers`."""

from typing import TYPE_CHECKING, Any

import click
from puzzlemill.cli import options, values
from puzzlemill.cli.options import Options
from puzzlemill.scheduler.request import Plan, Terms
from puzzlemill.scheduler.settings import DEFAULT_QUEUE

from puzzlemill.core.solver import Catalogue, resolve
from puzzlemill.puzzles import FAMILIES

if TYPE_CHECKING:
    from puzzlemill.models.db.database import Database
    from puzzlemill.scheduler.broker import Broker

_run_options = options.together(
    click.argument("paths", nargs=-1, metavar="PATH..."),
    click.option(
        "--board", "boards", multiple=True, metavar="TEXT", help='A typed board, such as "1 2 3/4 5 6/7 0 8".'
    ),
    click.option(
        "--solver",
        "solvers",
        multiple=True,
        metavar="SPEC",
        help="NAME or NAME:KEY=VALUE,...; repeatable. Default: auto.",
    ),
    click.option(
        "--time-limit", type=values.duration, default="60s", metavar="TIME", help="For one run. Default: 60s."
    ),
    click.option("--memory-limit", type=values.memory_size, metavar="SIZE", help="For one run. Default: a fair share."),
    options.plugin_option,
    click.option(
        "--restarts", type=click.IntRange(1, 10**8), default=1, metavar="N", help="Runs of each randomised solver."
    ),
    click.option(
        "--seed",
        type=click.IntRange(-(2**62), 2**62),
        default=0,
        metavar="S",
        help="The first restart's seed. Default: 0.",
    ),
    click.option("--repeat", type=click.IntRange(1, 10**8), metavar="N", help="Every run N times, never reused."),
    click.option(
        "--target", type=options.COUNT, metavar="L", help="Stop a puzzle's restarts at a solution this short."
    ),
    click.option("--budget", type=values.duration, metavar="TIME", help="Stop the batch after this long."),
    options.jobs_option,
    options.reading_options,
    options.format_option,
)


@click.command()
@_run_options
@click.option("--name", type=values.storable, metavar="TEXT", help="A name for the batch.")
@click.option("--priority", type=options.PRIORITY, default=0, metavar="N", help="Higher goes first. Default: 0.")
@click.option(
    "--queue", type=values.queue, default=DEFAULT_QUEUE, metavar="NAME", help="Only workers of this queue take it."
)
@click.option("--rerun", is_flag=True, help="Solve again what an identical earlier run has answered.")
@click.option("--detach", is_flag=True, help="Print the batch id and return.")
@click.option("--dry-run", is_flag=True, help="Print what the files hold and how many runs would follow.")
@options.service_options
def submit(**given: Any) -> None:
    """Store a batch of puzzles, run it, and print the results.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    plan, catalogue = _plan(given)
    if given["dry_run"]:
        from puzzlemill.cli.intake import Intake
        from puzzlemill.cli.preview import preview

        intake = Intake(given["paths"], given["boards"], options.read_options(given), warn=False)
        click.get_current_context().exit(0 if preview(intake, plan, given["style"]) else 1)

    from puzzlemill.cli.following import connect

    _run(options.database(), connect(options.settings().broker_url), plan, catalogue, given)


@click.command()
@_run_options
@click.option("--explain", is_flag=True, help="First show why each puzzle can or can't be solved.")
@options.debug_option
def solve(**given: Any) -> None:
    """Solve puzzles on this machine, storing nothing.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from puzzlemill.models.db.schema import scratch_database

    plan, catalogue = _plan(given)
    _run(scratch_database(), None, plan, catalogue, given)


def _plan(given: Options) -> tuple[Plan, Catalogue]:
    from puzzlemill.cli.terminal import note
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    catalogue = catalogue_with(given["plugins"])
    solvers = [resolve(spec, catalogue) for spec in given["solvers"] or ["auto"]]
    plan = Plan(solvers=solvers, restarts=given["restarts"], seed=given["seed"], repeat=given["repeat"] or 1)
    if plan.restarts > 1 and not plan.randomised:
        note("--restarts has no effect: none of these solvers is randomised (see `puzzlemill solvers`).", "yellow")
    return plan, catalogue


def _run(database: "Database", broker: "Broker | None", plan: Plan, catalogue: Catalogue, given: Options) -> None:
    from puzzlemill.cli.following import hand_over
    from puzzlemill.cli.intake import Intake
    from puzzlemill.cli.showing import explained
    from puzzlemill.cli.terminal import errors
    from puzzlemill.scheduler.submit import submit

    terms = Terms(
        name=given.get("name"),
        queue=given.get("queue", DEFAULT_QUEUE),
        priority=given.get("priority", 0),
        target=given["target"],
        budget=given["budget"],
        time_limit=given["time_limit"],
        memory_limit=given["memory_limit"],
        reuse=not (database.in_memory or given["rerun"] or given["repeat"]),
    )
    intake = Intake(given["paths"], given["boards"], options.read_options(given))
    sources = explained(list(intake), given["style"]) if given.get("explain") else intake
    with errors.status("Reading"):
        batch = submit(database, sources, plan, terms)
    whole = intake.close(plan)
    answered = batch is not None and hand_over(database, batch, broker, given, catalogue)
    click.get_current_context().exit(0 if whole and answered else 1)


@click.command()
@click.option("--family", type=click.Choice(FAMILIES), help="Only the solvers of this family.")
@options.plugin_option
@options.format_option
@options.debug_option
def solvers(family: str | None, plugins: tuple[str, ...], style: str) -> None:
    """List the solvers and their parameters."""
    from puzzlemill.cli.catalogue import print_solvers
    from puzzlemill.worker.process.plugin_probe import catalogue_with

    print_solvers({name: known for name, known in catalogue_with(plugins).items() if family in (None, name)}, style)


COMMANDS = (submit, solve, solvers)
