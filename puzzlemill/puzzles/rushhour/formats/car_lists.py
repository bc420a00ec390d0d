"""From a list of cars to a board: which car is red, how large the board is, and where counting starts."""

import re
from collections.abc import Sequence
from functools import partial

from puzzlemill.core.errors import InvalidPuzzleError
from puzzlemill.core.puzzle.formats import Entry, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line
from puzzlemill.puzzles.rushhour.formats.car_rows import CarRow
from puzzlemill.puzzles.rushhour.rules import MAX_SIDE, Car, RushHour
from puzzlemill.reading.lines import content_of, holds_objects, share_of_rows, size_in_name
from puzzlemill.reading.readings import Reading, judge

MOST_CARS = MAX_SIDE**2
TOO_MANY = f"there are more cars than fit the limit of {MAX_SIDE}x{MAX_SIDE}"
_CAR_WORDS = re.compile(r"\b(?:cars?|vehicles?|trucks?|orientation|horizontal)\b", re.IGNORECASE)
_GAP = r"""[\s,;:|"'()\[\]]"""
_CAR_FIELDS = re.compile(rf"{_GAP}*+(?:(?:[A-Za-z#*]\w{{0,9}}+|1?[0-9]){_GAP}++){{4,7}}")
_PACKED_CAR = re.compile(r"\s*+[A-Za-z](?:[0-9]{2,3}[HVhv][0-9]?|[HVhv][0-9]{3})\s*+")
"""Such as `X12H2`."""


def judge_cars(
    line: int, cars: Sequence[CarRow], path: str, options: ReadOptions, *, y_up: bool, assumed: tuple[str, ...] = ()
) -> list[Item]:
    """The board whose list starts at `line`. Positions count from 1, unless only counting from 0 is legal."""

    def build(listed: Sequence[CarRow]) -> Entry:
        warnings: list[str] = []
        red = options.red or _red_name(listed, warnings)
        distinct = _distinct_cars(listed, red, warnings)
        if red not in distinct:
            raise Refusal(line, f"there is no red car {red}; if it has another name, give that with --red")
        rows, cols = options.size or _stated_size(listed) or _guessed_size(listed, path, warnings)
        placed = {
            name: Car(rows - car.reach[1] if y_up else car.y - 1, car.x - 1, car.length, car.horizontal)
            for name, car in distinct.items()
        }
        try:
            return Entry(RushHour.build(rows, cols, placed, red=red, y_up=y_up), warnings=tuple(warnings))
        except InvalidPuzzleError as error:
            raise Refusal(distinct[str(error.part)].line if error.part else line, str(error)) from None

    readings = [Reading(partial(build, cars), assumed=assumed)]
    if any(0 in (car.x, car.y) for car in cars):
        shifted = [car._replace(x=car.x + 1, y=car.y + 1) for car in cars]
        readings.append(Reading(partial(build, shifted), assumed=(*assumed, "positions are counted from 0")))
    return judge(line, readings)


def _red_name(cars: Sequence[CarRow], warnings: list[str]) -> str:
    names = {car.name for car in cars}
    red = next((name for name in ("X", "x", "red", "Red", "RED") if name in names), "X")
    if len(red) > 1:
        warnings.append(f"there is no car X, so the car named {red} is the red one; --red names another")
    return red


def _distinct_cars(listed: Sequence[CarRow], red: str, warnings: list[str]) -> dict[str, CarRow]:
    """The cars by name: one that is listed twice counts once, and one whose name is taken gets another."""
    by_place: dict[tuple[bool, int, int, int], CarRow] = {}
    for row in listed:
        place = (row.horizontal, row.x, row.y, row.length)
        if (twin := by_place.setdefault(place, row)) is not row:
            warnings.append(f"car {row.name} on line {row.line} repeats car {twin.name}; it is read once")
            if row.name == red:
                by_place[place] = row
    cars: dict[str, CarRow] = {}
    taken = {row.name for row in listed}
    for row in by_place.values():
        name = row.name
        if name == red and name in cars:
            raise Refusal(row.line, f"two cars have the red car's name {red}; rename one")
        if name in cars:
            name = next(new for number in range(2, MOST_CARS + 2) if (new := f"{row.name}{number}") not in taken)
            taken.add(name)
            warnings.append(f"two cars are named {row.name}; the one on line {row.line} is renamed {name}")
        if name.startswith("#") and name != red:
            warnings.append(f"line {row.line} is read as car {name}; a comment starts with '# '")
        cars[name] = row
    return cars


def _stated_size(listed: Sequence[CarRow]) -> tuple[int, int] | None:
    stating = [row for row in listed if row.size]
    for row in stating:
        if row.size != stating[0].size:
            raise Refusal(row.line, f"the size differs from that on line {stating[0].line}; decide with --size")
    return stating[0].size if stating else None


def _guessed_size(listed: Sequence[CarRow], path: str, warnings: list[str]) -> tuple[int, int]:
    if size := size_in_name(path):
        if size[0] != size[1]:
            warnings.append("{}x{} in the file name is read as rows x columns; --size sets another size".format(*size))
        return size
    side = max(max(row.reach) for row in listed)
    warnings.append(f"no size is given, so the board is {side}x{side}, the smallest that fits; --size sets another")
    return side, side


def lists_cars(head: Sequence[Line]) -> bool:
    """Whether most lines have a name or an axis and a few small numbers, or JSON speaks of cars."""
    if holds_objects(head):
        return bool(_CAR_WORDS.search(content_of(head)))
    return share_of_rows(head, _is_car) > 0.6


def _is_car(text: str) -> bool:
    numbers = len(re.findall(r"\b[0-9]+\b", text))
    lettered = numbers >= 2 and bool(re.search(r"[A-Za-z]", text))
    return bool(_PACKED_CAR.fullmatch(text) or (lettered and _CAR_FIELDS.fullmatch(text + " ")))
