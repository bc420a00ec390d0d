"""`puzzlemill tables`."""

from typing import Any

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
    from puzzlemill.analysis.text_table import Number, Phrase, TextTable, Word
    from puzzlemill.cli.render.output import print_records
    from puzzlemill.core.units import bytes_text
    from puzzlemill.search.table_cache import stored_tables

    def describe(found: list[dict[str, Any]]) -> TextTable:
        rows = [
            [
                Word("Table", each["name"]),
                Number("Size", bytes_text(each["bytes"])),
                Phrase("Folder", str(each["path"].parent)),
            ]
            for each in found
        ]
        return TextTable(rows)

    stored = ({"name": path.stem, "bytes": path.stat().st_size, "path": path} for path in stored_tables())
    empty = "There is no table yet. Small ones are built when a solver first needs them."
    print_records(style, ("name", "bytes", "path"), stored, describe, empty=empty, as_dict=dict)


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
