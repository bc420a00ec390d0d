"""A table of cars as JSON: an object for each car, whose keys are the table's columns. Rows count from the top.

The cars are in a list, or in an object under their names. The objects around them may give a size and a name.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from puzzlemill.core.puzzle.formats import Entry, Format, Item, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import Line, Text
from puzzlemill.core.safe_text import storable
from puzzlemill.puzzles.rushhour.formats.car_lists import MOST_CARS, TOO_MANY, judge_cars
from puzzlemill.puzzles.rushhour.formats.car_rows import CarRow, car_columns, column_of, parse_board_size, parse_car
from puzzlemill.puzzles.rushhour.writer import write_json
from puzzlemill.reading.lines import MAX_NESTING, TOO_DEEP, is_remark, quoted
from puzzlemill.reading.readings import until_refused

Object = dict[str, Any]

_MOST_BYTES = 8 * 2**20
"""Unlike a table, JSON is parsed whole."""
_KEY = re.compile(r'"([^"\n]{1,30})"\s*+:')
_VISIBLE = re.compile(r"[^\s,].*")
_SIDES = (("rows", "cols"), ("rows", "columns"), ("height", "width"))


def fit(head: Sequence[Line]) -> float:
    keys = dict.fromkeys(_KEY.findall("\n".join(line.text for line in head)))
    columns = set(car_columns(["car", *keys]) or ())
    return 1 if {"x", "y"} <= columns or {"row", "col"} <= columns else 0


def read(text: Text, options: ReadOptions) -> Iterator[Item]:
    if text.size > _MOST_BYTES:
        raise Refusal(None, f"the JSON objects are over the limit of {_MOST_BYTES >> 20} MB; split the file")
    parts = list(_values("\n".join("" if is_remark(line.text) else line.text for line in text.lines())))
    values = [part for part in parts if not isinstance(part[1], str)]
    yield from (Line(*part) for part in parts if isinstance(part[1], str))
    if values and all(_is_car(value) for _, value in values):  # An object on each line.
        values = [(values[0][0], [value for _, value in values])]
    for line, value in values:
        for cars, around in _lists_of_cars(value, {}, 0):
            yield from until_refused(_board(line, cars, around, text.path, options))


def _values(content: str) -> Iterator[tuple[int, Any]]:
    """Each list or object with its line, and the text of each line outside them."""
    line, counted, end = 1, 0, 0
    while rest := _VISIBLE.search(content, end):
        line, counted = line + content.count("\n", counted, rest.start()), rest.start()
        value, end = rest[0], rest.end()
        try:
            if value[0] in "[{" or _KEY.search(value):
                value, end = json.JSONDecoder().raw_decode(content, counted)
        except RecursionError:
            raise Refusal(line, TOO_DEEP) from None
        except ValueError as error:
            raise Refusal(
                getattr(error, "lineno", line), f"the JSON is damaged: {getattr(error, 'msg', error)}"
            ) from None
        yield line, value


def _is_car(value: Any) -> bool:
    return isinstance(value, dict) and bool(car_columns(["car", *value]))


def _lists_of_cars(value: Any, around: Object, depth: int) -> Iterator[tuple[list[Any], Object]]:
    """Each list that has a car in it, with the other keys of the objects around it."""
    if depth > MAX_NESTING:
        raise Refusal(None, TOO_DEEP)
    if isinstance(value, list) and any(map(_is_car, value)):
        yield value, around
    elif isinstance(value, list):
        for item in value:
            yield from _lists_of_cars(item, around, depth + 1)
    elif isinstance(value, dict) and value and all(map(_is_car, value.values())):
        yield [{"car": name, **car} for name, car in value.items()], around
    elif isinstance(value, dict):
        inner = {key: list(_lists_of_cars(item, {}, depth + 1)) for key, item in value.items()}
        around = around | {key.lower(): item for key, item in value.items() if not inner[key]}
        if sum(key.lower() in ("cars", "trucks", "vehicles") for key in inner if inner[key]) > 1:
            raise Refusal(None, "the cars of one board must be in one list")
        yield from ((cars, around | own) for lists in inner.values() for cars, own in lists)


def _board(line: int, cars: list[Any], around: Object, path: str, options: ReadOptions) -> Iterator[Item]:
    if len(cars) > MOST_CARS:
        raise Refusal(line, TOO_MANY)
    others = dict(around)
    name, size = others.pop("name", None), _take_size(line, others)
    if any(_is_car(value) or (value and re.search("wall|obstacle", key)) for key, value in others.items()):
        raise Refusal(line, "all that stands on the board must be a car in the list; for walls, use a letter grid")
    assumed = tuple(f"the key {quoted(key)} is not read" for key in list(others)[:3])
    listed = [_car(line, car)._replace(size=size) if size else _car(line, car) for car in cars]
    for item in judge_cars(line, listed, path, options, y_up=False, assumed=assumed):
        yield item._replace(name=storable(str(name))[:100]) if name and isinstance(item, Entry) else item


def _take_size(line: int, keys: Object) -> tuple[int, int] | None:
    for sides in (*_SIDES, *([key] for key in keys if column_of(key) == "size")):
        if all(side in keys for side in sides):
            numbers = re.findall(r"[0-9.]+", str([keys.pop(side) for side in sides]))
            return parse_board_size(line, "x".join(numbers))
    return None


def _car(line: int, car: Any) -> CarRow:
    if not isinstance(car, dict):
        raise Refusal(line, f"expected an object for a car, not {quoted(str(car))}")
    flat = car | next((value for value in car.values() if isinstance(value, dict)), {})  # As in "position": {"x": 1}.
    if not (columns := car_columns(list(flat))):
        raise Refusal(line, f"a car needs a name, an orientation, a position and a length: {quoted(str(car))}")
    fields = {column: storable(str(value)) for column, value in zip(columns, flat.values(), strict=True)}
    return parse_car(line, fields, ("col", "row") if "col" in fields else ("x", "y"))


FORMAT = Format(name="car-json", fit=fit, read=read, titled=True, write=write_json, ending=".json")
