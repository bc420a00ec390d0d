"""Users' families and heuristics, in this process."""

import json
import math
import re
import runpy
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest

import puzzlemill
from puzzlemill import InputError, UsageError, load, parse, solve, verify
from puzzlemill.client.puzzle_sets import make_set
from puzzlemill.core import registry
from puzzlemill.core.catalogue import Catalogue, Description
from puzzlemill.core.errors import PuzzlemillError
from puzzlemill.core.solving.solver import sweep_specs
from puzzlemill.core.solving.tracker import Tracker
from puzzlemill.drawing import animated_svg, player_html, still_svg
from puzzlemill.drawing.frames import Replay
from puzzlemill.drawing.text import plain_frames
from puzzlemill.plugins.definitions import defined
from puzzlemill.reading import ReadOptions, Skipped, puzzle_file, read_paths
from puzzlemill.search.runner import run
from tests.support import boards
from tests.support.mill import EXAMPLES
from tests.support.reference import shortest

GUIDED = ["astar", "bnb", "ida", "beam"]


@pytest.fixture
def example():
    return SimpleNamespace(**runpy.run_path(str(EXAMPLES / "pancakes.py")))


def counter(**members):
    """A family in which a number goes up by one or doubles, until it is 10."""
    rules = {
        "__init__": lambda self, start=1, extra=None: vars(self).update(start=start, extra=extra),
        "read": classmethod(lambda cls, text: cls(int(text))),
        "legal_moves": lambda self, state: ["add", "double"] if state < 10 else [],
        "apply": lambda self, state, move: state + 1 if move == "add" else 2 * state,
        "is_goal": lambda self, state: state == 10,
    }
    return puzzlemill.family("counter")(type("Counter", (), rules | members))


@pytest.mark.parametrize("name", ["pancakes.txt", "sokoban.txt"])
def test_example_file_is_skipped_without_its_plugin(name):
    assert [
        item.path
        for item in read_paths([str(EXAMPLES)], ReadOptions())
        if isinstance(item, Skipped) and item.path.endswith(name)
    ]


def test_every_built_in_algorithm_solves_the_example(example):
    small, large = load(EXAMPLES / "pancakes.txt")
    assert small == example.Pancakes([3, 1, 5, 2, 4]) != large
    for name, algorithm in registry.family("pancakes").algorithms.items():
        result = solve(small, "cut:attempts=5" if name == "cut" else name)
        assert verify(small, result.moves), name
        assert algorithm.randomised or (result.optimal and result.length == shortest(small)), name
    blind, guided = solve(large, "astar"), solve(large, "astar:heuristic=gap")
    assert guided.length == blind.length
    assert guided.expanded < blind.expanded / 10


def test_own_family_takes_no_file_from_the_built_in_ones_unless_asked(tmp_path):
    counter(read=classmethod(lambda cls, text: cls(len(text))))
    for name in ("board.txt", "board.counter"):
        (tmp_path / name).write_text("1 2 3 4 5 6 0 7 8")
    assert [puzzle.family for puzzle in load(tmp_path)] == ["counter", "tiles"]
    assert [puzzle.family for puzzle in load(tmp_path, family="counter")] == ["counter", "counter"]


@pytest.mark.parametrize("name", GUIDED)
@pytest.mark.parametrize("value", [0, 3, 40, math.inf])
def test_users_heuristic_proves_nothing_not_even_on_the_way(name, value):
    class Watched(Tracker):
        def check(self):
            assert self.lower_bound is None
            assert not self.unsolvable

    puzzlemill.heuristic("guess")(lambda puzzle, state: value)
    puzzles = [counter()(1), counter()(11), *(boards.SMALL[family](1) for family in boards.SMALL)]
    solvers = Catalogue(each.description for each in defined.values()).resolve(f"{name}:heuristic=guess")
    for puzzle in puzzles:
        if not puzzle.is_goal(puzzle.start) and not puzzle.obstacle():
            result = run(puzzle, solvers[puzzle.family], 0, Watched())
            assert (result.optimal, result.lower_bound, result.error) == (False, None, None)
            assert result.status in ("solved", "gave_up")
            assert value == math.inf or (result.status == "solved") == (shortest(puzzle) is not None)


def test_search_without_a_users_heuristic_proves_on_own_family():
    assert solve(counter()(11), "bfs").status == "unsolvable"


def test_version_covers_the_family_and_the_heuristic_that_a_solver_uses():
    family = Description(kind="family", name="counter", summary="", version="f")
    guess = Description(kind="heuristic", name="guess", summary="", version="h")
    catalogue = Catalogue([family, guess])
    guided = catalogue.resolve("beam:heuristic=guess")
    assert (guided["counter"].plugins, guided["tiles"].plugins) == (["counter@f", "guess@h"], ["guess@h"])
    own = guided["counter"]
    assert (own.algorithm_plugin, own.family_plugin, own.heuristic_plugin) == (None, "counter@f", "guess@h")
    assert catalogue.resolve("beam")["tiles"] == Catalogue().resolve("beam")["tiles"]
    assert catalogue.can_run("counter", guided["counter"])
    assert not catalogue.without("guess").can_run("tiles", guided["tiles"])
    for edited in ([replace(family, version="g"), guess], [family, replace(guess, version="i")]):
        assert not Catalogue(edited).can_run("counter", guided["counter"])


def test_verification_refuses_a_move_that_is_not_listed():
    assert "move 1 (triple) is illegal" in verify(counter()(5), ["triple"]).problem


def test_puzzle_is_made_again_from_its_arguments():
    puzzle = counter()(extra={"walls": frozenset({(1, 2), (0, 1)}), 3: [b"x", None, 0.5, {True}]}, start=2)
    again = registry.decode("counter", puzzle.encode())
    assert (again, again.start, repr(again.extra[3]), again.extra) == (puzzle, 2, repr(puzzle.extra[3]), puzzle.extra)


def test_frozen_dataclass_can_be_a_family():
    @puzzlemill.family()
    @dataclass(frozen=True)
    class Countdown:
        start: int
        read = classmethod(lambda cls, text: cls(int(text)))

        def legal_moves(self, state):
            return ["down"]

        def apply(self, state, move):
            return state - 1

        def is_goal(self, state):
            return state == 0

    assert solve(parse("3", family="Countdown")[0], "bfs").moves == ["down"] * 3


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"is_goal": None}, "needs the method is_goal"),
        ({"read": lambda self, text: []}, "must be a @classmethod"),
        ({"encode": lambda self: ""}, "Puzzlemill supplies Counter.encode"),
        ({"size": 4}, "`size` must be"),
        ({"legal_moves": lambda self, state: [1]}, "must be a string without spaces"),
        ({"goal_name": 4}, "`goal_name` that is not text"),
        ({"read": classmethod(lambda cls, text: cls([1]))}, "hashable state"),
        ({"read": classmethod(lambda cls, text: cls(1, range(3)))}, "can't be stored with a range"),
        ({"read": classmethod(lambda cls, text: [7])}, "must give Counter objects"),
        ({"read": classmethod(lambda cls, text: {}[text])}, r"test_own_families.py:\d+: KeyError"),
        (
            {"read": classmethod(lambda cls, text: setattr(made := cls(), "start", 5) or made)},
            "`start`, which must follow",
        ),
    ],
)
def test_mistake_in_a_family_is_named(members, message):
    with pytest.raises((UsageError, InputError), match=message):
        parse("1", family=counter(**members).family)


@pytest.mark.parametrize("method", ["sketch", "legal_moves", "apply", "write_moves"])
@pytest.mark.parametrize("answer", [lambda: None, lambda: ([],), lambda: 1 // 0], ids=["none", "list", "raises"])
@pytest.mark.parametrize("family", [None, "counter"])
def test_mistake_is_blamed_on_the_function_that_makes_it(method, answer, family):
    def faulty(self, *_):
        return answer()

    def use():
        (puzzle,) = parse("7", family=family)
        result = solve(puzzle, "bfs")
        raise PuzzlemillError(result.error or puzzle.write_moves(result.moves))

    counter(**{method: faulty})
    with pytest.raises(PuzzlemillError) as caught:
        use()
    lines = {int(line) for line in re.findall(r"families.py:(\d+)", str(caught.value))}
    assert lines in ({faulty.__code__.co_firstlineno}, {answer.__code__.co_firstlineno}), caught.value


def test_heuristics_parameters_reach_it_and_can_be_swept():
    seen = set()

    @puzzlemill.heuristic("scaled", families="tiles")
    def scaled(puzzle, state, scale=1, base="manhattan", notes=seen, weight=7):
        notes.add((scale, base, weight))
        return scale * puzzle.estimate(state, base)

    (puzzle,) = parse("0 6 3/1 7 4/5 2 8")
    for base in ("manhattan", "linear-conflict"):
        ours, mine = solve(puzzle, f"astar:heuristic={base}"), solve(puzzle, f"astar:heuristic=scaled,base={base}")
        assert (mine.moves, mine.expanded) == (ours.moves, ours.expanded)
    assert solve(puzzle, "ida:heuristic=scaled,scale=2,weight=3").status == "solved"
    assert seen == {(1, "manhattan", 7), (1, "linear-conflict", 7), (2, "manhattan", 3)}
    assert "puzzle.estimate takes linear-conflict or" in solve(puzzle, "astar:heuristic=scaled,base=x").error
    catalogue, sweep = Catalogue([defined["heuristic", "scaled"].description]), "beam:heuristic=scaled,scale=1..3"
    specs = [catalogue.resolve(each)["tiles"].spec for each in sweep_specs(sweep, catalogue.numeric_parameters("beam"))]
    assert specs == ["beam:heuristic=scaled", "beam:heuristic=scaled,scale=2", "beam:heuristic=scaled,scale=3"]
    for spec, message in [("astar:scale=2", "no parameter 'scale'"), ("astar:heuristic=scaled,weight=2", "both have")]:
        with pytest.raises(UsageError, match=message):
            solve(puzzle, spec)


@pytest.mark.parametrize("family", boards.SMALL)
def test_heuristic_that_asks_for_ours_expands_the_same_states_as_ours(family):
    name = registry.family(family).heuristics[0].name
    puzzlemill.heuristic("same")(lambda puzzle, state: puzzle.estimate(state, name))
    for puzzle in (make[family](seed) for seed in range(8) for make in (boards.SMALL, boards.WIDE)):
        ours, mine = (solve(puzzle, f"astar:heuristic={each}", node_limit=100) for each in (name, "same"))
        assert (mine.error, mine.moves, mine.generated) == (None, ours.moves, ours.generated)
    with pytest.raises(UsageError, match="takes a state of this puzzle"):
        puzzle.estimate((1, 2), name)


def test_program_gets_the_arguments_as_json_unless_the_family_writes_its_puzzles():
    extra = {"walls": frozenset({(1, 2), (0, 1)}), "doors": {3: b"x"}}
    written = {"start": 2, "extra": {"walls": [[0, 1], [1, 2]], "doors": [[3, [120]]]}}
    assert json.loads(puzzle_file(counter()(2, extra=extra)).text) == written
    assert puzzle_file(counter(write=lambda self: f"{self.start}\n")(2)).text == "2\n"


def test_exception_in_rules_or_heuristic_is_an_error_with_its_line():
    puzzlemill.heuristic("broken")(lambda puzzle, state: 1 // 0)
    for puzzle, solver in [(counter()(), "astar:heuristic=broken"), (counter(apply=lambda *_: 1 // 0)(), "bfs")]:
        result = solve(puzzle, solver)
        assert result.status == "error"
        assert result.error.startswith(f"{__file__}:")


def test_pictures_come_from_the_sketch_and_generate_says_that_it_cannot(example):
    stack, moves = example.Pancakes([3, 1, 2]), ["3", "2"]
    assert [lines for lines, _ in plain_frames(Replay(stack, moves))] == [["3 1 2"], ["2 1 3"], ["1 2 3"]]
    for picture in (still_svg(stack), "".join(animated_svg(stack, moves)), player_html(stack, moves)):
        assert ">3</text>" in picture
    with pytest.raises(UsageError, match="no generator"):
        make_set("pancakes")
