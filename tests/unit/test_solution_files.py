"""Solutions are read as people write them, and what we write is read back."""

import csv
import io
import random
from dataclasses import replace
from pathlib import PurePath

import pytest

import puzzlemill
from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.rules import verify
from puzzlemill.core.puzzle.text import Text
from puzzlemill.core.registry import explain
from puzzlemill.solutions.file_names import Matcher, Place, file_stems
from puzzlemill.solutions.grading import Claims, Marking, Pairing
from puzzlemill.solutions.notation import find_notation, notations_of
from puzzlemill.solutions.solution_files import replay
from tests.support import boards
from tests.unit.test_reading_formats import COURSE, COURSE_XY, source
from tests.unit.test_reading_properties import mutated

CAR_PARK, UPWARD = source(COURSE).puzzle, source(COURSE_XY).puzzle
TILES = source("1 2 3/0 4 6/7 5 8").puzzle
SPLITTER = source(
    "TESTCASE [{(0,0):2, (0,1):2, (0,2):2, (2,0):2, (2,1):2, (2,2):2, (2,3):3}, [(0,0),(0,0)],"
    " {(0,2):[3,[(2,0),(2,2)]]}] END"
).puzzle
PATH = "[[(0, 0), (0, 0)],\n [(0, 1), (0, 2)],\n [(2, 0), (2, 2)],\n [(2, 1), (2, 2)],\n [(2, 3), (2, 3)]]\n"
ODD_NAMES = [
    "=1+1",
    "'=1+1",
    "-",
    "@a",
    "a b",
    "a,b",
    "a;=b",
    'say "hi"',
    "\x1b[31m",
    "A+1",
    "#",
    "7",
    "car",
    "Bus",
    "é",
]


def play(puzzle, data):
    return replay(puzzle, Text(io.BytesIO(data if isinstance(data, bytes) else data.encode()), "answer"))


def walk(puzzle, rng):
    state, moves = puzzle.start, []
    while len(moves) < 30 and (legal := puzzle.legal_moves(state)):
        moves.append(rng.choice(legal))
        state = puzzle.apply(state, moves[-1])
    return moves


RIGHT = [
    (CAR_PARK, "A+3 X+4", 2),
    (CAR_PARK, '["A+3", "X+4"]', 2),
    (CAR_PARK, "1. a+3\n2. x +4", 2),
    (CAR_PARK, "Solution: A+3, X+4.", 2),
    (UPWARD, "A+3\nX+4", 2),
    (CAR_PARK, "car,move\nA,3\nX,4", 2),
    (UPWARD, "car,move\nA,-3\nX,4", 2),
    (UPWARD, "car,move\nA,(3)\nX,4E+00\nTotal,2", 2),
    (UPWARD, "A,-3\nX,4", 2),
    (UPWARD, 'step;Move;CAR\n1;\N{MINUS SIGN}3;"A"\n;;\n2;+4,0;X', 2),
    (CAR_PARK, "car\tmove\nA\t1\nA\t2\nX\t4.0", 3),
    (CAR_PARK, '{"length": 2, "moves": ["A+3", "X+4"]}', 2),
    (TILES, "R D R", 3),
    (TILES, "RDR", 3),
    (TILES, "rdr", 3),
    (TILES, "3\nStep 1: Right\nStep 2: down\nStep 3: RIGHT", 3),
    (TILES, "R -> D -> R  # shortest", 3),
    (CAR_PARK, "AD3\nXR4", 2),
    (CAR_PARK, "A down 3\nx Right 4", 2),
    (UPWARD, "1. Move car A down by 3 cells\n2. Move X 4 to the right", 2),
    (UPWARD, "car,direction,move\nA,down,3\nX,right,4", 2),
    (CAR_PARK, "A,2,down\nA,1,up\nA,2,down\nX,4,right", 4),
    (CAR_PARK, "[('A', 'D', 3), ('X', 'R', 4)]", 2),
    (CAR_PARK, "[('A', 3), ('X', 4)]", 2),
    (CAR_PARK, "A,3,X,4", 2),
    (CAR_PARK, "A-down-3 X-right-4", 2),
    (CAR_PARK, "A+3\n" + CAR_PARK.sketch(CAR_PARK.start) + "\nX+4\nCars left: 2", 2),
    (TILES, "R2 L D R", 5),
    (TILES, "R2LDR", 5),
    (TILES, "right x2, left, down, right", 5),
    (TILES, "Right 2\nLeft 1\nDown 1\nRight 1", 5),
    (TILES, "1 R\n2 D\n3 R", 3),
    (TILES, "1. R 2. D 3. R", 3),
    (TILES, "#1 R\n#2 D\n#3 R", 3),
    (TILES, "R-D-R (3 moves)", 3),
    (CAR_PARK, "id,move\nA,3\nX,4", 2),
    (TILES, "Move the blank right\n1 2 3\n4 _ 6\n7 5 8\n\nStep 2:\nDown\nRight", 3),
    (TILES, "4 5 8", 3),
    (TILES, "Tile;Step;Remark\n4.0;1;ok\n5;2;\n8;3;last", 3),
    (TILES, "cost,action\n7,right\n5,down\n1,right", 3),
    (TILES, "move,count\nR,2\nL,1\nD,1\nR,1", 5),
    (CAR_PARK, "distance,note,direction,car\n3.0,ok,down,A\n4E+00,ok,right,X", 2),
    (TILES, "3\n4 5 8", 3),
    (TILES, "3\n4\n5\n8", 3),
    (TILES, "1 4\n2 5\n3 8", 3),
    (TILES, "Moves: 3\nTiles moved: [4, 5, 8]\nNodes: 1,234", 3),
    (TILES, "Step 1: move tile 4 left\nStep 2: move tile 5 up\nStep 3: move tile 8 left", 3),
    (source("Sooo\n---o\n---o\n---T").puzzle, "R2D2", 4),
    (SPLITTER, "R 1R R", 3),
    (SPLITTER, "R1RR", 3),
    (SPLITTER, PATH, 3),
    (SPLITTER, "path = " + PATH.replace("\n", "").replace("(", "[").replace(")", "]"), 3),
]


@pytest.mark.parametrize(("puzzle", "text", "length"), RIGHT)
def test_right_solution_in_any_spelling(puzzle, text, length):
    titled = text if text.startswith("{") else f"sep=,\nWeek 2, by Ada\n# first try\n\n{text}\n,,\nDone in time\n"
    for data in (text, text.encode("utf-16"), titled.replace("\n", "\r\n").replace(" ", "\xa0").encode("utf-8-sig")):
        verdict = play(puzzle, data).verdict
        assert (verdict.problem, verdict.length) == (None, length)


@pytest.mark.parametrize(
    ("puzzle", "text", "line", "problem"),
    [
        (CAR_PARK, "A+1\nX+4", 2, "move 2 (X+4) is illegal: car X is blocked by car A"),
        (CAR_PARK, "A+3 Q+1 X+4", 1, "move 2 (Q+1) is illegal: there is no car Q"),
        (CAR_PARK, "A+3\nQL1\nX+4", 2, "move 2 (QL1) is illegal: there is no car Q"),
        (CAR_PARK, "A+3 X+4\nB up 1", 2, "move 3 (B up 1) is illegal: car B can only go left or right"),
        (UPWARD, "car,move\n\nA,3\nX,4", 3, "move 1 (A,3) is illegal: car A would leave the board"),
        (CAR_PARK, "car,move\nA,3", None, "the goal is not reached after 1 move"),
        (TILES, "R D2 R", 1, "move 3 (D2) is illegal: the blank would leave the board"),
        (TILES, "R999999999", 1, "move 3 (R999999999) is illegal"),
        (TILES, "4\n8", 2, "move 2 (8) is illegal: tile 8 is not next to the blank"),
        (TILES, "tile 4 right", 1, "move 1 (tile 4 right) is illegal: tile 4 can only go left"),
        (TILES, "RDRR", 1, "move 4 (R) is illegal: the blank would leave the board"),
        (TILES, "", None, "the goal is not reached after 0 moves"),
        (SPLITTER, "R R", 1, "move 2 (R) is illegal: the block is split"),
        (SPLITTER, PATH.replace("(2, 1)", "(1, 1)"), None, "move 2 (to [(1, 1), (2, 2)]) is illegal"),
    ],
)
def test_wrong_solution_names_its_first_illegal_move(puzzle, text, line, problem):
    played = play(puzzle, text)
    assert (played.line, played.verdict.problem[: len(problem)]) == (line, problem)


@pytest.mark.parametrize(
    ("puzzle", "data", "message"),
    [
        (CAR_PARK, "car,move\nA,three\nX,4", "answer:2: expected a car and a whole number"),
        (SPLITTER, PATH.replace("(2, 1)", "(2, ?)"), "answer:4: expected a cell"),
        (TILES, b"PK\3\4" + bytes(range(200)), "answer: this is not text"),
        (TILES, '{"a":' * 5000, "answer: a solution in JSON"),
        (CAR_PARK, "A+3\nB1\nX+4", "answer:2: expected moves such as A+2"),
        (CAR_PARK, "A+3\nX+4\nVehicle B back 1", "answer:3: expected moves"),
        (CAR_PARK, "A+3 X+4\nb -1 again", "answer:2: expected moves"),
        (TILES, "Start -> R -> Q\n4 5 8", "answer:1: expected"),
        (CAR_PARK, "B,Nach Hause,1\nA,down,3\nX,right,4", "answer:1: expected moves"),
        (CAR_PARK, "car,direction,distance\nA,,3\nX,,4", "answer:2: expected moves"),
        (TILES, "step,tile\n1,NaN\n2,4\n3,5\n4,8", "answer:2: expected the tiles"),
        (CAR_PARK, "A down\nX right", "answer:1: expected moves"),
        (CAR_PARK, "A down -3\nX+4", "answer:1: expected moves"),
        (CAR_PARK, "car,move\nA,3,B,-1\nX,4", "answer:2: expected a car"),
        (CAR_PARK, "car,move\nA,3\nX,4\nB left 1", "answer:4: expected a car"),
        (UPWARD, "A 3\nX 4", "answer:1: expected moves"),
        (SPLITTER, PATH + "and then left", "answer:6: expected the two cubes"),
        (TILES, "R\nQ\nD\nR", "answer:2: expected moves such as U"),
        (TILES, "RQDR", "answer:1: expected"),
        (TILES, "R\nD\nR\nLfet", "answer:4: expected"),
        (TILES, "R\nD\nR\nRight: 2", "answer:4: expected"),
        (TILES, "R\n2\nD\nR", "answer:2: expected"),
        (TILES, "R D 2 R", "answer:1: a number stands among the moves"),
        (TILES, "2 R\n1 D\n1 R", "answer:1: the number in '2 R' does not number the moves"),
        (TILES, "2R D R", "answer:1: expected"),
        (TILES, "4 5 8 0", "answer:1: this board has no tile 0"),
        (TILES, "4\n4 5 8", "answer:1: this looks like the number of moves"),
        (TILES, "R D R\n-1", "answer:2: '-1' says that there is no solution"),
        (TILES, "kanan bawah kanan", "answer:1: there are no moves"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_damaged_solution_is_refused(puzzle, data, message):
    with pytest.raises(InputError) as caught:
        play(puzzle, data)
    assert str(caught.value).startswith(message)


@pytest.mark.parametrize("family", boards.SMALL)
def test_written_moves_are_read_back_and_damaged_ones_never_crash(family):
    for seed in range(40):
        rng, puzzle = random.Random(seed), boards.SMALL[family](seed)
        if family == "rushhour":
            names = rng.sample([*ODD_NAMES, *"abcAB"], len(puzzle.cars))
            puzzle = replace(puzzle, y_up=bool(seed % 2), names=tuple(names))
        moves = walk(puzzle, rng)
        for notation in notations_of(puzzle):
            text = notation.write(puzzle, moves)
            assert play(puzzle, text).verdict == verify(puzzle, moves), text
            try:
                outcome = play(puzzle, mutated(text.encode(), rng)).notation
            except InputError as error:
                outcome = error.cause
            assert outcome


def test_course_table_has_no_formula_and_keeps_its_numbers():
    puzzle = replace(UPWARD, names=("X", "=1+1", "B"))
    text = find_notation(puzzle, "course-csv").write(puzzle, ["=1+1+3", "X+4"])
    assert list(csv.reader(io.StringIO(text))) == [["car", "move"], ["'=1+1", "-3"], ["X", "4"]]


def test_path_has_an_extra_entry_after_a_split():
    assert find_notation(SPLITTER, "path").write(SPLITTER, ["R", "1R", "R"]) == PATH


def test_explanation_gives_each_count_the_sum_and_x():
    in_words, _, table = explain(source("1 2 3/4 5 0/8 7 6").puzzle).partition("\n\n")
    assert in_words.startswith("Sliding can never swap two tiles")
    lines = [" ".join(line.split()) for line in table.splitlines()]
    assert lines[3:12] == ["1 0", "2 0", "3 0", "4 0", "5 0", "6 0", "7 1", "8 2", "9 (blank) 3"]
    assert lines[13:15] == ["sum = 6", "X = 1: the blank is an odd distance (1) from its goal cell"]
    assert lines[15].startswith("sum + X = 7, which is odd: the board is unsolvable for the goal blank-last; it can")


def test_file_names_are_safe_distinct_and_lead_back_to_their_puzzles():
    paths = ["a.txt", "a.csv", "A.txt", "a-2.txt", "w1/b.txt", "w2/b.txt", "w1.txt", "../\x1b*?.txt", "-", "é" * 200]
    places = [*(Place(path, 1) for path in paths), *(Place("a.json", number) for number in range(1, 12))]
    stems = file_stems(places)
    assert len({stem.casefold() for stem in stems}) == len(places)
    assert all(stem.replace("-", "").replace("_", "").isalnum() and len(stem.encode()) < 250 for stem in stems)
    matcher = Matcher(places)
    assert all(position in matcher.matches(PurePath(f"{stem}.txt")) for position, stem in enumerate(stems))


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("Board6x6_1.csv", [0]),
        ("ada/board6x6_10_final.CSV", [1]),
        ("output-6x6_01.csv", [0]),
        ("ada/Board6x6_1/output.csv", [0]),
        ("jams-2.txt", [3]),
        ("tricky.txt", [3]),
        ("jams-3.txt", []),
        ("Board6x6_2.csv", []),
    ],
)
def test_solution_is_paired_by_its_name(name, positions):
    places = [Place("p/Board6x6_1.csv", 1), Place("p/Board6x6_10.csv", 1), Place("jams", 1), Place("jams", 2, "Tricky")]
    assert Matcher(places).matches(PurePath(name)) == positions


@pytest.mark.parametrize(
    ("puzzle", "text"), [(TILES, "R D R"), (CAR_PARK, "A+3 X+4"), (CAR_PARK, "A,3\nX,4"), (SPLITTER, PATH)]
)
def test_lines_of_figures_are_passed_over(puzzle, text):
    figures = "Peak RAM: 12.5 MB\nA* time = 1.2e-05s\n12 ms\nCPU: 93%\nnodes=12, t=0.3s\nmax_ram_usage: 0.07\nRAM,12\n"
    assert play(puzzle, f"{figures}{text}\n{figures}").verdict == play(puzzle, text).verdict


@pytest.mark.parametrize(
    ("name", "text", "position", "status"),
    [
        ("board2.csv", "R", 1, "correct"),
        ("BFS/2.txt", "L", 1, "wrong"),
        ("game_3/output.txt", "L", 2, "wrong"),
        ("astar_3x3_run7_board1.txt", "L", 0, "wrong"),
        ("0.txt", "R D R", 0, "correct"),
        ("mine.txt", "R R", 2, "correct"),
        ("Eight3x3_1.txt", "R R", 0, "wrong"),
        ("mine.txt", "L", None, "unmatched"),
    ],
)
def test_solution_goes_to_the_puzzle_that_it_names_or_else_solves_or_else_numbers(name, text, position, status):
    lines = ["1 2 3/0 4 6/7 5 8", "1 2 3/4 5 6/7 0 8", "1 2 3/4 5 6/0 7 8"]
    sources = [source(line, f"Eight3x3_{number}.txt") for number, line in enumerate(lines, 1)]
    found, mark = Pairing(sources).mark(PurePath(name), Text(io.BytesIO(text.encode()), name))
    assert (found, mark["status"]) == (position, status)


@pytest.mark.parametrize(
    "claim", ["-1", "No solution found.", "Result: unsolvable\nTime: 3 s", '{"status": "unsolvable"}']
)
@pytest.mark.parametrize(
    ("board", "seconds", "status"),
    [
        ("1 2 3/4 5 6/8 7 0", 0, "correct"),
        ("1 2 3/4 5 6/7 0 8", 0, "wrong"),
        ("XX.A\n...A\n...A\n...A", None, "correct"),
        (COURSE, None, "wrong"),
        (COURSE, 0, "undecided"),
    ],
)
def test_claim_that_there_is_no_solution_is_checked(tmp_path, claim, board, seconds, status):
    (tmp_path / "answer.txt").write_text(claim)
    claims = Claims(lambda puzzle: puzzlemill.solve(puzzle, "bfs", time_limit=seconds))
    assert [mark["status"] for mark in Marking([source(board)], str(tmp_path), claims)] == [status]


def test_moves_that_look_like_a_board_or_prose_are_marked_and_not_skipped(tmp_path):
    files = {
        "a": "4 5 8",
        "b": "8 5 4 6 1 7",
        "c": "move right\nmove sideways",
        "d": "1 2 3/0 4 6/7 5 8",
        "e": "My notes",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    marking = Marking([source(files["d"])], str(tmp_path), Claims(puzzlemill.solve))
    assert [mark["status"] for mark in marking] == ["correct", "wrong", "unreadable"]
    assert [PurePath(path).name for path in marking.skipped] == ["d", "e"]
