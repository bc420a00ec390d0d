"""Jams: a name, the board's side, a line `x y h/v length` for each car with the red one first, then `.`.

Positions count from 0 at the top left. `#` starts a comment. The red car is called X, and the others A, B, C, ...
"""

import re
from collections.abc import Iterator, Sequence

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal, attempt
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.puzzles.rushhour.formats.car_lists import MOST_CARS, TOO_MANY
from puzzlemill.puzzles.rushhour.rules import CANONICAL_NAMES, Car, RushHour
from puzzlemill.puzzles.rushhour.writer import write_jam
from puzzlemill.reading.lines import HOPELESS_ROWS, MAX_ROW_LENGTH, given_up, is_decoration, quoted, without_comment

_MARGIN = " \t,;|\"'"
_NUMBER = r"(-?[0-9]{1,9})(?:\.0)?"
_CAR = re.compile(f"[{_MARGIN}]++".join([_NUMBER, _NUMBER, "(h|v|horizontal|vertical)", _NUMBER]), re.IGNORECASE)
_SIDE = re.compile(r"([0-9]{1,9})(?:\.0| ?[x ] ?\1)?", re.IGNORECASE)


def fit(head: Sequence[Line]) -> float:
    texts = [text for line in head if (text := _content(line))]
    cars = sum(bool(_CAR.fullmatch(text)) for text in texts)
    return 1 if cars and 8 * cars >= len(texts) else 0


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    """A jam starts at the line with the board's side, or else at a car. It ends at a dot or at the next jam's side."""
    block: list[Line] = []
    for line in (Line(line.number, content) for line in text.lines() if (content := _content(line))):
        if line.text == "." or _SIDE.fullmatch(line.text):
            yield from _jam(block, options, ended=line.text == ".")
            block = [] if line.text == "." else [line]
        elif block or _CAR.fullmatch(line.text):
            block.append(line)
            if len(block) > HOPELESS_ROWS:
                raise given_up(block[0].number, TOO_MANY)
        else:
            yield line
    yield from _jam(block, options, ended=False)


def _content(line: Line) -> str:
    text = without_comment(line.text[:MAX_ROW_LENGTH]).strip(_MARGIN)
    return "" if is_decoration(text) else text


def _jam(block: list[Line], options: ReadOptions, *, ended: bool) -> list[Item]:
    """Every line before a dot is a car. With no dot, the lines after the last one with two numbers are titles."""
    cars = [place for place, line in enumerate(block) if re.match(r"\w{1,2}\W+[0-9]+\W+\w", line.text)]
    end = len(block) if ended else max(cars, default=-1) + 1
    return [attempt(block[0].number, _parse, block[:end], options, ended), *block[end:]] if end else [*block]


def _parse(block: list[Line], options: ReadOptions, ended: bool) -> Entry:
    side = _SIDE.fullmatch(block[0].text)
    size, cars = ((int(side[1]),) * 2, block[1:]) if side else (options.size, block)
    if not size:
        raise InvalidPuzzleError("a line with the board's side, such as 6, must come before the cars")
    if not 0 < len(cars) <= MOST_CARS:
        raise InvalidPuzzleError(TOO_MANY if cars else "the jam has no cars")
    lines = dict(zip(CANONICAL_NAMES, cars, strict=False))
    try:
        board = RushHour.build(*size, {name: _car(line) for name, line in lines.items()}, red=options.red or "X")
    except InvalidPuzzleError as error:
        raise Refusal(lines[str(error.part)].number if error.part else block[0].number, str(error)) from None
    return Entry(board, warnings=() if ended else ("the closing dot is missing; check that no car is lost",))


def _car(line: Line) -> Car:
    if not (match := _CAR.fullmatch(line.text)):
        wanted = (
            "a car such as 1 2 h 2 (x, y, h or v, length)"
            if re.search(r"\d", line.text)
            else "a car or the closing dot"
        )
        raise Refusal(line.number, f"expected {wanted}, not {quoted(line.text)}")
    return Car(int(match[2]), int(match[1]), int(match[4]), match[3][0] in "hH")


FORMAT = Format(name="jams", fit=fit, read=read, titled=True, write=write_jam)
