"""The report's figures and its bounds, on results that are made up."""

import pytest
from puzzlemill.dashboard.plots import gallery_of
from puzzlemill.dashboard.report import report_html
from puzzlemill.models.queries.result_table import result_lines
from puzzlemill.models.queries.series import restarted_sources, solve_times
from puzzlemill.models.tables import Run
from sqlalchemy import bindparam, update

from puzzlemill.core.errors import UsageError
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store


def finish(database, results):
    """Give runs 1, 2, ... a status, a length and seconds."""
    rows = [
        dict(zip(("run", "status", "length", "solve_seconds"), (run, *each), strict=True))
        for run, each in enumerate(results, 1)
    ]
    with database.write() as connection:
        connection.execute(update(Run).where(Run.id == bindparam("run")), rows)


def names(gallery):
    return [plot.name for plot in gallery.plots]


def test_restarts_add_up_to_their_cell_and_their_series(database):
    batch = store(database, ONE_MOVE, "random", restarts=6)
    solved = [("solved", length, seconds) for length, seconds in [(9, 1), (9, 2), (5, 3), (7, 6)]]
    finish(database, [("timeout", None, 60), *solved, ("cancelled", None, None)])
    (line,) = result_lines(database, batch, 10)
    cell = line.cells["random"]
    assert (cell.status, cell.length, cell.run, cell.solved, cell.runs, cell.seconds) == ("solved", 5, 4, 4, 6, 3)
    assert list(solve_times(database, batch)["random"].values()) == [3]
    (source,), count = restarted_sources(database, batch, 4)
    restarts = source.solvers["random"]
    assert (count, restarts.count, restarts.lengths, restarts.records) == (1, 5, {9: 2, 5: 1, 7: 1}, [(2, 9), (4, 5)])
    assert names(gallery_of(database, batch)) == ["lengths-1", "best-1"]


def test_only_plots_with_data_are_shown_and_the_scatter_can_be_chosen(database):
    batch = store(database, ONE_MOVE, "bfs", "astar:weight=2", "ida")
    assert not names(gallery_of(database, batch))
    assert "had not finished" in report_html(database, batch, gallery_of(database, batch))
    finish(database, [("solved", 1, 0), ("timeout", None, 60), ("solved", 1, 2)])
    assert gallery_of(database, batch).pair == ("bfs", "ida")
    gallery = gallery_of(database, batch, ("astar:weight=2", "bfs"))
    assert (names(gallery), gallery.pair) == (["cactus", "scatter"], ("astar:weight=2.0", "bfs"))
    assert b"solved by one" in gallery.plots[1].render("svg")
    with pytest.raises(UsageError, match=r"choose from astar:weight=2\.0, bfs, ida"):
        gallery_of(database, batch, ("bfs", "dfs"))


def test_report_of_a_large_batch_is_small_and_says_what_it_leaves_out(local):
    batch = store(local.database, easy_boards(2500), "dfs", "random", restarts=2)
    finish(local.database, [("solved", 20 + run % 997, run / 1000) for run in range(10_000)])
    html = report_html(local.database, batch, gallery_of(local.database, batch))
    assert len(html.encode()) < 2_000_000
    for omission in ("puzzles 1 to 1,000 of 2,500", "1,250 of 2,500 puzzles", "first 4 of 2,500 puzzles"):
        assert omission in html
