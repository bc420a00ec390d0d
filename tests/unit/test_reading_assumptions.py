"""What a file leaves open is settled by the rules, and what is assumed or left out is said."""

import json
import random

import pytest

from puzzlemill.core.errors import InputError
from puzzlemill.reading import Source
from puzzlemill.reading.reader import MOST_LEADING_REFUSALS, MOST_MESSAGES
from tests.unit.test_reading_drawings import EXIT, JAM, JUDGE, LETTERS, ROWS, TERRAIN
from tests.unit.test_reading_formats import CARS, COURSE, EIGHT, LINE, STAGE, cars_of, read, refusal, source

START, GOAL, SNAIL = "8 3 1\n4 0 2\n5 6 7\n", "7 6 5\n2 0 4\n1 3 8\n", "1 2 3\n8 0 4\n7 6 5\n"
OBJECTS = [
    {"id": name, "x": car.col, "y": car.row, "direction": "VH"[car.horizontal], "length": car.length}
    for name, car in CARS.items()
]


def flat(grid):
    return " ".join(grid.split())


def tiles(grid):
    return tuple(map(int, grid.split()))


@pytest.mark.parametrize(
    "text", [COURSE, LINE + "\n", JAM, LETTERS, EXIT, START, flat(START) + "\n", ROWS, STAGE, TERRAIN, JUDGE]
)
def test_every_line_of_text_is_a_name_or_a_warning(text):
    item = source(f"Week two\nBy Ada\n{text}Good luck\n", "board6x6.txt")
    told = f"{item.name} {item.warnings}"
    assert all(line in told for line in ("Week two", "By Ada", "Good luck"))


@pytest.mark.parametrize("title", ["EXPERT", "PUZZLE", "MEDIUM", "#10001"])
def test_title_as_wide_as_a_square_board_is_its_name(title):
    item = source(f"{title}\nAA...B\nC..D.B\nCXXD.B\nC..D..\nE...FF\nE.GGG.\n")
    assert (item.name, item.puzzle.size) == (title, (6, 6))


@pytest.mark.parametrize(
    "text",
    [
        "car,orientation,col,row,length\nX,H,1,3,2\nJ,H,2,6é,3",
        "car,orientation,col,row,length,size\nX,H,1,3,2,6\nAQH,A1,1,2,6x6",
        "1Aa.\nXXbb\n.ccd\nefgd\nefgh\n.f.h",
        ".XXa\n.bba\nccdd\ne;e.",
        "MMNNOZ\nAA...B\nC..D.B\nCXXD.B\nC..D..\nE...FF\nE.GGG.",
    ],
)
def test_badly_mistyped_row_is_refused_and_not_taken_for_a_title(text):
    assert refusal(text, "board6x6.txt")


@pytest.mark.parametrize(
    "text",
    [
        f"Start:\n{START}\nGoal:\n{GOAL}",
        f"INITIAL STATE\n{START}GOAL STATE\n{GOAL}",
        f"Goal\n{GOAL}\nStart\n{START}",
        f"3\n{START}\n# goal\n{GOAL}",
        f"{START}-----\nTarget board:\n-----\n{GOAL}",
        f"start,,\n{START}end:,,\n{GOAL}".replace(" ", ","),
        f"Start: {START}Goal: {GOAL}",
        f"{START}Goal: {flat(GOAL)}",
        f"Start: {flat(START)}\nGoal: {flat(GOAL)}",
        f"Start state\n{flat(START)}\nFinal state\n{flat(GOAL)}",
        f"start = {ROWS}goal_state = [[7, 6, 5], [2, 0, 4], [1, 3, 8]]",
        "start = ((8,3,1),(4,0,2),(5,6,7))\ngoal = ((7,6,5),(2,0,4),(1,3,8))",
        json.dumps({"initial": EIGHT, "goal": tiles(GOAL)}),
        json.dumps({"start": json.loads(ROWS), "goal": [[7, 6, 5], [2, 0, 4], [1, 3, 8]]}, indent=1),
    ],
)
def test_labelled_goal_is_the_goal(text):
    board = source(text).puzzle
    assert (board.tiles, board.goal) == (EIGHT, tiles(GOAL))


def test_labelled_goal_serves_every_start_before_it_and_the_option_replaces_it():
    text = f"One\n{START}Two\n{SNAIL}Goal\n{GOAL}"
    assert [item.puzzle.goal for item in read(text)] == [tiles(GOAL)] * 2
    assert [(item.puzzle.goal_name, len(item.warnings)) for item in read(text, goal="snail")] == [("snail", 1)] * 2


@pytest.mark.parametrize("goal", [GOAL.replace("7", "6"), "1 2\n3 0\n"])
def test_start_with_a_damaged_goal_is_not_solved_for_another(goal):
    assert refusal(f"Start\n{START}Goal\n{goal}").startswith(("board.txt:6", "board.txt:8"))


@pytest.mark.parametrize("text", [f"{START}\n{SNAIL}", f"3\n{START}{SNAIL}", f"{flat(START)}\n{flat(SNAIL)}"])
def test_second_board_that_is_a_known_goal_is_the_goal(text):
    item = source(text)
    assert (item.puzzle.tiles, item.puzzle.goal_name) == (EIGHT, "snail")
    assert "--goal" in item.warnings[0]
    assert len(read(text, goal="blank-last")) == 2


@pytest.mark.parametrize(
    ("text", "warned"),
    [(f"{START}\n{GOAL}", True), (f"Awal\n{START}Akhir\n{SNAIL}", True), (f"Board 1\n{START}Board 2\n{SNAIL}", False)],
)
def test_two_boards_stay_two_puzzles(text, warned):
    first, second = read(text)
    assert (first.puzzle.goal_name, second.index, "--goal in-file" in str(first.warnings)) == ("blank-last", 2, warned)


@pytest.mark.parametrize(
    "text",
    [
        f"{START}\n{GOAL}\n",
        f"{flat(START)}\n{flat(GOAL)}\n",
        f"3 {flat(START)} {flat(GOAL)}\n",
        f"{flat(START)} -> {flat(GOAL)}\n",
        f"{flat(START)};{flat(GOAL)}\n".replace(" ", ","),
        "8 3 1/4 0 2/5 6 7 | 7 6 5/2 0 4/1 3 8\n",
    ],
)
def test_goal_in_file_pairs_the_boards(text):
    items = read(text * 2, goal="in-file")
    assert [(item.index, item.puzzle.tiles, item.puzzle.goal) for item in items] == [
        (index, EIGHT, tiles(GOAL)) for index in (1, 2)
    ]


def test_start_without_its_goal_is_refused():
    assert "no goal follows" in refusal(START, goal="in-file")
    assert "--goal in-file" in refusal(f"{flat(START)} {flat(GOAL)}")


@pytest.mark.parametrize("board", [START, flat(START)])
@pytest.mark.parametrize(
    ("comment", "goal", "warned"),
    [
        ("# solve to the spiral", "snail", False),
        ("# snail", "snail", False),
        ("# goal: 123804765 (6 moves)", "snail", False),
        ("Goal: Snail", "snail", False),
        ("# Goal = 0 1 2 3 4 5 6 7 8", "blank-first", False),
        ("# goal:\n# 1 2 3\n# 8 _ 4\n# 7 6 5", "snail", False),
        ("The goal is the blank at the top left", "blank-first", False),
        ("# goal: 1 2 3 4 5 6 7 8 0", "blank-last", False),
        ("# This puzzle is solvable", "blank-last", False),
        ("# Target: 12 moves", "blank-last", False),
        ("# the goal is not the snail", "blank-last", True),
        ("# goal: columns in order", "blank-last", True),
        ("Snail race", "blank-last", True),
    ],
)
def test_comment_that_names_a_goal_is_obeyed_and_a_vague_one_is_a_warning(board, comment, goal, warned):
    item = source(f"{comment}\n{board}")
    assert (item.puzzle.goal_name, "speaks of a goal" in str(item.warnings)) == (goal, warned)
    assert source(f"{comment}\n{board}", goal="blank-first").puzzle.goal_name == "blank-first"


def test_goal_comment_is_for_the_boards_below_it_or_for_its_own_line():
    line = flat(START)
    text = f"{line}\n# goal: snail\n{line}\n{line} # goal: blank-first\n{line}\n"
    assert [item.puzzle.goal_name for item in read(text)] == ["blank-last", "snail", "blank-first", "snail"]
    assert source(f"{START}# goal: snail").puzzle.goal_name == "snail"
    assert "above the boards" in refusal(f"{line}\n{line}\n# goal: snail")
    assert "every tile once" in refusal(f"# goal: 1 2 3 8 0 4 7 6 6\n{START}")


def test_board_that_is_much_nearer_to_another_goal_gets_a_hint():
    near = "1 0 2\n3 4 5\n6 7 8"
    assert "--goal blank-first" in source(near).warnings[0]
    assert source(near, goal="blank-last").warnings == source("1 2 3\n4 0 6\n7 5 8").warnings == ()


@pytest.mark.parametrize(
    "text",
    [
        "831402567",
        "831402567.0,22.0",
        "board,moves\n831402567,22\n831402567,6",
        f"{START}-1",
        "8314_2567\n831402567",
        "hard: 831/402/567",
        "1,831402567,22\n2,831402567,22",
        f"{flat(START)} 22",
        f"{flat(START)} 8\n{flat(START)} 9\n{flat(START)} 22",
        f"1 {flat(START)} 22 276361933 0.25",
        f"{flat(START)}\n22\n{flat(START)}\n22",
        f"{START}10\n\n{START}\n22\n",
    ],
)
def test_figures_after_a_board_and_digits_without_spaces_are_read(text):
    assert [item.puzzle.tiles for item in read(text)] == [EIGHT] * text.count("8 3 1" if "8 3 1" in text else "831")


@pytest.mark.parametrize("pair", [f"{START}\n{SNAIL}\n22\n", f"{flat(START)}\n{flat(SNAIL)}\n2\n"])
def test_start_and_goal_may_be_followed_by_the_length(pair):
    assert [(item.puzzle.tiles, item.puzzle.goal_name) for item in read(pair * 2)] == [(EIGHT, "snail")] * 2


@pytest.mark.parametrize(
    "text", ["{} D0 B2", "{} exit=left", "{},exit left", "fuel=3 {}", "D0 B2 {}", "{} 12 B:2", "{} P"]
)
def test_text_beside_a_board_line_that_may_change_the_rules_refuses_it(text):
    assert "may change the rules" in refusal(text.format(LINE))


@pytest.mark.parametrize(
    ("text", "name", "warned"),
    [("Card 3: {} (12 moves)", "Card 3", False), ("7,{},12,0.5", None, False), ("{} Beginner", None, True)],
)
def test_other_text_beside_a_board_line_is_a_name_a_figure_or_a_warning(text, name, warned):
    item = source(text.format(LINE))
    assert (item.puzzle, item.name, bool(item.warnings)) == (source(LINE).puzzle, name, warned)


@pytest.mark.parametrize(
    ("grid", "rival"),
    [
        ("...BAA\n...B..\nRR.B..\n......\n......\n......", "R"),
        ("AA.C..\n...C..\nBB.C..\n......\n......\n......", "B"),
        ("...B..\n...B..\nzz.B..\nAA....\n......\n......", "z"),
        ("AA.B..\n...B..\nxx.B..\n......\n......\n......", "x"),
    ],
)
def test_car_a_is_not_taken_for_red_when_another_is_likelier(grid, rival):
    assert f"--red {rival} or --red A" in refusal(grid)
    assert [source(grid, red=red).puzzle.names[0] for red in (rival, "A")] == [rival, "A"]


def test_taking_a_for_red_is_said():
    assert "A is the red car" in source(LETTERS.replace("A", "C").replace("X", "A")).warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "car,orientation,col,row,length\nA,V,3,0,3\nB,H,4,5,2\nX,H,0,2,2",
        "Name;Row;Column;Size;Direction\nA;1;4;3;vertical\nB;6;5;2;horizontal\nX;3;1;2;horizontal",
        "car_id,start_x,start_y,len,is_horizontal\nA,3,0,3,False\nB,4,5,2,True\nX,0,2,2,True",
        "id,name,x,y,dir,length\nA,truck,4,1,V,3\nB,van,5,6,H,2\nX,red,1,3,H,2",
        json.dumps(OBJECTS),
        "\n".join(map(json.dumps, OBJECTS)),
        json.dumps({"name": "Easy", "width": 6, "height": 6, "vehicles": OBJECTS}, indent=2),
        json.dumps({"size": 6, "cars": {car["id"]: {key: car[key] for key in list(car)[1:]} for car in OBJECTS}}),
    ],
)
def test_car_table_under_other_names_and_counted_from_0_or_1(text):
    item = source(text)
    assert (cars_of(item), item.puzzle.size) == (CARS, (6, 6))
    assert ("counted from 0" in str(item.warnings)) == ("0" in text)


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ({"cars": OBJECTS, "walls": [[0, 0]]}, "walls"),
        ({"cars": OBJECTS[1:], "red": OBJECTS[0]}, "must be a car in the list"),
        ({"cars": OBJECTS[:1], "trucks": OBJECTS[1:]}, "one list"),
        ([*OBJECTS, {"id": "C", "x": 0}], "a car needs"),
    ],
)
def test_json_board_is_not_solved_without_a_part_of_it(value, cause):
    assert cause in refusal(json.dumps(value))


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("((8, 3, 1), (4, 0, 2), (5, 6, 7))", START),
        ("[(8,3,1),(4,None,2),(5,6,7)]", START),
        (str(tuple(map(tuple, LETTERS.split()))), LETTERS),
        *((TERRAIN.replace("-", dash), TERRAIN) for dash in "\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}"),
        ("-ooo--\nSooooo\n--ooT-".replace("--", "\N{EM DASH}"), TERRAIN),
        ("-o..\nSo.ooT", "2 6\n#.EE##\nX.E..O"),
    ],
)
def test_typed_spelling_gives_the_same_puzzle(text, plain):
    assert source(text).puzzle == source(plain).puzzle


@pytest.mark.parametrize(
    ("text", "family"),
    [
        ("X 1 2 H 2\nA 0 0 V 3\nB 3 3 H 2\nC 4 0 V 2", "Rush Hour"),
        ("X12H\nA00V\nB33H\nC40V", "Rush Hour"),
        ("2 2 0 3 0 0\n4 0 0 3 0 5\n4 1 1 3 0 5\n0 0 0 0 0 0\n6 6 6 0 0 0\n0 0 0 0 7 7", "Rush Hour"),
        ('{"cars": [{"id": "X", "cells": [[2, 0], [2, 1]]}]}', "Rush Hour"),
        ("1,1,1,0,0,0\n1,2,1,1,1,0\n0,1,1,1,1,1\n0,0,0,1,3,1", "Bloxorz"),
        ("111000\n1S1110\n011111\n0001G1", "Bloxorz"),
        ('{"bridges": [], "map": [\n"..XX..",\n"S....G"\n]}', "Bloxorz"),
        ("1 2 3 4 5 6 7 8; 9 10 11 12 13 14 15 0", "sliding-tile"),
        ('{"n": 3, "tiles": [8, 3, 1, 4, 0, 2, 5, 6, 7]}', "sliding-tile"),
    ],
)
def test_unsupported_form_is_shown_an_example_that_is_read(text, family):
    message = refusal(text)
    assert f"looks like a {family}" in message
    assert source(message.partition("lines like ")[2].strip("'").replace("', '", "\n")).format in message


def test_log_costs_one_message_and_is_not_read_to_its_end():
    rng = random.Random(0)
    log = "".join(
        f"{number},{rng.randrange(900)},{rng.randrange(900)}\n\n" * 2 for number in range(20 * MOST_LEADING_REFUSALS)
    )
    assert refusal(log, family="tiles").startswith("board.txt:1: ")
    assert refusal("1 2/2 0\n" * 2 * MOST_LEADING_REFUSALS).endswith("so the rest of the file is not read")


def test_many_bad_puzzles_cost_a_few_messages_and_no_good_one():
    items = read("1 2/3 0\n1 2/2 0\n" * 50)
    refused = [item for item in items if isinstance(item, InputError)]
    assert [item.index for item in items if isinstance(item, Source)] == list(range(1, 100, 2))
    assert len(refused) == MOST_MESSAGES + 1
    assert f"{50 - len(refused)} more puzzles" in refused[-1].cause


@pytest.mark.parametrize(
    ("title", "encoding"), [("Задача номер один", "cp1251"), ("第一关", "gbk"), ("Übung", "mac_roman")]
)
@pytest.mark.parametrize("padding", ["", " "])
def test_board_under_a_title_in_any_code_page(title, encoding, padding):
    assert source(f"{title}{padding}\n{START}".encode(encoding)).puzzle.tiles == EIGHT
