"""`best`, `stats`, `export`, the report and the web page say the same of each puzzle, whatever the history."""

import json
import random
import re
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from puzzlemill.analysis.summary import Selection, summary_of
from puzzlemill.client.connection import Client
from puzzlemill.dashboard.plots import Gallery
from puzzlemill.dashboard.report import report_html
from puzzlemill.models.queries.best import best_so_far
from puzzlemill.models.tables import BatchRow, PuzzleRow, RunRow, SolverRow, SourceRow
from puzzlemill.scheduler.settings import Settings
from tests.support.in_process import command
from tests.support.known_history import grouped
from tests.support.scheduling import store
from tests.support.visitors import visitor

BOARDS = 14
OUTCOMES = (
    "solved",
    "solved",
    "optimal",
    "running",
    "timeout",
    "timeout",
    "unsolvable",
    "error",
    "cancelled",
    "queued",
)
NO_SOLUTION = OUTCOMES[4:]


def board(number, car):
    """One slide of the red car solves it. The car below it makes it a puzzle of its own, whatever that car's name."""
    cells = list("o" * 12 + "AAoooo" + "o" * 18)
    row, column = divmod(number, 5)
    cells[18 + 6 * row + column : 20 + 6 * row + column] = car * 2
    return "".join(cells) + "\n"


def solution(number, length):
    """In canonical moves: the other car, A, goes to and fro, and then the red one, X, leaves."""
    there, back = ("A+1", "A-1") if number % 5 < 4 else ("A-1", "A+1")
    return " ".join([*(back if move % 2 else there for move in range(length - 1)), "X+4"])


def result(rng, number):
    """Lengths and bounds are close, so they often tie, meet or contradict each other."""
    outcome = rng.choice(OUTCOMES if number % 4 else NO_SOLUTION)
    length = None if outcome in NO_SOLUTION else rng.randint(3, 5)
    bound = rng.choice([None, 2, 3, 3, 4]) if outcome in ("solved", "running", "timeout") else None
    return {
        "status": "solved" if outcome == "optimal" else outcome,
        "length": length,
        "moves": length and solution(number, length),
        "optimal": outcome == "optimal",
        "lower_bound": None if length and (bound or 0) >= length else bound,
        "solve_seconds": None if outcome in ("running", "cancelled", "queued") else rng.random(),
        "reused_from": None,
    }


def random_history(database, rng):
    """Three batches and an unpublished one. Boards recur, within a file too, under other names for their cars."""
    files = {}
    for batch in (1, 2, 3, 4):
        files[batch] = [(rng.randrange(BOARDS), rng.choice("BKM")) for _ in range(12)]
        text = "".join(board(*each) for each in files[batch])
        store(database, text, *rng.sample(["bfs", "astar", "dfs"], 2), restarts=2, path=f"set{batch}.txt")
    query = select(RunRow.id, RunRow.batch_id.label("batch"), RunRow.solver_id, RunRow.seed, SourceRow.number)
    query = query.add_columns(PuzzleRow.digest).join(SourceRow, SourceRow.id == RunRow.source_id)
    runs, done = [], {}
    with database.write() as connection:
        for row in connection.execute(
            query.join(PuzzleRow, PuzzleRow.id == RunRow.puzzle_id).order_by(RunRow.id)
        ).all():
            values, work = result(rng, files[row.batch][row.number - 1][0]), (row.digest, row.solver_id, row.seed)
            if work in done and rng.random() < 0.5:
                values = done[work]
            elif values["status"] in ("solved", "unsolvable"):
                done[work] = values | {"reused_from": row.id}
            connection.execute(update(RunRow).where(RunRow.id == row.id).values(**values))
            runs.append(SimpleNamespace(**row._asdict(), **values))
        connection.execute(update(SolverRow).where(SolverRow.name == "dfs").values(plugin=True))
        connection.execute(update(BatchRow).where(BatchRow.id == 4).values(submitted_at=None))
    return files, [run for run in runs if run.batch != 4]


def known_from(runs):
    """By puzzle, in plain Python: the shortest length, its first run, and whether it is proved."""
    known = {}
    for (digest,), own in grouped(runs, "digest").items():
        length, run = min(((run.length, run.id) for run in own if run.length), default=(None, None))
        bound = max(run.length if run.optimal else run.lower_bound or 0 for run in own)
        proved = bound == length if length else any(run.status == "unsolvable" for run in own)
        known[digest] = SimpleNamespace(length=length, run=run, proved=proved)
    return known


def listed(database_url, *arguments):
    return [json.loads(line) for line in command(database_url, *arguments, "--format", "jsonl").stdout.splitlines()]


def best_column(page):
    """Of the table of results, as in `4*` for four moves that are proved optimal."""
    cells = re.findall(r'</small></th>\s*<td class="number" data-sort="\d*">(.*?)</td>', page, re.DOTALL)
    return [re.sub(r"<.*?>|\s", "", cell) for cell in cells]


@pytest.mark.parametrize("seed", range(2))
def test_best_stats_export_the_report_and_the_page_agree(database, database_url, tmp_path, seed):
    files, runs = random_history(database, random.Random(seed))
    browser, overall = visitor(database), known_from(runs)
    assert {(bool(each.length), each.proved) for each in overall.values()} >= {(True, True), (True, False)}

    for batch in (None, 1, 2, 3):
        own, narrowed = [run for run in runs if batch in (None, run.batch)], ["--batch", batch] if batch else []
        known, bests = known_from(own), listed(database_url, "best", *narrowed)
        assert {
            each["puzzle_hash"]: (each["length"], each["length"] and each["run"], each["proved"]) for each in bests
        } == {digest: (each.length, each.run, each.proved) for digest, each in known.items()}

        solved = {run.reused_from or run.id: run for run in own if run.status == "solved"}.values()
        (stats,) = listed(database_url, "stats", "--by", "family", *narrowed)
        gaps = [run.length / overall[run.digest].length - 1 for run in solved]
        assert (stats["at_best"], stats["mean_gap"]) == (gaps.count(0), pytest.approx(sum(gaps) / len(gaps)))
        assert stats["unproved_gaps"] == sum(not overall[run.digest].proved for run in solved)

        folder = tmp_path / f"solutions-{batch}"
        command(database_url, "export", batch or "all", folder)
        exported = {}
        for path in folder.iterdir():
            file, number = map(int, re.findall(r"\d+", path.name))
            moves = [word for line in path.read_text().splitlines() if line[:1] != "#" for word in line.split()]
            assert {move[0] for move in moves} == {"A", files[file][number - 1][1]}
            exported[f"set{file}.txt", number] = len(moves)
        if not batch:
            assert exported == {(each["source"], each["index"]): each["length"] for each in bests if each["length"]}
            continue

        lines = [known[alike[0].digest] for _, alike in sorted(grouped(own, "number").items())]
        assert exported == {(f"set{batch}.txt", at): each.length for at, each in enumerate(lines, 1) if each.length}
        assert best_so_far(database, batch, len(lines)) == [each.length for each in lines]
        shown = [f"{each.length}{'*' * each.proved}" if each.length else "" for each in lines]
        report = report_html(
            Client(database, Settings()), summary_of(database, Selection(batches=(batch,))), Gallery(pair=None)
        )
        assert best_column(report) == best_column(browser.get(f"/batches/{batch}").text) == shown
        in_order = sorted(shown, key=lambda cell: cell[:1] or "9")
        assert best_column(browser.get(f"/batches/{batch}?sort=best").text) == in_order

    for digest, each in overall.items():
        page = browser.get(f"/puzzles/{digest}").text
        assert re.findall(r"Best known: (\d+)", page) == ([str(each.length)] if each.length else [])
        assert bool(re.search("No shorter solution exists|This puzzle has no solution", page)) == each.proved
