"""Lists of moves as people type them: on one line or many, numbered or not, under a title, in brackets or quotes.

A line is read whole, or it is plainly no move, or the file is refused at it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import count, groupby, pairwise, product, repeat
from textwrap import fill
from typing import NamedTuple

from puzzlemill.core.puzzle.formats import Refusal, Step
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.text import Line
from puzzlemill.reading.lines import (
    MAX_ROW_LENGTH,
    SEPARATORS,
    is_decoration,
    quoted,
    split_fields,
    whole_number,
    words_in,
)

DIRECTION = r"(?P<way>(?i:up|down|left|right)|[UDLR](?![a-wyz])|(?<![A-Z])[udlr])"
UNIT = r"(?: *(?i:cells?|steps?|spaces?|squares?|times?)\b)?"
"""What may follow a distance or a count."""

_HEADER_LINES = 50
_FILLER = r"(?i:moves?|moved|slide|roll|go|then|and|the|blank|block|car|vehicle|to)\b"
_GAP = re.compile(rf"""[\s,;|"'\[\](){{}}>\u2192\u2022.]++|->|=>|[-*](?= )|(?<=\w)-(?=[A-Za-z])|{_FILLER}""")
_NUMBERING = re.compile(
    r"(?:(?i:step|move) *#?|#)([0-9]{1,9}+)[.):]?(?=\W+\w)|([0-9]{1,9}+)[.):](?![0-9])"
    r"|^[\s\"(\[|]*+([0-9]{1,9})(?=[\s,;|\"])"
)
_COMMENT = re.compile(r"(?:#++|//)(?:\s|$|[A-Za-z][a-z]{2})")
_TOTAL = re.compile(r"\([0-9]+ (?:moves|steps)\)\W*+$")
_LABEL = re.compile(r"[^:=]{1,100}+[:=]")
_HEADING = re.compile(r"\W*+(?i:step|move) *#?[0-9]+\W*+|.*:\s*+")
_FIGURE = re.compile(
    r"(?<![a-z])(?!(?:step|move) *[0-9])[a-z][^:=0-9]{0,60}+[:=] *[~<>]?[0-9]"
    r"|^\W*+[0-9][0-9.,]*+ *(?:[kmg]i?b|[mun\u00b5]?s|%)(?!\w)",
    re.IGNORECASE,
)
_WAYS = ("up", "down", "left", "right", "north", "south", "east", "west", "forward", "backward")
_WAY = re.compile(rf"(?<![a-z])(?:{'|'.join(_WAYS)})s?(?![a-z])|[\u2190\u2191\u2193]", re.IGNORECASE)
_LEADS_TO_MOVE = re.compile(r"\W*+(?:[0-9]++[.):]\s|(?i:step|move) *#?[0-9]|(?i:move|slide|roll|go) +\w)")
_BARE_FIGURES = re.compile(r"""[ \t"]*+[0-9]++[\s",;]*+|[ \t"]*+(?=[0-9]).*(?:[0-9]{3}|[0-9][.:][0-9]).*""")
"""One number, or several that can't all be moves, such as a date."""
_CELL = re.compile(r"""[^\s,;|"'\[\]()<>\u2500-\u257f]+""")


@dataclass(frozen=True, kw_only=True)
class Grammar:
    """How one notation writes a move."""

    forms: Sequence[re.Pattern[str]]
    """The first that matches is used."""
    trace: re.Pattern[str]
    """Finds what may be a move, whole or damaged, in a line that can't be read as moves."""
    example: str
    label: re.Pattern[str] = _LABEL
    """What may stand before the moves of a line, such as `Solution:`."""

    def refusal(self, line: Line) -> Refusal:
        cause = f"expected {self.example}, not {quoted(line.text)}; start a remark with '# '"
        return Refusal(line.number, cause)


class MoveLine(NamedTuple):
    """A line that holds moves, and nothing else but their numbers."""

    line: Line
    moves: list[re.Match[str]]
    numbers: list[re.Match[str]]


def move_line(line: Line, grammar: Grammar) -> MoveLine | None:
    """The line, if all of it is moves, or all of it after a label. `(3 moves)` may follow several moves."""
    if total := _TOTAL.search(line.text):
        found = move_line(Line(line.number, line.text[: total.start()] + " # "), grammar)
        if found and len(found.moves) > 1:
            return found
    if found := _moves_from(0, line, grammar):
        return found
    label = grammar.label.match(line.text)
    return _moves_from(label.end(), line, grammar) if label and not _hints_at_move(label[0], grammar) else None


def listed_moves(puzzle: Puzzle, lines: Sequence[Line], grammar: Grammar) -> list[tuple[re.Match[str], int]]:
    """Each move with its line. Raises `Refusal` at a line that is neither moves nor plainly something else."""
    listed = [found for line in lines if (found := move_line(line, grammar))]
    check_other_lines(puzzle, lines, [each.line.number for each in listed], grammar)
    _check_numbering(listed, grammar)
    return [(move, each.line.number) for each in listed for move in each.moves]


def check_other_lines(puzzle: Puzzle, lines: Sequence[Line], with_moves: Sequence[int], grammar: Grammar) -> None:
    """Refuse the first line, of those not `with_moves`, that could be a move.

    Pictures of the board, figures and headings may stand anywhere, but other text only before or after the moves.
    """
    read, between = set(with_moves), range(min(with_moves, default=0), max(with_moves, default=0))
    filled = (line for line in lines if line.number in read or not _is_blank(line.text))
    for drawn, group in groupby(filled, lambda line: line.number not in read and _is_row(line.text, puzzle, grammar)):
        others = [line for line in group if line.number not in read]
        if drawn and len(others) >= puzzle.size[0]:
            continue
        for line in others:
            if not _is_aside(line.text[:MAX_ROW_LENGTH], puzzle, grammar, among_moves=line.number in between):
                raise grammar.refusal(line)


def in_columns(lines: Sequence[Line], *columns: str) -> Sequence[Line]:
    """The lines, with a table's rows cut down to the columns whose names match these patterns, in this order.

    The header must have exactly one name for each pattern; otherwise nothing changes.
    """
    for header, separator in product(lines[:_HEADER_LINES], SEPARATORS):
        names = split_fields(header.text.lower(), separator)
        found = [[at for at, name in enumerate(names) if re.fullmatch(column, name)] for column in columns]
        if len(names) > 1 and all(len(places) == 1 for places in found):
            break
    else:
        return lines
    numbers = count(1)

    def cut(line: Line) -> Line:
        fields = split_fields(line.text, separator)
        if line.number < header.number or len(fields) != len(names) or _is_blank(line.text):
            return line
        cells = " ".join(str(whole_number(fields[at]) or fields[at] or "?") for [at] in found)
        return Line(line.number, f"{next(numbers)}. {cells}")  # Numbered, it can't pass for a title.

    return [cut(line) for line in lines if line != header]


def states_figure(text: str) -> bool:
    """Whether the line gives a measurement, such as `Peak RAM: 12.5 MB` or `0.02 s`."""
    return bool(_FIGURE.search(text[:200]))


def direction_grammar(pieces: str = "") -> Grammar:
    """A move is `U`, `D`, `L` or `R`, perhaps after one of the `pieces`, and perhaps before a count.

    In a run such as `R1RR`, a digit that can name a piece does.
    """
    piece = f"[{pieces}]" if pieces else "(?!)"
    before = r"(?P<before> *[x*\u00d7] *|[ \t,;(]++(?![0-9]++(?:[.):] *\w|[UDLRudlr])))?"
    times = rf"{before}(?!{piece}[A-Za-z])(?P<count>[1-9][0-9]{{0,8}}+){UNIT}"
    return Grammar(
        forms=[re.compile(rf"(?P<piece>{piece}?){DIRECTION}(?:{times})?")],
        trace=re.compile(r"(?<![\w'\u2019])(?:[0-9]*+[UDLR])++[0-9]*+(?!\w)|(?<![\w'\u2019])[udlr]++[0-9]*+(?!\w)"),
        example="moves such as U, left or R2",
    )


def direction_steps(puzzle: Puzzle, lines: Sequence[Line], grammar: Grammar) -> Iterator[Step]:
    """A count repeats its move. A number that merely follows a move is its count only if every move has one."""
    moves = listed_moves(puzzle, lines, grammar)
    apart = [number for move, number in moves if move["before"] and not move["before"].strip(" \t,;(")]
    if apart and not all(move["count"] for move, _ in moves):
        raise Refusal(apart[0], "a number stands among the moves; write a count close to its move, as in R2")
    for move, number in moves:
        yield from repeat(Step(move["piece"] + move["way"][0].upper(), move[0], number), int(move["count"] or 1))


def write_directions(_: Puzzle, moves: Sequence[str]) -> str:
    return fill(" ".join(moves), 100) + "\n"


def _moves_from(place: int, line: Line, grammar: Grammar) -> MoveLine | None:
    found, text = MoveLine(line, [], []), line.text
    while place < len(text):
        if match := next(filter(None, (form.match(text, place) for form in grammar.forms)), None):
            found.moves.append(match)
        elif _COMMENT.match(text, place):
            break
        elif match := _NUMBERING.match(text, place):
            found.numbers.append(match)
        elif not (match := _GAP.match(text, place)):
            return None
        place = match.end()
    ends_in_number = found.moves and found.numbers and found.numbers[-1].start() > found.moves[-1].start()
    return found if found.moves and not ends_in_number else None


def _check_numbering(listed: list[MoveLine], grammar: Grammar) -> None:
    """Numbers that don't count the moves up from 0 or 1 may be counts or tiles. One may be the length, though."""
    numbers = [(int(match[match.lastindex or 0]), each.line) for each in listed for match in each.numbers]
    bare = [each.line for each in listed if each.numbers and each.numbers[0][3]]
    if not numbers or (len(listed) == len(numbers) == 1 and numbers[0][0] == len(listed[0].moves)):
        return
    faults = [line for (before, _), (number, line) in pairwise(numbers) if number <= before]
    if faults := [numbers[0][1]] if numbers[0][0] > 1 else faults or bare * (len(bare) < len(listed)):
        cause = f"the number in {quoted(faults[0].text)} does not number the moves in order"
        raise Refusal(faults[0].number, f"{cause}; write {grammar.example}")


def _is_blank(text: str) -> bool:
    return is_decoration(text) or bool(_COMMENT.match(text.lstrip(' \t"')))


def _hints_at_move(text: str, grammar: Grammar) -> bool:
    return bool(grammar.trace.search(text) or _WAY.search(text))


def _is_row(text: str, puzzle: Puzzle, grammar: Grammar) -> bool:
    """Whether the line can be a row of the board's picture. A blank may be left open, and an exit added."""
    cells, cols = _CELL.findall(text[:MAX_ROW_LENGTH]), puzzle.size[1]
    fits = abs(len(cells) - cols) <= 1 if len(cells) > 1 else 2 < cols <= len("".join(cells)) <= cols + 1
    return fits and not words_in(text) and not _hints_at_move(text, grammar) and not re.search(r"[-+][0-9]", text)


def _is_aside(text: str, puzzle: Puzzle, grammar: Grammar, *, among_moves: bool) -> bool:
    """Whether the line is a figure, a title or a remark, and nothing in it could be a move."""
    words = [word for word in re.findall(r"[^\W\d_]{3,}|\w\*", text) if not _resembles_directions(word)]
    telling = [word for word in words if not re.fullmatch(_FILLER, word)]
    if states_figure(text):
        label = _LABEL.match(text)  # That of `Cars left: 3` is no move.
        return not label or (bool(words) and not _hints_at_move(text[label.end() if telling else 0 :], grammar))
    if _hints_at_move(text, grammar):
        return False
    if words and _HEADING.fullmatch(text):
        return True
    has_letters = bool(re.search(r"[^\W\d_]", text))
    if not has_letters and len(re.findall(r"[0-9]+", text)) == puzzle.size[0] * puzzle.size[1]:  # The board.
        return True
    if among_moves or _LEADS_TO_MOVE.match(text):
        return False
    if not has_letters:
        return bool(_BARE_FIGURES.fullmatch(text))
    if len(telling) == 1 and get_close_matches(telling[0].lower(), _WAYS, cutoff=0.8):  # Such as `Rihgt`.
        return len(text.split()) > 1 and text.split()[0] == telling[0]
    return bool(telling or (words and not re.search(r"\b[A-Z]{1,2}\b|[A-Za-z][0-9]", text)))


def _resembles_directions(word: str) -> bool:
    """Whether it is a direction, perhaps with its letters mixed up, or a run such as `ULQD` with a slip in it."""
    is_run = not word.istitle() and sum(map(word.upper().count, "UDLR")) >= len(word) * (
        0.6 if word.isupper() else 0.75
    )
    return is_run or sorted(word.lower()) in map(sorted, _WAYS[:4])
