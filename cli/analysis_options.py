"""What `stats`, `compare` and `report` share."""

import click

measure_option = click.option(
    "--measure",
    type=click.Choice(["time", "cpu", "expanded", "length"]),
    help="What to judge by. Default: length where the solutions differ in it, or else time.",
)
