"""An experiment file makes a batch, and a batch gives back the file that repeats it."""

import io
import re
import shutil
import sys
import tomllib
from contextlib import chdir
from dataclasses import fields

import pytest
from sqlalchemy import update

import puzzlemill
from puzzlemill.client.options import REQUEST_OPTIONS
from puzzlemill.models.tables import SolverRow
from puzzlemill.scheduler.submitting.request import LIMIT_OPTIONS, Request
from tests.support.in_process import command
from tests.support.mill import EXAMPLES, ROOT
from tests.support.samples import ONE_MOVE, easy_boards
from tests.support.scheduling import store

WORK = ("name", "family", "size", "goal", "spec", "seed", "time_limit", "memory_limit", "clock")
MARKET = EXAMPLES / "rushhour" / "market-day-6x6.csv"


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "week [1]" / "boards").mkdir(parents=True)
    (tmp_path / "week [1]" / "boards" / "a.txt").write_text(easy_boards(2))
    with puzzlemill.connect(tmp_path / "runs.db") as client:
        yield client


def work_of(client, batch):
    """Each run's puzzle, with its labels, and what is to be done to it."""
    puzzles = ((run, client.run(run.run)[1]) for run in batch.runs())
    return sorted(repr([puzzle.encode(), puzzle.labels, *map(run.get, WORK)]) for run, puzzle in puzzles)


def repeated(client, batch, folder, **options):
    """The batch that the batch's experiment file gives, from another folder."""
    (folder := folder / "later").mkdir(exist_ok=True)
    with chdir(folder):
        (folder / "again.toml").write_text(client.experiment(batch, **options).text)
        return client.submit(experiment="again.toml")


def test_paths_are_relative_to_the_file_and_the_command_line_overrides_it(client, tmp_path):
    file = tmp_path / "week [1]" / "tune.toml"
    file.write_text('paths = ["boards/*.txt"]\nsolvers = ["beam:width=1,2"]\nrestarts = 2\nseed = 7\nrerun = true')
    url = f"sqlite:///{tmp_path}/runs.db"
    command(url, "submit", "--experiment", "week [1]/tune.toml", "--seed", "3", "--detach")
    runs = {(run.source, run.index, run.spec, run.seed) for run in client.batch("last").runs()}
    assert runs == {("week [1]/boards/a.txt", i, f"beam:width={w}", s) for i in (1, 2) for w in (1, 2) for s in (3, 4)}
    assert tomllib.loads(client.experiment("last").text)["rerun"] is True
    assert [run.source for run in client.submit(MARKET, experiment=file, solvers="bfs").runs()] == [str(MARKET)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("restart = 3", "x.toml: there is no option 'restart'; did you mean restarts"),
        ("time_limit = 10s", r"x.toml: .*line 1.*an experiment is TOML"),
        ('restarts = "many"', "x.toml: restarts: 'many' is not a whole number"),
        ('plugins = ["gone.py"]', "x.toml: plugins: there is no file gone.py"),
        ('versions = ["1"]', "x.toml: versions: write a table for each family"),
        ('database = "sqlite:///a.db"', "give it on the command line"),
        ("[[puzzles]]\nsource='-'\nindex=1\nfamily='tiles'\ncontent='9x9'\ncheck='0'", "this one is edited"),
    ],
)
def test_a_wrong_file_is_refused_with_its_name_and_key(client, tmp_path, text, message):
    (tmp_path / "x.toml").write_text(text)
    with pytest.raises(puzzlemill.UsageError, match=message):
        client.submit(experiment="x.toml")


def test_every_option_comes_back_from_the_batch(client, tmp_path):
    options = {"solvers": ["bfs", "cut:divider=2..3"], "restarts": 2, "seed": -5, "repeat": 2, "target": 9}
    options |= {"time_limit": "1500ms", "memory_limit": "300MB", "clock": "cpu", "budget": "3600s", "rerun": True}
    options |= {"name": 'a "name"\n', "queue": "night", "priority": 3, "boards": [ONE_MOVE], "goal": "blank-first"}
    batch = client.submit("week [1]/boards", **options)
    found = client.experiment('a "name"\n')
    written = tomllib.loads(found.text)
    assert written.pop("versions") == {"tiles": {run.spec: run.solver_version for run in batch.runs()}}
    assert (written, found.changes) == ({"paths": [f"{tmp_path}/week [1]/boards"], **options}, [])
    assert work_of(client, repeated(client, batch, tmp_path)) == work_of(client, batch)


def test_each_field_of_a_request_is_an_option():
    own = {each.name for each in fields(Request)} - {"reading", "limits", "is_retry"}
    assert own | set(LIMIT_OPTIONS) == set(REQUEST_OPTIONS)


def test_puzzles_that_were_in_no_file_are_in_the_experiment(client, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(MARKET.read_bytes())))
    objects = [*puzzlemill.parse(ONE_MOVE, goal="snail"), *puzzlemill.load(EXAMPLES / "bloxorz")]
    batch = client.submit(["-", "week [1]", *objects], solvers="bfs")
    again = repeated(client, batch, tmp_path)
    assert work_of(client, batch) == work_of(client, again) == work_of(client, repeated(client, again, tmp_path))
    assert client.experiment(again).changes == []


def test_uploaded_puzzles_are_in_the_experiment(client, tmp_path):
    batch = client.batch(store(client.database, easy_boards(2), path="upload.txt"))
    assert work_of(client, repeated(client, batch, tmp_path)) == work_of(client, batch)


def test_changed_files_are_named_and_their_old_puzzles_can_be_had(client, tmp_path):
    boards = tmp_path / "week [1]" / "boards"
    for name in ("same", "gone"):
        (boards / f"{name}.txt").write_text(easy_boards(1))
    batch = client.submit("week [1]/boards", solvers="bfs")
    (boards / "a.txt").write_text(easy_boards(3))
    (boards / "gone.txt").unlink()
    shutil.copy(MARKET, boards / "new.csv")
    found = client.experiment(batch)
    assert found.changes[:-1] == [
        f"The file {boards}/a.txt has changed.",
        f"The file {boards}/gone.txt is gone, or can't be read.",
        f"The file {boards}/new.csv is new.",
    ]
    assert "/boards/a.txt" in found.text
    assert work_of(client, repeated(client, batch, tmp_path, with_puzzles=True)) == work_of(client, batch)


def test_changed_solvers_are_named_and_no_stored_plugin_is_run(client, tmp_path):
    plugin = shutil.copy(EXAMPLES / "my_solver.py", tmp_path / "mine.py")
    batch = client.submit(MARKET, solvers=["bfs", "mine"], plugins="mine=mine.py")
    assert client.experiment(batch).changes == []
    plugin.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with client.database.write() as connection:
        connection.execute(update(SolverRow).where(~SolverRow.plugin).values(version="0"))
    code, version = sorted(client.experiment(batch).changes)
    assert code == "The code of mine has changed, or is gone."
    assert version.startswith("The solver bfs for rushhour has changed from version 0 to ")
    assert not (tmp_path / "ran").exists()


def test_a_file_says_when_it_runs_other_code_than_its_batch_did(client, tmp_path):
    plugin = shutil.copy(EXAMPLES / "my_solver.py", tmp_path / "mine.py")
    batch = client.submit(MARKET, solvers=["bfs", "mine"], plugins="mine=mine.py")
    (file := tmp_path / "again.toml").write_text(client.experiment(batch).text)
    elsewhere = f"sqlite:///{tmp_path}/other.db"
    assert "changed" not in command(elsewhere, "submit", "--experiment", file, "--detach").stderr

    plugin.write_text(plugin.read_text() + "# edited")
    file.write_text(re.sub(r'bfs = ".*"', 'bfs = "0"', file.read_text()))
    said = " ".join(command(elsewhere, "submit", "--experiment", file, "--detach").stderr.split())
    then = {run.spec: run.solver_version for run in batch.runs()}
    assert f"The solver bfs for rushhour has changed from version 0 to {then['bfs']}." in said
    assert f"The solver mine for rushhour has changed from version {then['mine']} to " in said


def test_a_retry_is_repeated_under_its_own_limits(client, tmp_path):
    batch = client.submit("week [1]", solvers=["bfs", "dfs"], restarts=2, seed=4)
    batch.cancel()
    retry = batch.retry(time_limit="2s")
    assert "was a retry" in client.experiment(retry).changes[0]
    assert work_of(client, repeated(client, retry, tmp_path)) == work_of(client, retry)


def test_a_batch_of_the_first_release_is_repeated_from_its_runs(tmp_path):
    with puzzlemill.connect(shutil.copy(ROOT / "tests/releases/0001/sqlite.db", tmp_path / "old.db")) as client:
        batch = client.batch("first")
        assert "did not keep" in client.experiment(batch).changes[0]
        assert work_of(client, repeated(client, batch, tmp_path)) == work_of(client, batch)
