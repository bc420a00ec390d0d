"""The report's figures, its plots and its bounds, on results that are made up."""

import math

import pytest
from matplotlib.figure import Figure
from sqlalchemy import insert

from puzzlemill.analysis.summary import Selection
from puzzlemill.client.connection import Client
from puzzlemill.client.figures import Figures
from puzzlemill.client.results import BatchResults
from puzzlemill.core.errors import UsageError
from puzzlemill.dashboard.plots import gallery_of
from puzzlemill.dashboard.report import report_html
from puzzlemill.models.tables import ImprovementRow
from puzzlemill.scheduler.settings import Settings
from tests.support.known_history import TIMEOUT, give_results, solved
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store


def gallery(database, *batches, **chosen):
    return gallery_of(Figures(database, Selection(batches=batches, **chosen)))


def report(database, *batches):
    figures = Figures(database, Selection(batches=batches))
    return report_html(Client(database, Settings()), figures.summary, gallery_of(figures))


def names(gallery):
    return [plot.name for plot in gallery.plots]


def drawn(gallery, name):
    """A plot's lines by their labels, and the text that is written on it."""
    axes = Figure().add_subplot()
    gallery.plots[names(gallery).index(name)].draw(axes)
    lines = {line.get_label(): list(map(tuple, line.get_xydata().tolist())) for line in axes.lines}
    return lines, [text.get_text() for text in axes.texts]


def test_restarts_add_up_to_their_cell_and_their_curve(database):
    batch = store(database, ONE_MOVE, "random", restarts=7)
    results = [TIMEOUT, solved(9, 1), solved(9, 2), solved(5, 3), solved(7, 6), {"status": "cancelled"}]
    give_results(database, batch, lambda run: [*results, {"status": "running", "length": 2}][run.seed])
    (line,) = BatchResults(database, batch).table(10).lines
    cell = line.cells["random"]
    assert (cell.status, cell.length, cell.run, cell.solved, cell.runs, cell.seconds) == ("solved", 5, 4, 4, 7, 3)
    found = gallery(database, batch)
    assert names(found) == ["lengths-1", "best-1", "target-1"]
    mean_seconds = (0.001 + 1 + 2 + 3 + 6) / 5
    best_of_two = (5 * (1 - 0.8**2) + 7 * (0.8**2 - 0.6**2) + 9 * (0.6**2 - 0.2**2)) / (1 - 0.2**2)
    assert drawn(found, "best-1")[0]["random"][0] == pytest.approx((2 * mean_seconds, best_of_two))
    assert drawn(found, "target-1")[0]["random (4 of 5 hit)"][9] == pytest.approx((1, 10), rel=0.01)
    give_results(database, batch, lambda _: {"status": "running", "length": 2})
    (line,) = BatchResults(database, batch).table(10).lines
    assert (line.cells["random"].length, line.best.length) == (None, 2)


def test_only_plots_with_data_are_shown_and_a_timeout_lies_at_its_limit(database):
    batch = store(database, easy_boards(2), "bfs", "astar:weight=2", "ida")
    assert not names(gallery(database, batch))
    assert "had not finished" in report(database, batch)
    results = {"bfs": solved(1, 0.01), "ida": solved(1, 0.02)}
    give_results(database, batch, lambda run: results.get(run.spec, TIMEOUT))
    assert gallery(database, batch).pair == ("bfs", "ida")
    found = gallery(database, batch, pair=("astar:weight=2", "bfs"))
    assert (names(found), found.pair) == (["cactus", "scatter"], ("astar:weight=2.0", "bfs"))
    lines, texts = drawn(found, "scatter")
    assert (lines["unanswered by one or both (2)"], texts) == ([(60, 0.01)] * 2, ["timeout at 60 s"])
    with pytest.raises(UsageError, match=r"choose from astar:weight=2\.0, bfs, ida"):
        gallery(database, batch, pair=("bfs", "dfs"))


def test_every_setting_of_a_sweep_is_plotted_or_can_be_chosen(local):
    database = local.database
    batch = store(database, ONE_MOVE, "cut:divider=100,2,10,attempts=5,6,7,8", restarts=3)

    def result(run):
        divider, attempts = run.params["divider"], run.params["attempts"]
        return TIMEOUT if (divider, attempts) == (100, 8) else solved(divider * attempts + run.seed)

    give_results(database, batch, result)
    found = gallery(database, batch)
    assert " ".join(drawn(found, "sweep")[1]) == "11 51 501 13 61 601 15 71 701 17 81 timeout"
    assert "best 8 of 11 solvers; `report --solver`" in found.omissions[0]
    by_divider = gallery(database, batch, parameters=("divider",))
    assert drawn(by_divider, "sweep")[0]["attempts=6"] == [(2, 13), (10, 61), (100, 601)]
    assert len(drawn(gallery(database, batch, solvers=("cut:divider=100",)), "best-1")[0]) == 3
    with pytest.raises(UsageError, match="cut has attempts, divider"):
        gallery(database, batch, parameters=("weight",))


def test_the_branching_factor_and_the_curve_over_time_are_those_of_the_runs(database):
    batch = store(database, easy_boards(4), "bfs")
    nodes = {depth: sum(3**level for level in range(1, depth + 1)) for depth in range(1, 5)}
    give_results(database, batch, lambda run: solved(run.number, 5, optimal=True, expanded=nodes[run.number]))
    with database.write() as connection:
        rows = [{"seconds": 1, "length": None}, {"seconds": 2, "length": 9}, {"seconds": 3, "length": 6}]
        connection.execute(insert(ImprovementRow).values(run_id=4), rows)
    found = gallery(database, batch)
    assert drawn(found, "nodes")[0]["bfs, b* = 3.00"] == list(nodes.items())
    assert drawn(found, "progress-1")[0]["bfs"] == [(1, math.inf), (2, 9), (3, 6), (5, 4)]


def test_a_report_of_two_batches_leads_with_their_solvers_and_compares_them(database):
    before, after = (store(database, easy_boards(8), "bfs") for _ in range(2))
    give_results(database, before, lambda run: solved(5, 3 * run.number))
    give_results(database, after, lambda run: solved(5, run.number))
    html = report(database, before, after)
    parts = [
        "<h2>Solvers",
        "bfs in batch 2 and bfs in batch 1 were not run side by side",
        "<h2>Plots",
        "Results of batch 2",
    ]
    assert sorted(parts, key=html.index) == parts
    assert [bool(plot.footnote) for plot in gallery(database, before, after).plots] == [True, True]
    assert [bool(plot.footnote) for plot in gallery(database, after).plots] == [False]


def test_report_of_a_large_batch_is_small_and_says_what_it_leaves_out(local):
    batch = store(local.database, easy_boards(2500), "dfs", "random", restarts=2)
    give_results(local.database, batch, lambda run: solved(20 + run.id % 997, run.id / 1000))
    html = report(local.database, batch)
    assert len(html.encode()) < 2_000_000
    distinct = len(set(easy_boards(2500).splitlines()))
    for omission in ("puzzles 1 to 1,000 of 2,500", f"first 4 of {distinct:,} puzzles"):
        assert omission in html
    assert "boards.txt #2000" in gallery(local.database, batch, puzzles=("#2000",)).plots[0].title
