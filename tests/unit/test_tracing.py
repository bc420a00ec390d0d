"""`solve --trace` shows the real solver's order."""

import json
from xml.etree import ElementTree

import pytest

import puzzlemill
from puzzlemill.core.catalogue import Catalogue
from puzzlemill.search import nodes
from puzzlemill.search.tracing import trace
from tests.support.in_process import command
from tests.support.mill import EXAMPLES

NILSSON = "2 8 3/1 6 4/7 0 5"
SOLVERS = ["bfs", "dfs", "astar", "astar:weight=2.5", "bnb", "ida"]
PUZZLES = {
    "tiles": lambda: puzzlemill.parse("4 5 0/1 2 3")[0],
    "rushhour": lambda: puzzlemill.load(EXAMPLES / "rushhour/car-parks.txt")[0],
    "bloxorz": lambda: puzzlemill.load(EXAMPLES / "bloxorz/stages.txt")[1],
}


def traced(puzzle, spec, most=10_000):
    return trace(puzzle, Catalogue().resolve(spec)[puzzle.family], 7, most)


def states_of(puzzle, expansions):
    states = []
    for each in expansions:
        states.append(puzzle.apply(states[each.parent - 1], each.move) if each.parent else puzzle.start)
        assert each.g == (expansions[each.parent - 1].g + 1 if each.parent else 0)
    return states


@pytest.mark.parametrize("spec", SOLVERS)
@pytest.mark.parametrize("family", PUZZLES)
def test_a_whole_trace_leaves_the_nodes_that_the_real_solver_leaves(family, spec, monkeypatch):
    """A search stores states in the order that it meets them, so its depths and parents show its course."""
    puzzle, stores = PUZZLES[family](), []
    spec = "ida:heuristic=manhattan" if (family, spec) == ("tiles", "ida") else spec
    make = nodes.NodeStore.__init__
    monkeypatch.setattr(nodes.NodeStore, "__init__", lambda self, *a, **k: stores.append(self) or make(self, *a, **k))
    real = puzzlemill.solve(puzzle, spec, seed=7)
    real_store, found = stores[-1], traced(puzzle, spec)
    assert (found.ended, len(found.expansions), found.length) == (True, real.expanded, real.length)
    for column in ("parents", "depths"):
        ours, theirs = (getattr(store.nodes, column)[: len(store)].tolist() for store in (stores[-1], real_store))
        assert ours == theirs
    states_of(puzzle, found.expansions)
    assert traced(puzzle, spec, 5).expansions == found.expansions[:5]
    assert traced(puzzle, spec, real.expanded - 1).length is None


@pytest.mark.parametrize("solver", ["astar", "bnb", "ida"])
def test_with_an_inconsistent_heuristic_the_states_are_expanded_in_the_real_order(solver):
    tiles, expanded = PUZZLES["tiles"](), []

    @puzzlemill.family("watched")
    class Watched:
        start, read = tiles.start, staticmethod(list)
        apply, is_goal = tiles.apply, lambda self, state: tiles.is_goal(state)

        def legal_moves(self, state):
            expanded.append(state)
            return tiles.legal_moves(state)

    puzzle, jumpy = Watched(), puzzlemill.heuristic("jumpy")(lambda puzzle, state: hash(state) % 7)
    expanded.clear()
    count = puzzlemill.solve(puzzle, f"{solver}:heuristic=jumpy").expanded
    real, expansions = expanded[:count], puzzlemill.solve(puzzle, f"{solver}:heuristic=jumpy", trace=10_000).trace
    assert states_of(puzzle, expansions) == real
    assert [each.f - each.g for each in expansions] == [jumpy(puzzle, state) for state in real]


def test_the_textbook_example_is_listed_and_drawn(tmp_path):
    asked = ["--board", NILSSON, "--goal", "snail", "--solver", "astar:heuristic=misplaced", "--trace", 20]
    done = command("", "solve", *asked, "-o", tmp_path / "tree.svg", "--format", "jsonl")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["f"] for row in rows] == [4, 4, 5, 5, 5]
    assert (rows[1]["parent"], rows[1]["move"], rows[1]["g"], rows[1]["h"]) == (1, "U", 1, 3)
    texts = [each.text for each in ElementTree.parse(tmp_path / "tree.svg").getroot() if each.tag.endswith("text")]
    assert sum(text.startswith("g=") for text in texts) == 12
    assert {"1", "5", "goal", "g=5 h=0 f=5"} <= set(texts)


def test_ones_own_heuristic_is_traced_from_its_file(local):
    local.write("mine.py", "import puzzlemill\n@puzzlemill.heuristic()\ndef three(puzzle, state): return 3")
    asked = ["--board", NILSSON, "--goal", "snail", "--plugin", "mine.py", "--solver", "ida:heuristic=three"]
    rows = local.records("solve", *asked, "--trace", 3)
    assert [(row["g"], row["h"], row["bound"]) for row in rows] == [(0, 3, 3), (0, 3, 4), (1, 3, 4)]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        (["--board", NILSSON, "--solver", "beam"], "beam can't be traced"),
        (["--board", NILSSON, "--solver", "astar:weight=1,2"], "has 2 solvers"),
        ([EXAMPLES / "tiles/eight.txt"], "choose one with --index"),
    ],
)
def test_what_cannot_be_traced_is_refused(asked, message):
    assert message in command("", "solve", "--trace", 5, *asked, code=2).stderr
