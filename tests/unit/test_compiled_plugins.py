"""Heuristics and families with `compiled=True`, and the example of both, Sokoban."""

import io
import math
import random
import runpy

import numba
import numpy as np
import pytest

import puzzlemill
from puzzlemill import InputError, UsageError, load, parse, solve
from puzzlemill.core.puzzle.text import Text
from puzzlemill.plugins.arrays import array_form
from puzzlemill.search.callback_space import CallbackBoard
from puzzlemill.search.ida import _descend
from puzzlemill.solutions.solution_files import replay
from tests.support import boards
from tests.support.mill import EXAMPLES
from tests.support.reference import shortest

EIGHT = "0 6 3/1 7 4/5 2 8"
LEVEL = "  ####\n###  #\n#@$ .#\n# *  #\n######\n"


def line_of(function, offset):
    return f"{__file__}:{function.__code__.co_firstlineno + offset}: "


def distance(board, cell, home):
    return abs(home // board.cols - cell // board.cols) + abs(home % board.cols - cell % board.cols)


@numba.njit
def item(array, index):
    return array[index]


def test_manhattan_distance_expands_our_nodes_with_any_parameter_and_a_mistake_names_its_line():
    @puzzlemill.heuristic("mine", families="tiles", compiled=True)
    def mine(board, state, scale=1, *, fault=0):
        total = 0.0
        for cell in range(len(state)):
            if state[cell]:
                total += distance(board, cell, board.home[state[cell]])
        if total < 5 and fault:
            return [state[8 + (fault == 1)], item(state, 8 + (fault == 2)), 1 // (fault - 3), math.inf][3] * (5 - fault)
        return total * scale

    for puzzle in [*parse(EIGHT), *(boards.WIDE["tiles"](seed) for seed in range(4))]:
        ours, theirs = solve(puzzle, "ida:heuristic=manhattan"), solve(puzzle, "ida:heuristic=mine")
        assert (theirs.moves, theirs.expanded, theirs.generated) == (ours.moves, ours.expanded, ours.generated)
        assert not theirs.optimal
    (puzzle,) = parse(EIGHT)
    assert solve(puzzle, "astar:heuristic=mine,scale=3", trace=1).trace[0].h == 3 * puzzle.estimate(
        puzzle.start, "manhattan"
    )
    assert solve(puzzle, "astar:heuristic=mine,fault=4", node_limit=500).status == "gave_up"
    for fault, cause in {1: "IndexError", 2: "IndexError", 3: "ZeroDivisionError", 5: "nan", 6: "-inf"}.items():
        result = solve(puzzle, f"ida:heuristic=mine,fault={fault}")
        assert (result.status, result.moves) == ("error", None)
        assert result.error.startswith(line_of(mine, 7 if fault < 4 else 0))
        assert cause in result.error
    assert sum(getattr(each[0], "instance_class", None) is CallbackBoard for each in _descend.signatures) == 1


@pytest.mark.parametrize("family", boards.SMALL)
def test_compiled_heuristic_sees_the_numbers_of_the_plain_state(family):
    """A plain heuristic's states are made from the numbers that a compiled one reads."""
    seen = []
    puzzlemill.heuristic("spy")(lambda puzzle, state: seen.append(state) or 0)
    for puzzle in (make[family](seed) for seed in range(6) for make in (boards.SMALL, boards.WIDE)):
        seen.clear()
        solve(puzzle, "astar:heuristic=spy", node_limit=30)
        form, reached = array_form(puzzle), {puzzle.start}
        for state in seen:
            for parent in [] if state in reached else list(reached):
                reached |= {puzzle.apply(parent, move) for move in puzzle.legal_moves(parent)} & set(seen)
            assert state in reached
            assert form.state_of(list(form.numbers_of(state))) == state


def uses_text(board, state):
    return len(open("table").read())  # noqa: PTH123


def uses_puzzle(board, state):
    return len(board.rows_of(state))


def writes(board, state):
    state[0] = 1


def calls_bad_helper(board, state):
    return uses_puzzle(board, state)


def forgets(board, state):
    state.sum()


@pytest.mark.parametrize(
    ("function", "place", "cause"),
    [
        (uses_text, line_of(uses_text, 1), "'open'"),
        (writes, line_of(writes, 1), "setitem(readonly array"),
        (calls_bad_helper, line_of(uses_puzzle, 1), "Unknown attribute 'rows_of' of type board"),
        (forgets, line_of(forgets, 0), "must always return a number, not None"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_code_that_numba_cannot_compile_gets_one_short_line(function, place, cause):
    puzzlemill.heuristic("mine", compiled=True)(function)
    error = solve(parse(EIGHT)[0], "astar:heuristic=mine").error
    assert error.startswith(place)
    assert cause in error
    assert "\n" not in error
    assert len(error) < len(place) + 160


def test_compiled_family_has_signed_numbers_and_its_mistakes_prove_nothing():
    @puzzlemill.family("dial", compiled=True)
    class Dial:
        moves, steps = ("up", "down"), np.array([3, 2], np.uint8)
        read = classmethod(lambda cls, text: cls(*map(int, text.split())))

        def __init__(self, goal, top, cells):
            self.start, self.goal, self.top, self.open = [0], goal, top, [True] * cells

        def pushes(self, state, move):  # Sokoban has an array of this name.
            return state[0] - self.steps[1] if move else state[0] + self.steps[0]

        def play(self, state, move):
            state[0] = self.pushes(state, move)
            return 0 <= state[0] <= self.top and self.open[state[0]] == 1

        def is_goal(self, state):
            return state[0] == self.goal

    puzzlemill.heuristic("plain", families="dial")(lambda puzzle, state: abs(state[0] - puzzle.goal) // 3)
    assert (found := solve(Dial(10, 20, 21), "bfs")).optimal, found.error
    assert found.length == shortest(Dial(10, 20, 21)) == solve(Dial(10, 20, 21), "astar:heuristic=plain").length == 5
    assert solve(Dial(21, 20, 21), "bfs").status == "unsolvable"
    inheriting = puzzlemill.family("other-dial", compiled=True)(type("Other", (Dial,), {"moves": ["up"]}))
    assert [solve(inheriting(goal, 20, 21), "bfs").length for goal in (9, 10)] == [3, None]
    beyond, too_large = solve(Dial(21, 20, 15), "bfs"), solve(Dial(-1, 300, 301), "bfs")
    assert (beyond.status, too_large.status) == ("error", "error")
    assert beyond.error.startswith(f"{line_of(Dial.play, 2)}IndexError")
    assert too_large.error.startswith(f"{line_of(Dial.play, 0)}play put 258 in a state")


@pytest.fixture
def sokoban(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    runpy.run_path(str(EXAMPLES / "sokoban.py"))


def test_compiled_heuristic_is_refused_on_a_plain_family_and_with_text_for_a_parameter(sokoban):
    with pytest.raises(UsageError, match="sokoban is plain"):
        puzzlemill.heuristic(families="sokoban", compiled=True)
    with pytest.raises(UsageError, match="must be a number or a boolean"):
        puzzlemill.heuristic("mine", compiled=True)(lambda board, state, mode="a": 0)


def test_both_sokobans_find_the_shortest_solutions_and_accept_each_others(sokoban):
    runpy.run_path(str(EXAMPLES / "sokoban_compiled.py"))
    levels = [load(EXAMPLES / "sokoban.txt", family=family) for family in ("sokoban", "fast-sokoban")]
    for plain, compiled in zip(*levels, strict=True):
        results = [solve(plain, "bfs"), solve(plain, "astar:heuristic=pushes"), solve(compiled, "bfs")]
        results += [solve(compiled, f"{name}:heuristic=fast-pushes") for name in ("astar", "ida", "beam")]
        assert {result.length for result in results} == {shortest(plain)}
        assert all(puzzlemill.verify(each, result.moves) for each in (plain, compiled) for result in results)


@pytest.mark.parametrize(
    "text",
    [
        f"; 1\n\n{LEVEL}",
        f"Title: Mine\r\n{LEVEL}Author: me\nComment: #1 is easy.\n\nSolution\nRR\n".replace("\n", "\r\n"),
        f"::::::::::\n\n##########\n\n'One'\n{LEVEL}",
        "".join(f"    {row}  \n" for row in LEVEL.splitlines()),
        LEVEL.replace(" ", "-"),
        LEVEL.replace(" ", "_").replace("@", "p").replace("$", "b").replace("*", "B"),
        "2-4#|3#2-#|#@$-.#|#-*2-#|6#",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["level.txt", "level.xsb"])
def test_level_is_read_as_people_save_it(sokoban, tmp_path, text, encoding, name):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert load(tmp_path / name) == parse(LEVEL, family="sokoban")


def test_no_built_in_format_takes_a_collection_of_levels(sokoban):
    rng = random.Random(1)

    def level(title):
        rows, cols = rng.randint(1, 8), rng.randint(3, 10)
        cells = rng.choices("   #", k=rows * cols)
        first = rng.randrange(rows) * cols + rng.randrange(cols - 2)
        cells[first : first + 3] = "@$."
        inner = ["#" + "".join(cells[row * cols :][:cols]) + "#" for row in range(rows)]
        return "\n".join([title, "#" * (cols + 2), *inner, "#" * (cols + 2), ""])

    for title in ["; {}", "; {}\n", "{}", "Level {}", ""] * 12:
        count = rng.choice([1, 1, 3])
        text = "\n".join(level(title.format(number + 1)) for number in range(count))
        assert [puzzle.family for puzzle in parse(text)] == ["sokoban"] * count, text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("@", " ", "needs one player"), (".", " ", "2 boxes and 1 goals"), ("*  #", "*", "the wall is open at row")],
)
def test_wrong_level_is_refused_with_its_line(sokoban, old, new, message):
    with pytest.raises(InputError, match=f"ends on line 11: .*{message}"):
        parse(f"{LEVEL}\n{LEVEL.replace(old, new)}")


def test_solution_is_read_in_lurd(sokoban):
    def checked(text):
        return replay(parse(LEVEL)[0], Text(io.BytesIO(text.encode()), "answer"))

    for text in ("RR", "rr\n", "R R", "2R", "; mine\nSolution (2 moves):\nR\nR", "Solution: 2(du)RR"):
        assert checked(text).verdict, text
    wrong = checked("du\nRRR\nl")
    assert (wrong.line, wrong.verdict.length, bool(wrong.verdict)) == (2, 4, False)
    with pytest.raises(InputError, match="answer:2: 'x' is no move"):
        checked("R\nRx")
