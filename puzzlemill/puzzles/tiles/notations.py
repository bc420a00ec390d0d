"""Our moves, which say where the blank goes. A list of the tiles that move is read too."""

import re
from collections.abc import Iterator, Sequence

from puzzlemill.core.puzzle.formats import Notation, Refusal, Step
from puzzlemill.core.puzzle.text import Line
from puzzlemill.puzzles.tiles.pictures import TILE_GOES
from puzzlemill.puzzles.tiles.rules import Layout, Tiles
from puzzlemill.solutions.move_lists import (
    DIRECTION,
    Grammar,
    direction_grammar,
    direction_steps,
    in_columns,
    listed_moves,
    move_line,
    write_directions,
)
from puzzlemill.solutions.notation import OUR_NOTATION

_DIRECTIONS = direction_grammar()
_TILES = Grammar(
    forms=[
        re.compile(rf"(?i:tile) *(?P<tile>[0-9]{{1,9}}+)(?:[ ,]+{DIRECTION}\b)?"),
        re.compile(r"(?P<tile>[0-9]{1,9}+)(?![.)] *\w| *:|\w)"),
    ],
    trace=re.compile(
        r"(?<![0-9.:])[0-9]++[ ,;]++[0-9]{1,2}\b(?!:)|(?i:tile|move|slide|swap) ++[0-9]++(?! *:)|"
        r"[,;\t][0-9]{1,2}\W*$|" + _DIRECTIONS.trace.pattern
    ),
    example="the tiles that move, such as 7 4 1, or the blank's moves, such as U L",
    # `Moves: 6` is a figure, but `Solution: 6` is a move.
    label=re.compile(
        r"(?i)\W*+(?:solution|path|answer) *[:=]"
        r"|[^:=]{0,50}(?:solution|path|answer|moves|steps|tiles|sequence)[^:=]{0,50}[:=](?=\W*+[0-9]++[\s,;>'\"-]++[0-9]{1,2}\b)"
    ),
)


def _read(board: Tiles, lines: Sequence[Line]) -> Iterator[Step]:
    # A table with two such columns is left as it is, so that neither is dropped.
    lines = in_columns(lines, "tile|move|direction|action|count|times|repeats?")
    if any(move_line(line, _DIRECTIONS) for line in lines):
        return direction_steps(board, lines, _DIRECTIONS)
    moves = _without_figures(board, listed_moves(board, lines, _TILES))
    for move, line in moves:
        if not 0 < int(move["tile"]) < len(board.tiles):
            raise Refusal(line, f"this board has no tile {move['tile']}; write {_TILES.example}")
    return _tile_steps(board, moves)


def _without_figures(board: Tiles, moves: list[tuple[re.Match[str], int]]) -> list[tuple[re.Match[str], int]]:
    """Without a column that numbers the moves, and without a first line that gives their count."""
    numbers, lines = [int(move["tile"]) for move, _ in moves], [line for _, line in moves]
    if len(moves) < 2:
        return moves
    in_pairs = lines[::2] == lines[1::2] and len(set(lines)) == len(lines) // 2 > 1
    if in_pairs and numbers[::2] == list(range(1, len(moves) // 2 + 1)):
        return moves[1::2]
    if lines[0] == lines[1]:
        return moves
    one_a_line = len(set(lines)) == len(lines)
    if numbers[0] == len(moves) - 1 and not (one_a_line and numbers[0] in _movable(board, board.start)):
        return moves[1:]
    if not one_a_line:
        raise Refusal(lines[0], f"this looks like the number of moves, but {len(moves) - 1} follow")
    return moves


def _tile_steps(board: Tiles, moves: list[tuple[re.Match[str], int]]) -> Iterator[Step]:
    state = board.start
    for written, line in moves:
        tile, way = int(written["tile"]), written.groupdict().get("way")
        move = _movable(board, state).get(tile)
        if not move:
            yield Step("", written[0], line, f"tile {tile} is not next to the blank")
        elif way and way[0].lower() != TILE_GOES[move][0]:
            yield Step("", written[0], line, f"tile {tile} can only go {TILE_GOES[move]}")
        else:
            yield Step(move, written[0], line)
            state = board.apply(state, move)


def _movable(board: Tiles, state: Layout) -> dict[int, str]:
    """The tiles next to the blank, each with the move that slides it."""
    return {board.apply(state, move)[state.index(0)]: move for move in board.legal_moves(state)}


NOTATIONS = (Notation(name=OUR_NOTATION, suffix=".txt", write=write_directions, read=_read),)
