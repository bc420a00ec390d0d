"""Our moves, and the path form: the two cubes' cells at the start, after each move, and once more after a split."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import index
from typing import Any

from puzzlemill.core.errors import IllegalMoveError, WrongSolutionError
from puzzlemill.core.puzzle.formats import Notation, Refusal, Step
from puzzlemill.core.puzzle.text import Line
from puzzlemill.puzzles.bloxorz.rules import MOVES, SPLIT, Bloxorz, Cell, Position, arrival
from puzzlemill.reading.lines import is_decoration, quoted, without_comment, words_in
from puzzlemill.solutions.move_lists import (
    check_other_lines,
    direction_grammar,
    direction_steps,
    states_figure,
    write_directions,
)
from puzzlemill.solutions.notation import OUR_NOTATION

Entry = tuple[Cell, Cell]

_NUMBER = r"([+-]?[0-9]{1,9})"
_CELL = re.compile(rf"[(\[]\s*+{_NUMBER}\s*+[,;\s]\s*+{_NUMBER}\s*+[)\]]")
_BETWEEN_CELLS = re.compile(r"""(?:[][(),;"'\s]|(?<=\n) *+[0-9]++[.:,;\t ])*+""")
_LABEL = re.compile(r"[^][(:=]{1,100}+[:=]")
_ROLLS, _ROLLS_AND_CUBES = direction_grammar(), direction_grammar(pieces="12")
_PATH = replace(
    _ROLLS,
    trace=re.compile(rf"{_ROLLS.trace.pattern}|[(\[] *-?[0-9]+ *,"),
    example="the two cubes' cells, such as [(0, 0), (0, 1)]",
)


def _read_moves(stage: Bloxorz, lines: Sequence[Line]) -> Iterator[Step]:
    """`R2D` is a roll and a step of cube 2 where the block can be split, and three rolls elsewhere."""
    splits = not stage.start.whole or any(button.kind >= SPLIT for button in stage.buttons.values())
    return direction_steps(stage, lines, _ROLLS_AND_CUBES if splits else _ROLLS)


def _write(stage: Bloxorz, moves: Sequence[str]) -> str:
    states = [stage.start]
    for move in moves:
        states += stage.phases(states[-1], move)
    return "[" + ",\n ".join(str([state.first, state.second]) for state in states) + "]\n"


def _read(stage: Bloxorz, lines: Sequence[Line]) -> Iterator[Step] | None:
    kept = [_without_words(line.text) for line in lines]
    text = "\n".join(["", *kept])
    if not _CELL.search(text):
        return None
    check_other_lines(stage, lines, [line.number for line, own in zip(lines, kept, strict=True) if own.strip()], _PATH)
    return _steps(stage, list(_cells(text)))


def _without_words(line: str) -> str:
    text = without_comment(line)
    if label := _LABEL.match(text):
        text = text[label.end() :]
    is_title = (words_in(text.title()) and len(_CELL.findall(text)) < 2) or (
        states_figure(line) and not _CELL.search(text)
    )
    return "" if is_title or (is_decoration(text) and not re.search(r"[][()]", text)) else text


def _cells(text: str) -> Iterator[tuple[Cell, int]]:
    """Each cell with its line. The text starts with a line end."""
    place, line = 0, 0
    for match in [*_CELL.finditer(text), None]:
        end = match.start() if match else len(text)
        clean = _BETWEEN_CELLS.match(text, place, end)
        if clean and clean.end() < end:
            line += text.count("\n", place, clean.end())
            raise Refusal(line, f"expected a cell such as (0, 1), not {quoted(text[clean.end() : end])}")
        line += text.count("\n", place, end)
        if match:
            yield (int(match[1]), int(match[2])), line
            place, line = match.end(), line + match[0].count("\n")


def _steps(stage: Bloxorz, cells: list[tuple[Cell, int]]) -> Iterator[Step]:
    if len(cells) % 2:
        raise Refusal(cells[-1][1], "the path has an odd number of cells; each entry needs two: [(0, 0), (0, 1)]")
    pairs = zip(cells[::2], cells[1::2], strict=True)
    entries = [(min(one, other), max(one, other)) for (one, _), (other, _) in pairs]
    for place, move in _moves_along(stage, entries):
        yield Step(move, f"to {list(entries[place])}", cells[2 * place][1])


def _from_values(stage: Bloxorz, values: Sequence[Any]) -> list[str] | None:
    try:
        cells = [sorted((index(row), index(col)) for row, col in pair) for pair in values]
        entries = [(first, second) for first, second in cells]
    except (TypeError, ValueError):
        return None
    return [move for _, move in _moves_along(stage, entries)]


def _moves_along(stage: Bloxorz, entries: list[Entry]) -> Iterator[tuple[int, str]]:
    """Each move, after the place of the entry that it leads to."""
    state, moves, place = stage.start, list[str](), 1
    if entries[:1] != [stage.cubes]:
        raise WrongSolutionError(f"the path must begin at the start, {list(stage.cubes)}")
    while place < len(entries):
        step = f"move {len(moves) + 1} (to {list(entries[place])}) is illegal"
        move = _move_to(state, entries[place])
        if move is None:
            raise WrongSolutionError(f"{step}: no move leads there from {list(state[:2])}", moves)
        try:
            phases = stage.phases(state, move)
        except IllegalMoveError as error:
            raise WrongSolutionError(f"{step}: {error}", moves) from None
        state = phases[-1]
        if len(phases) > 1 and entries[place + 1 : place + 2] != [state[:2]]:
            raise WrongSolutionError(f"{step}: it splits the block, so the next entry must be {list(state[:2])}", moves)
        moves.append(move)
        yield place, move
        place += len(phases)


def _move_to(state: Position, entry: Entry) -> str | None:
    return next(
        (move for move in (MOVES[:4] if state.whole else MOVES[4:]) if arrival(state, move)[0][:2] == entry), None
    )


NOTATIONS = (
    Notation(name="path", suffix=".txt", write=_write, read=_read, from_values=_from_values),
    Notation(name=OUR_NOTATION, suffix=".txt", write=write_directions, read=_read_moves),
)
