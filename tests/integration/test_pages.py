"""What the pages, the report and the commands beside them say of a history that is made up."""

import html
import json
import re

import pytest
from matplotlib.figure import Figure
from sqlalchemy import insert, update

from puzzlemill.analysis.summary import Selection
from puzzlemill.client.connection import Client
from puzzlemill.dashboard.plots import gallery_of
from puzzlemill.models.clock import now
from puzzlemill.models.tables import BatchRow, ImprovementRow, SplitRow
from puzzlemill.scheduler.cancel import cancel
from puzzlemill.scheduler.settings import Settings
from tests.support.in_process import command
from tests.support.known_history import CARS, TIMEOUT, give_results, set_result, solved
from tests.support.mill import EXAMPLES
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store, take
from tests.support.visitors import visitor

SWAPPED = "2 1 3/4 5 6/7 8 0"


@pytest.fixture
def stored(local):
    return local.database


def shown(database, path):
    """A page's text, without its tags."""
    answer = visitor(database).get(path)
    assert answer.status_code == 200, answer.text
    return " ".join(html.unescape(re.sub("<.*?>", " ", answer.text.replace("<wbr>", ""), flags=re.DOTALL)).split())


def listed(url, *arguments):
    return [json.loads(line) for line in command(url, *arguments, "--format", "jsonl").stdout.splitlines()]


def test_source_or_search_chooses_puzzles_and_best_says_all_that_is_known_of_them(database, database_url, tmp_path):
    store(database, ONE_MOVE + "\n" + SWAPPED, "bfs", path="old.txt")
    store(database, ONE_MOVE, "dfs", path="week2.txt")
    set_result(database, 1, **solved(1, optimal=True, moves="R"))
    set_result(database, 3, **solved(3, moves="U D R"))

    def best(*filters):
        return [(each["source"], each["length"], each["proved"]) for each in listed(database_url, "best", *filters)]

    assert best("--source", "week2.txt") == best("--search", "WEEK") == [("week2.txt", 1, True)]
    assert best("--source", "week2.txt", "--solver", "bfs") == [("week2.txt", 1, True)]
    assert best("--source", "week2.txt", "--solver", "dfs") == best("--batch", 2) == [("week2.txt", 3, False)]
    assert "week2.txt tiles 3x3, blank-last solved 1 1 yes bfs" in shown(database, "/best?q=week")
    command(database_url, "export", "all", tmp_path / "out", "--source", "week2.txt")
    assert [(file.name[:5], file.read_text().split()) for file in (tmp_path / "out").iterdir()] == [("week2", ["R"])]


def test_one_board_with_two_goals_shows_them(local, stored):
    give_results(stored, store(stored, SWAPPED, path="a-long-name-" * 5), lambda _: {"status": "unsolvable"})
    give_results(stored, store(stored, SWAPPED, path="a-long-name-" * 5, goal="snail"), lambda _: solved(20))
    for text in (shown(stored, "/best"), shown(stored, "/runs"), command(local.database_url, "best").stdout):
        assert "blank-last" in text
        assert "snail" in text


def test_one_chosen_side_is_compared_with_the_best_of_the_others(stored):
    batch, seconds = store(stored, easy_boards(8), "bfs", "astar", "ida"), {"astar": 1, "ida": 2, "bfs": 4}
    give_results(stored, batch, lambda run: solved(5, seconds[run.spec] * run.number))
    pairs = {
        "": "astar ida",
        "x=bfs": "bfs astar",
        "y=bfs": "astar bfs",
        "y=astar": "ida astar",
        "x=astar": "astar ida",
    }
    for query, pair in pairs.items():
        caption = re.search(r"Above the diagonal, (\w+) .*? than (\w+)", shown(stored, f"/batches/{batch}?{query}"))
        assert " ".join(caption.groups()) == pair, query


def test_heat_map_frames_the_setting_that_leads_the_table(stored):
    """The setting with the lowest median fails on one puzzle of three, so its score is lower."""

    def result(run):
        setting = run.params["divider"], run.params["attempts"]
        if setting == (2, 5):
            return TIMEOUT if run.number == 1 else solved(10)
        return solved(11 if setting == (3, 6) else 12)

    batch = store(stored, easy_boards(3), "cut:divider=2,3,attempts=5,6")
    give_results(stored, batch, result)
    figures, axes = Client(stored, Settings()).figures(Selection(batches=(batch,))), Figure().add_subplot()
    gallery_of(figures).plots[0].draw(axes)
    assert figures.summary.names[0] == "cut:divider=3,attempts=6"
    assert [tuple(frame.get_center()) for frame in axes.patches] == [(1, 1)]


def test_batch_shows_the_best_the_bound_and_the_slots_of_a_running_split_search(stored):
    batch = store(stored, ONE_MOVE, "auto")
    take(stored, batch)
    set_result(stored, 1, length=61, lower_bound=47)
    split = {"state": "null", "seconds": 2, "iteration_began": 0, "nodes": 0, "held": 3}
    with stored.write() as connection:
        connection.execute(insert(SplitRow).values(run_id=1, batch_id=batch, **split))
    for path in (f"/batches/{batch}", f"/batches/{batch}/progress"):
        assert "61 47 auto Run 1: 3 slots" in shown(stored, path)


@pytest.mark.parametrize(("budget", "comes_first"), [(600, False), (20, True)])
def test_running_run_names_the_budget_only_if_that_can_end_it(stored, budget, comes_first):
    take(stored, store(stored, ONE_MOVE, time_limit=30, budget=budget))
    page = shown(stored, "/runs/1")
    assert "It stops after 30.00 s of solving" in page
    assert ("has a budget" in page) == comes_first


def test_runs_are_found_by_what_stopped_them(database, database_url):
    results = [
        solved(9, stopped_by="time"),
        solved(9),
        TIMEOUT | {"stopped_by": "time"},
        solved(9, stopped_by="budget"),
    ]
    give_results(database, store(database, easy_boards(4)), lambda run: results[run.number - 1])
    assert [run["run"] for run in listed(database_url, "history", "--stopped-by", "time")] == [3, 1]
    assert Client(database, Settings()).count(stopped_by=["time", "budget"], status="solved") == 2
    page = visitor(database).get("/runs?stopped_by=time&status=solved").text
    assert re.findall(r'href="/runs/(\d+)"', page) == ["1"]


@pytest.mark.parametrize(("budget", "sentence"), [(None, "Somebody cancelled batch 1"), (600, "ran out of its budget")])
def test_report_says_why_its_batch_ended_early(stored, budget, sentence):
    batch = store(stored, easy_boards(3), budget=budget)
    set_result(stored, 1, **solved(5))
    if budget:
        with stored.write() as connection:
            connection.execute(update(BatchRow).values(stop_at=now(-1)))
    cancel(stored, batch)
    assert re.search(f"{sentence} .* UTC, with 1 of 3 runs done", shown(stored, f"/batches/{batch}/report.html"))


def test_plots_are_saved_as_pdf_with_the_same_bytes_each_time(local, stored):
    give_results(stored, store(stored, easy_boards(3)), lambda run: solved(5, run.number))
    command(local.database_url, "report", 1, "--plots", local.folder, "--plot-format", "pdf")
    saved = (local.folder / "cactus.pdf").read_bytes()
    assert (saved[:4], b"/Type3" in saved, b"CreationDate" in saved) == (b"%PDF", False, False)
    assert visitor(stored).get("/batches/1/plots/cactus.pdf").data == saved


@pytest.mark.parametrize(
    ("board", "sentence"),
    [(ONE_MOVE, "A solution exists"), (SWAPPED, "This puzzle has no solution"), (CARS, "A solution may still exist")],
)
def test_run_without_an_answer_says_what_is_known_without_a_search(stored, board, sentence):
    give_results(stored, store(stored, board), lambda _: TIMEOUT)
    assert re.findall(r"(?:A|This puzzle has no) solution[\w ]*", shown(stored, "/runs/1")) == [sentence]


@pytest.mark.parametrize(("length", "subject"), [(None, "Lower bound"), (50, "Best length")])
def test_curve_is_labelled_with_what_it_shows(stored, length, subject):
    store(stored, ONE_MOVE)
    with stored.write() as connection:
        points = [{"seconds": at, "lower_bound": 30 + at, "length": length} for at in (1, 2)]
        connection.execute(insert(ImprovementRow).values(run_id=1), points)
    picture = visitor(stored).get("/runs/1/curve.svg").text
    assert set(re.findall("Lower bound|Best length", picture)) == {subject}


def test_list_of_moves_names_the_cubes_as_the_picture_does(local, stored):
    *_, record = local.records("submit", EXAMPLES / "bloxorz", "--solver", "bfs", "--jobs", 1)
    moves = re.findall("<li>([^<]*)</li>", visitor(stored).get(f"/runs/{record['run']}").text)
    assert [bool(re.match("cube [PQ] ", each)) for each in moves] == [move[0] in "12" for move in record["moves"]]
    assert any(move[0] in "12" for move in record["moves"])


def test_page_past_the_end_is_not_found(stored):
    store(stored, easy_boards(3))
    (first, *_), client = Client(stored, Settings()).best(), visitor(stored)
    for path in ("runs", "best", f"puzzles/{first.puzzle_hash}"):
        assert [client.get(f"/{path}?page={page}").status_code for page in (1, 99)] == [200, 404]
