"""Jams: a name, the board's side, a line `x y h/v length` for each car with the red one first, then `.`.

Positions count from 0 at the top left. `#` starts a comment. The red car is called X, and the others A, B, C, ...
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.format import Entry, Format, Refusal, attempt
from puzzlemill.core.read_options import ReadOptions
from puzzlemill.core.text import Line, Text
from puzzlemill.puzzles.rushhour.rules import CANONICAL_NAMES, MAX_SIDE, Car, RushHour
from puzzlemill.puzzles.rushhour.writer import write_jam
from puzzlemill.reading.lines import HOPELESS_ROWS, MAX_ROW_LENGTH, given_up, is_decoration, quoted, without_comment

_MARGIN = " \t,;|\"'"
_NUMBER = r"(-?[0-9]{1,9})(?:\.0)?"
_CAR = re.compile(
    f"[{_MARGIN}]++".join([_NUMBER, _NUMBER, "(h|v|horizontal|vertical)", _NUMBER]),
    re.IGNORECASE,
)
_LIKE_CAR = re.compile(
    r"\w{1,2}\W++\w{1,2}\W++[hv]\b.*|(?:[^\w.]*+\b(?:[0-9]++|[a-z]\b)){2,}+\W*|[0-9]+\W+[0-9]+\s.*", re.IGNORECASE
)
_SIDE = re.compile(r"([0-9]{1,9})(?:\.0| ?[x ] ?\1)?", re.IGNORECASE)
_TOO_MANY = f"there are more cars than fit the limit of {MAX_SIDE}x{MAX_SIDE}"


@dataclass
class _Jam:
    heading: list[Line] = field(default_factory=list)
    """The last lines before the cars."""
    side: Line | None = None
    cars: list[Line] = field(default_factory=list)
    ended: bool = False

    @property
    def line(self) -> int:
        return (self.side or (self.cars or self.heading)[0]).number


def fit(head: Sequence[Line]) -> float:
    texts = [text for line in head if (text := _content(line))]
    cars = sum(bool(_CAR.fullmatch(text)) for text in texts)
    return 1 if cars and 8 * cars >= len(texts) else 0


def read(text: Text, options: ReadOptions) -> Iterator[Entry | Refusal]:
    for jam in _jams(text.lines()):
        yield attempt(jam.line, _parse, jam, options)


def _content(line: Line) -> str:
    text = without_comment(line.text[:MAX_ROW_LENGTH]).strip(_MARGIN)
    return "" if is_decoration(text) else text


def _jams(lines: Iterable[Line]) -> Iterator[_Jam]:
    jam = _Jam()
    for line in (Line(line.number, text) for line in lines if (text := _content(line))):
        if line.text == ".":
            jam.ended = True
            if jam.cars or jam.side:
                yield jam
            jam = _Jam()
        elif _SIDE.fullmatch(line.text):
            if jam.cars:
                yield jam
                jam = _Jam(heading=[above for above in jam.heading if above.number > jam.cars[-1].number])
            jam.heading, jam.side = [*jam.heading[-1:], line], line
        elif _CAR.fullmatch(line.text) or (jam.side and _LIKE_CAR.fullmatch(line.text)):
            jam.cars.append(line)
            if len(jam.cars) > HOPELESS_ROWS:
                raise given_up(jam.line, _TOO_MANY)
        else:
            jam.heading = [*jam.heading[:2], line] if jam.cars else [line]
    if jam.cars:
        yield jam


def _parse(jam: _Jam, options: ReadOptions) -> Entry:
    stated = jam.side and _SIDE.fullmatch(jam.side.text)
    size = (int(stated[1]),) * 2 if stated else options.size
    if not size:
        raise Refusal(jam.line, "a line with the board's side, such as 6, must come before the cars")
    if not jam.cars:
        raise Refusal(jam.line, "the jam has no cars")
    if len(jam.cars) > MAX_SIDE**2:
        raise Refusal(jam.line, _TOO_MANY)
    if stray := [line for line in jam.heading if jam.cars[0].number < line.number and jam.ended]:
        raise Refusal(stray[0].number, f"expected a car or the closing dot, not {quoted(stray[0].text)}")
    lines = dict(zip(CANONICAL_NAMES, jam.cars, strict=False))
    try:
        board = RushHour.build(*size, {name: _car(line) for name, line in lines.items()}, red=options.red or "X")
    except InvalidPuzzleError as error:
        raise Refusal(lines[str(error.part)].number if error.part else jam.line, str(error)) from None
    name = next((line.text[:100] for line in jam.heading if line.number < jam.line), None)
    return Entry(board, name, () if jam.ended else ("the closing dot is missing; check that no car is lost",))


def _car(line: Line) -> Car:
    if not (match := _CAR.fullmatch(line.text)):
        raise Refusal(line.number, f"expected a car such as 1 2 h 2 (x, y, h or v, length), not {quoted(line.text)}")
    return Car(int(match[2]), int(match[1]), int(match[4]), match[3][0] in "hH")


FORMAT = Format(name="jams", fit=fit, read=read, write=write_jam)
