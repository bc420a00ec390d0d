"""`puzzlemill tables`."""

import click

from puzzlemill.cli import options


@click.group(invoke_without_command=True)
@options.format_option
@options.debug_option
def tables(style: str) -> None:
    """List, build or clear this machine's look-up tables."""
    context = click.get_current_context()
    if not context.invoked_subcommand:
        context.invoke(list_tables, style=style)


@tables.command("list")
@options.format_option
def list_tables(style: str) -> None:
    """List the tables in the cache."""
    from puzzlemill.cli.render.output import write_records
    from puzzlemill.cli.render.terminal import note, print_table
    from puzzlemill.core.units import bytes_text
    from puzzlemill.search.table_cache import stored_tables

    sizes = {path: path.stat().st_size for path in stored_tables()}
    if style != "table":
        found = ({"name": path.stem, "bytes": size, "path": str(path)} for path, size in sizes.items())
        write_records(style, ("name", "bytes", "path"), found)
    elif sizes:
        print_table(
            ["Table", ">Size", "*Folder"],
            ([path.stem, bytes_text(size), str(path.parent)] for path, size in sizes.items()),
        )
    else:
        note("There is no table yet. Small ones are built when a solver first needs them.")


@tables.command()
@click.argument("size", type=click.Choice(["small", "large", "5x5"]), default="small")
@options.debug_option
def build(size: str) -> None:
    """Build tables now.

    The 15-puzzle has small and large ones, and the 24-puzzle those named 5x5. Solvers use them whenever they are
    there. A build that is interrupted goes on from where it was.
    """
    from rich.progress import Progress

    from puzzlemill.cli.render.terminal import errors, note
    from puzzlemill.search.table_cache import build_tables

    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(f"Building the {size} tables", total=1)
        names = build_tables(size, lambda share: bar.advance(task, share))
    note(f"Ready: {', '.join(names)}")


@tables.command()
@options.debug_option
def clear() -> None:
    """Remove all tables."""
    from puzzlemill.search.table_cache import clear_tables

    clear_tables()
