"""Lists of moves as people type them: on one line or many, numbered or not, under a title, in brackets or quotes."""

import re
from collections.abc import Callable, Iterator, Sequence
from textwrap import fill

from puzzlemill.core.puzzle.formats import Notation, Step
from puzzlemill.core.puzzle.rules import Puzzle
from puzzlemill.core.puzzle.text import Line
from puzzlemill.reading.lines import is_decoration, without_comment, words_in
from puzzlemill.solutions.notation import OUR_NOTATION

_BETWEEN = r"""[\s,;|"'\[\](){}>\u2192]"""
BOUNDARY = rf"(?={_BETWEEN}|[.#]|->|$)"
"""A pattern for what may follow a move."""

_GAP = re.compile(rf"{_BETWEEN}|->|\.|(?:(?i:step|move) *)?[0-9]++(?:[.):]|(?={_BETWEEN}|$))|[-*](?= )")
_WORD = re.compile(rf"(?:(?!{_BETWEEN}).)+")
_LABEL = re.compile(r"[^:=]{1,100}+[:=]")
_FIGURE = re.compile(
    r"(?<![a-z])(?!(?:step|move) *[0-9])[a-z][^:=0-9]{0,60}+[:=] *[~<>]?[0-9]"
    r"|^\W*+[0-9][0-9.,]*+ *(?:[kmg]i?b|[mun\u00b5]?s|%)(?!\w)",
    re.IGNORECASE,
)
_RUN = re.compile(r"[0-9A-Za-z]{2,}+")


def listed_steps(lines: Sequence[Line], move: re.Pattern[str], spell: Callable[[re.Match[str]], str]) -> Iterator[Step]:
    """The matches of `move`, which `spell` puts in our notation. A stray word among them is a step too, and illegal."""
    begun = False
    for number, text in lines:
        words = _words(text, move)
        if not all(match for _, match in words) and (label := _LABEL.match(text)):
            words = _words(text[label.end() :], move)
        strays = [word for word, match in words if not match]
        if strays and _is_aside(text, len(words) - len(strays), strays, begun):
            continue
        begun = begun or bool(words)
        yield from (Step(spell(match) if match else word, word, number) for word, match in words)


def states_figure(text: str) -> bool:
    """Whether the line gives a measurement, such as `Peak RAM: 12.5 MB` or `0.02 s`."""
    return bool(_FIGURE.search(text[:200]))


def direction_notation(pieces: str = "") -> Notation:
    """Our notation where a move is `U`, `D`, `L` or `R`, perhaps after one of the `pieces`."""
    move = re.compile(rf"({'|'.join(pieces)}|)((?i:up|down|left|right|[UDLR])){BOUNDARY}")

    def read(_: Puzzle, lines: Sequence[Line]) -> Iterator[Step]:
        parted = [Line(number, _RUN.sub(_parted, text)) for number, text in lines]
        return listed_steps(parted, move, lambda match: match[1] + match[2][0].upper())

    return Notation(
        name=OUR_NOTATION, suffix=".txt", write=lambda _, moves: fill(" ".join(moves), 100) + "\n", read=read
    )


def _parted(run: re.Match[str]) -> str:
    """A run such as `ULLD` with spaces between its moves. In capitals it may hold a slip; `Dull` is a word."""
    letters = re.sub("[0-9]", "", run[0])
    known = sum(map(letters.upper().count, "UDLR"))
    is_moves = known >= 0.75 * len(letters) if letters.isupper() else letters.islower() and known == len(letters)
    return re.sub("[A-Za-z]", r"\g<0> ", run[0]) if is_moves else run[0]


def _words(text: str, move: re.Pattern[str]) -> list[tuple[str, re.Match[str] | None]]:
    """The moves and the stray words of a line, up to its comment."""
    words: list[tuple[str, re.Match[str] | None]] = []
    place = 0
    while place < len(text):
        if match := move.match(text, place):
            words.append((match[0], match))
        elif text[place] == "#":
            break
        elif not (match := _GAP.match(text, place)) and (match := _WORD.match(text, place)):
            words.append((match[0], None))
        place = match.end() if match else place + 1
    return words


def _is_aside(text: str, moves: int, strays: list[str], begun: bool) -> bool:
    """Whether the line is a title or a closing remark, rather than moves of which some are damaged."""
    if is_decoration(without_comment(text)) or (not moves and states_figure(text)):
        return True
    wordy = words_in(" ".join(strays).title())
    return len(strays) > moves and (bool(wordy) or not (moves or begun or all(len(word) < 3 for word in strays)))
