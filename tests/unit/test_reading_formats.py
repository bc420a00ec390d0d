"""Each format gives the board that was written, or says what is wrong with it."""

import pytest

from puzzlemill.core.errors import InputError, UsageError
from puzzlemill.puzzles.bloxorz.rules import Button, Target
from puzzlemill.puzzles.rushhour.rules import Car
from puzzlemill.reading import ReadOptions, Source, read_data

COURSE = "car,orientation,col,row,length\nA,V,4,1,3\nB,H,5,6,2\nX,H,1,3,2\n"
COURSE_XY = 'car, orientation, "x,y", length\nA, V, "4,4", 3\nB, H, "5,1", 2\nX, H, "1,4", 2\n'
CARS = {"X": Car(2, 0, 2, True), "A": Car(0, 3, 3, False), "B": Car(5, 4, 2, True)}
LINE = "oooBoxoooBooAAoBooooooooooooooooooCC"
EIGHT = (8, 3, 1, 4, 0, 2, 5, 6, 7)
STAGE = """TESTCASE1
[
{(0,0):2, (0,1):1,  ### tiles
 (0,2):2, (0,3):3},
[(0,0),(0,0)],
{(0,1):[1,[(1,3),(1,4,"open")]], (0,2):[3,[(0,0),(0,3)]]}
]
END
"""


def read(data, path="board.txt", **options):
    return list(read_data(data, path, ReadOptions(**options)))


def source(data, path="board.txt", **options):
    [item] = read(data, path, **options)
    assert isinstance(item, Source), item
    return item


def refusal(data, path="board.txt", **options):
    [item] = read(data, path, **options)
    assert isinstance(item, InputError), item
    return str(item)


def cars_of(item):
    return item.puzzle.cars_in(item.puzzle.start)


@pytest.mark.parametrize("text", [COURSE, COURSE_XY, LINE, "8 3 1\n4 0 2\n5 6 7\n", "8 3 1/4 0 2/5 6 7", STAGE])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("utf-32"),
        lambda text: ("Café puzzles\n" + text).replace(" ", "\xa0").encode("cp1252"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(" ", "\u2003\u200b"),
        lambda text: text.replace(" ", "\t"),
        lambda text: f"sep=,\nWeek 2 homework\n# 1 2 3\n,,,\n{text}\n,,,\n",
    ],
)
def test_what_editors_add_never_matters(text, save):
    assert source(save(text)).puzzle == source(text).puzzle


@pytest.mark.parametrize(
    ("text", "y_up"),
    [
        (COURSE, False),
        (COURSE.upper().replace(",", ";"), False),
        (COURSE.replace(",", " "), False),
        (COURSE.replace("2", "2E+00").replace("4", "\N{FULLWIDTH DIGIT FOUR}"), False),
        ("length,note,row,col,Car,orientation\n3,big,1,4,A,v\n2,,6,5,B,h\n2,red,3,1,X,h", False),
        (COURSE_XY, True),
        (COURSE_XY.replace('"', ""), True),
        (COURSE_XY.replace(", ", ";").replace('"', ""), True),
        ("\n".join('"' + line.replace('"', '""') + '"' for line in COURSE_XY.splitlines()), True),
        ("car,orientation,row,col,length\nA,V,4,4,3\nB,H,5,1,2\nX,H,1,4,2\nC,H,1,6,2", True),
    ],
)
def test_course_tables_place_their_cars(text, y_up):
    item = source(text, "board6x6.csv")
    assert cars_of(item).items() >= CARS.items()
    assert (item.puzzle.size, item.puzzle.y_up, item.warnings) == ((6, 6), y_up, ())


def test_row_col_table_that_is_legal_both_ways_names_the_deciding_option():
    text = "car,orientation,row,col,length\nX,H,3,1,2"
    assert "--input-format course or --input-format course-xy" in refusal(text, size=(6, 6))
    assert cars_of(source(text, size=(6, 6), input_format="course"))["X"] == Car(2, 0, 2, True)
    assert cars_of(source(text, size=(6, 6), input_format="course-xy"))["X"] == Car(5, 2, 2, True)


def test_size_comes_from_option_then_column_then_file_name_then_cars():
    with_column = COURSE.replace("length", "length,N").replace("1,3\n", "1,3,8\n")
    assert source(with_column, "a7x7.csv", size=(9, 10)).puzzle.size == (9, 10)
    assert source(with_column, "a7x7.csv").puzzle.size == (8, 8)
    assert source(COURSE, "9x9/a7x7.csv").puzzle.size == (7, 7)
    guessed = source(COURSE, "9x9/a.csv")
    assert guessed.puzzle.size == (6, 6)
    assert "6x6, the smallest" in guessed.warnings[0]


def test_repeated_car_is_read_once_and_a_repeated_name_is_changed():
    item = source(COURSE + "C,V,4,1,3\nB,H,1,1,2\n", "a6x6.csv")
    assert cars_of(item) == {**CARS, "B2": Car(0, 0, 2, True)}
    assert len(item.warnings) == 2


def test_red_car_may_be_lower_case_or_named():
    assert source(COURSE.replace("X", "x")).puzzle.names[0] == "x"
    assert source(COURSE, red="B").puzzle.names[0] == "B"


def test_board_line_has_cars_and_walls():
    item = source(f"12 {LINE} 345")
    assert cars_of(item) == {"A": CARS["X"], "B": CARS["A"], "C": CARS["B"]}
    assert item.puzzle.walls == ((0, 5),)
    assert source(f'moves,board\n12,"{LINE.replace("o", ".")}"').puzzle == item.puzzle


@pytest.mark.parametrize(
    "text",
    [
        *(f"8 3 1\n4 {blank} 2\n5 6 7" for blank in "09-_xX "),
        "8,3,1\n4,,2\n5,6,7",
        "8E+00,3.0E+00,1E+00\n4,0,\N{FULLWIDTH DIGIT TWO}\n5,6,7",
        "3,,,\n,8,3,1,\n,4,,2,\n,5,6,7,",
        "8\t3\t1\n4\t\t2\n5\t6\t7",
        "# start\n3 3\n\n08 03 01 # top\n04 00 02\n05 06 07",
        "[[8, 3, 1],\n [4, 0, 2],\n [5, 6, 7]]",
        "[8][3][1]\n[4][ ][2]\n[5][6][7]",
        "+---+---+---+\n| 8 | 3 | 1 |\n+---+---+---+\n| 4 |   | 2 |\n+---+---+---+\n| 5 | 6 | 7 |\n+---+---+---+",
        "┌─────┐\n│8 3 1│\n│4   2│\n│5 6 7│\n└─────┘",
        "8 3 1 4 0 2 5 6 7",
        "8,3,1,4,,2,5,6,7",
        "3\n8 3 1 4 0 2 5 6 7",
        "8 3 1 / 4 _ 2 / 5 6 7",
    ],
)
def test_tile_board_in_any_spelling(text):
    board = source(text).puzzle
    assert (board.size, board.tiles) == ((3, 3), EIGHT)


@pytest.mark.parametrize(
    ("text", "size", "tiles"),
    [
        ("3 2\n1 0\n4 5", (3, 2), (3, 2, 1, 0, 4, 5)),
        ("3 2\n3 2\n1 0\n4 5", (3, 2), (3, 2, 1, 0, 4, 5)),
        ("1 2 3 0\n4 5 6 7", (2, 4), (1, 2, 3, 0, 4, 5, 6, 7)),
        ("1 2 3\n4 5 0\n\n6 7 8", (3, 3), (1, 2, 3, 4, 5, 0, 6, 7, 8)),
        ("1 2 3\n4 5 6\n7 8 0\n9 10 11", (4, 3), (1, 2, 3, 4, 5, 6, 7, 8, 0, 9, 10, 11)),
        ("  1 2\n3 4 5\n6 7 8", (3, 3), tuple(range(9))),
        ("1 2 3 4\n5 6 7 8\n9 10   11\n13 14 15 12", (4, 4), (*range(1, 11), 0, 11, 13, 14, 15, 12)),
    ],
)
def test_tile_grid_keeps_its_shape(text, size, tiles):
    board = source(text).puzzle
    assert (board.size, board.tiles) == (size, tiles)


@pytest.mark.parametrize("between", ["", "\n", "3\n", "\n3 3\n", "Second board\n", "# next\n"])
def test_file_may_hold_many_grids(between):
    items = read(f"8 3 1\n4 0 2\n5 6 7\n{between}7 6 5\n2 0 4\n1 3 8")
    assert [(item.index, item.puzzle.tiles) for item in items] == [(1, EIGHT), (2, EIGHT[::-1])]


@pytest.mark.parametrize(("label", "name"), [("7 ", "7"), ("7. ", "7"), ("hard one: ", "hard one")])
@pytest.mark.parametrize("board", ["8 3 1 4 0 2 5 6 7", "8 3 1/4 0 2/5 6 7"])
def test_tile_line_keeps_its_index_or_name(label, name, board):
    item = source(label + board)
    assert (item.name, item.puzzle.tiles) == (name, EIGHT)


def test_size_decides_between_an_index_and_a_rectangle():
    text = "9 8 3 1 4 0 2 5 6 7"
    assert "--size" in refusal(text)
    assert source(text, size=(2, 5)).puzzle.tiles == (9, *EIGHT)
    assert source(text, size=(3, 3)).puzzle.tiles == EIGHT


@pytest.mark.parametrize("goal", ["snail", "1 2 3/8 0 4/7 6 5", "1,2,3,8,9,4,7,6,5"])
def test_goal_is_a_name_or_a_board(goal):
    assert source("8 3 1/4 0 2/5 6 7", goal=goal).puzzle.goal == (1, 2, 3, 8, 0, 4, 7, 6, 5)


def test_goal_of_another_shape_is_refused():
    assert "--goal has 3" in refusal("1 2 3/4 0 5", goal="1 2/3 4/5 0")


def test_stage_has_tiles_cubes_and_buttons():
    item = source(STAGE)
    assert item.name == "TESTCASE1"
    assert item.puzzle.tiles == {(0, 0): 2, (0, 1): 1, (0, 2): 2, (0, 3): 3}
    assert item.puzzle.cubes == ((0, 0), (0, 0))
    assert item.puzzle.buttons[0, 1] == Button(1, (Target((1, 3)), Target((1, 4), "open")))
    assert source(STAGE.lower()).puzzle == source(STAGE.replace("### tiles", "").replace("\n", " ")).puzzle


def test_split_upright_changes_the_kind_of_split_buttons():
    assert [source(STAGE, split=split).puzzle.buttons[0, 2].kind for split in (None, "upright")] == [3, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COURSE + "K,H,3,2,2", "5: car K overlaps car A at column 4, row 2"),
        (COURSE + "K,H,one,2,2", "5: col is 'one'"),
        (COURSE + "K,D,1,1,2", "5: the orientation is 'D'"),
        (COURSE + "K,H,1", "5: the row has nothing in the column row"),
        (COURSE + "X,H,1,1,2", "5: two cars have the red car's name"),
        (COURSE + "K,H,16,1,2", "1: the board is 17x17; the limit is 16x16"),
        (COURSE.partition("\n")[2], "1: a header must come before the cars"),
        ("car,orientation,col,row\nX,H,1,3", "1: the header lacks the column length"),
        (COURSE.partition("\n")[0], "1: no car follows the header"),
        ("1,2,3\n4,5,0\n#REF!,7,8", "3: '#REF!' is not a tile"),
        (LINE[:-1], "1: the board has 35 cells"),
        (LINE.replace("x", "B"), "1: the cells of car B are not one straight line"),
        ("AA" + "o" * 287, "1: the board has more cells than the limit"),
        ("8 3 1\n4 0 2\n5 6 6", "3: tile 6 appears twice, and tile 7 is missing"),
        ("8 3 1\n4 2\n5 6 7", "2: row 2 is one cell short"),
        ("1 2 3\n4 5 0\n6 seven 8", "3: 'seven' is not a tile"),
        ("4\n8 3 1\n4 0 2\n5 6 7", "1: the size line says 4x4, but the grid is 3x3"),
        ("\n".join(" ".join(map(str, range(row, 289, 17))) for row in range(17)), "1: the board is 17x17"),
        (STAGE.replace("(0,2):2", "(0,2):1+1"), "4: expected a tile"),
        (STAGE.replace("(0,2):2", "(0,2):7"), "4: the tile at (0, 2) is 7"),
        (STAGE.replace("(0,2):2", "(0,500):2"), "1: the stage is 2x501; the limit is 500x500"),
        (STAGE.replace("[(0,0),(0,0)]", "[(5,5),(5,5)]"), "5: at the start, a cube has no tile"),
        (STAGE.replace("END", ""), "1: TESTCASE1 has no END line"),
        ("[" * 21 + "1" + "]" * 21, "1: brackets are nested deeper than the limit of 20"),
    ],
)
def test_refusal_gives_file_line_and_cause(text, message):
    assert refusal(text).startswith(f"board.txt:{message}")


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (LINE, LINE[:20]),
        (LINE, LINE[:8]),
        ("8 3 1 4 0 2 5 6 7", "8 3 1 4 0 2 5 6"),
        ("1 2\n3 0\n", "1 2\n3 3\n"),
        (STAGE, STAGE.replace("END", "")),
        (STAGE, STAGE.replace("TESTCASE1", "")),
        (COURSE, COURSE + "K,H,3,2,2"),
    ],
)
def test_bad_puzzle_costs_only_itself_and_still_counts(good, bad):
    first, second, third = read(f"{good}\n{bad}\n{good}")
    assert isinstance(second, InputError)
    assert (first.index, third.index, third.puzzle) == (1, 3, first.puzzle)


def test_family_option_refuses_other_families():
    assert "not in the format testcase" in refusal(COURSE, family="bloxorz")


@pytest.mark.parametrize(
    "options",
    [
        {"family": "chess"},
        {"input_format": "xml"},
        {"family": "tiles", "input_format": "course"},
        {"goal": "spiral"},
        {"goal": "1 2/2 0"},
        {"split": "sideways"},
        {"size": (0, 3)},
    ],
)
def test_wrong_option_is_raised_before_anything_is_read(options):
    with pytest.raises(UsageError):
        read_data("", "board.txt", ReadOptions(**options))
