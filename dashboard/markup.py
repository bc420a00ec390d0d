"""What the templates of the report and of the web page have in common."""

from datetime import UTC, datetime
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from puzzlemill import drawing
from puzzlemill.core import safe_text, units
from puzzlemill.core.version import __version__


def equip(environment: Environment) -> Environment:
    """Add the filters, and escape every value that a template does not mark as safe."""
    environment.autoescape = environment.trim_blocks = environment.lstrip_blocks = True
    environment.undefined = StrictUndefined
    environment.filters.update(
        advice=str,  # For a message that names options. The web page has it name fields.
        bytes=units.bytes_text,
        clipped=clipped,
        figure=units.count_text,
        moment=moment_text,
        plural=units.plural,
        seconds=units.seconds_text,
        sentence=_sentence,
    )
    environment.globals.update(puzzle_label=units.puzzle_label, version=__version__)
    return environment


def stylesheet() -> str:
    return asset("style.css") + drawing.PLAYER_STYLE


def script(*more: str) -> str:
    """What sorts tables and runs players, and then these files."""
    return "\n".join([drawing.PLAYER_SCRIPT, *map(asset, ("sorting.js", *more))])


def clipped(text: str, most: int = 120) -> str:
    """Users' text without control characters and, if it is too long, without its middle."""
    text = safe_text.printable(text)
    return text if len(text) <= most else f"{text[: most // 3]}…{text[most // 3 - most + 1 :]}"


def asset(name: str) -> str:
    return files("puzzlemill.dashboard").joinpath("static", name).read_text(encoding="utf-8")


def moment_text(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
