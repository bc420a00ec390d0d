"""`puzzlemill solve`."""

from typing import Any

import click

from puzzlemill.cli import options
from puzzlemill.client.options import whole
from puzzlemill.core.solving.trace import MOST_EXPANSIONS


@click.command()
@options.run_options
@click.option("--explain", is_flag=True, help="First show why each puzzle can or can't be solved.")
@click.option("--index", type=options.ID, metavar="N", help="Only this puzzle of each file, from 1.")
@click.option(
    "--trace",
    type=options.parsed(whole(1, MOST_EXPANSIONS)),
    metavar="N",
    help="List only the first N expansions of astar (the default), bfs, dfs, bnb or ida.",
)
@click.option("-o", "--output", metavar="FILE.svg", help="With --trace, draw the search tree in this file.")
@options.force_option
@options.debug_option
def solve(
    style: str, explain: bool, index: int | None, trace: int | None, output: str | None, force: bool, **asked: Any
) -> None:
    """Solve puzzles on this machine, storing nothing.

    A PATH is a file, a folder, a glob, or - for standard input.
    """
    from puzzlemill.cli.render.terminal import errors
    from puzzlemill.client.intake import Intake
    from puzzlemill.client.planning import prepare, warming_up

    if output and not (trace and output.lower().endswith(".svg")):
        raise click.UsageError("-o is for the search tree, as in --trace 10 -o tree.svg")
    if trace and not (asked["solvers"] or asked["experiment"]):
        asked["solvers"] = ["astar"]
    plan, _, jobs = prepare(asked | {"rerun": True})
    intake = Intake(plan.request)
    note_stored = click.get_current_context().with_resource(warming_up(plan, jobs, runs_here=not trace))
    # These load SQLAlchemy, while the solver process loads Numba on another core.
    from puzzlemill.cli.render.outcome import wait_and_print
    from puzzlemill.cli.render.runs import explained
    from puzzlemill.client.connection import Client

    sources = intake if index is None else intake.numbered(index)
    if explain:
        sources = explained(list(sources), style)
    if trace:
        from puzzlemill.cli.render.output import deliver
        from puzzlemill.cli.render.trace import print_trace
        from puzzlemill.client.tracing import trace_of
        from puzzlemill.drawing.tree import tree_svg

        sources = list(sources)
        if not intake.close():
            options.finish(False)
        found = trace_of(plan, sources, trace)
        if output:
            deliver(tree_svg(sources[0].puzzle, found), output, force)
        print_trace(found, style)
        return
    client = Client.without_storage(options.settings())
    with errors.status("Reading"):
        batch = client.start(plan, sources, note_stored)
    all_read = intake.close(plan)
    options.finish(batch is not None and wait_and_print(batch, style, jobs) and all_read)
