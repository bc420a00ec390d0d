"""Databases and programs of earlier releases keep working."""

import json
import shutil
import subprocess
import sys

import pytest
from sqlalchemy import NullPool, create_engine, inspect

import puzzlemill
from tests.support.mill import ROOT, Mill
from tests.support.services import postgresql_program

RELEASES = sorted(ROOT.glob("tests/releases/[0-9]*"))
UPGRADE_STEPS = {"--scatter": "--compare"}
"""What the changelog tells users to replace in their programs."""


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def restored(release, database_url, tmp_path):
    """The command on a copy of the release's database, which it has not opened yet."""
    if database_url.startswith("sqlite"):
        shutil.copyfile(release / "sqlite.db", database_url.removeprefix("sqlite:///"))
    else:
        psql = [postgresql_program("psql"), "--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1"]
        subprocess.run([*psql, "--file", release / "postgresql.sql", database_url], check=True)
    shutil.copytree(release / "examples", tmp_path / "examples")
    with Mill(tmp_path, database=database_url) as mill:
        yield mill


def upgrade(mill):
    """A SQLite file must upgrade itself."""
    if not mill.database_url.startswith("sqlite"):
        mill.run("db", "upgrade")


def printed_by(release, mill, command):
    path = release / f"{mill.database_url.partition(':')[0]}-{command}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()]


def rows_of(mill):
    """The `results` view, and those tables of the release that no listing shows."""
    engine = create_engine(mill.database_url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.connect() as connection:
        tables = {"results", *{"improvements", "splits", "parts"}.intersection(inspect(connection).get_table_names())}
        return {
            name: connection.exec_driver_sql(f"SELECT * FROM {name} ORDER BY 1").mappings().all() for name in tables
        }


def assert_kept(old_records, new_records):
    """The same records with the same values. The new ones may have more fields.

    A count of 0 becomes null, because here it is always that of a plug-in which made none.
    """
    assert old_records
    for old, new in zip(old_records, new_records, strict=True):
        for name, was in old.items():
            value = None if name in ("expanded", "generated") and was == 0 else was
            assert type(new[name]) is type(value), (name, new)
            assert new[name] == (pytest.approx(value) if isinstance(value, float) else value), (name, new)


def is_right(mill, record):
    if record["family"] == "pancakes":  # Its batches are named after the rules that they ran under.
        rules = f"examples/{mill.records('status', record['batch'])[0]['name']}/pancakes.py"
        arguments = (record["source"], "-", "--index", record["index"], "--plugin", rules)
        return mill.records("verify", *arguments, input=" ".join(record["moves"]))[0]["status"] == "correct"
    return puzzlemill.verify(puzzlemill.load(mill.folder / record["source"])[record["index"] - 1], record["moves"])


def test_an_old_database_opens_whole(release, restored):
    old_rows = rows_of(restored)
    upgrade(restored)
    for command in ("history", "status"):
        assert_kept(printed_by(release, restored, command), restored.records(command))
    # Release 0002 mixed two versions of the pancakes' rules: in `best`, in astar's row and in the default measure.
    old_best, new_best = printed_by(release, restored, "best"), restored.records("best")
    assert_kept(*([row for row in rows if row["family"] != "pancakes"] for rows in (old_best, new_best)))
    assert all((row["length"], row["proved"]) == (6, True) for row in new_best if row["family"] == "pancakes")
    old_stats = printed_by(release, restored, "stats")
    new_stats = restored.records("stats", "--measure", old_stats[0].get("measure", "time"))
    assert_kept(*([row for row in rows if row["solver"] != "astar"] for rows in (old_stats, new_stats)))
    assert all(row["solver_version"] and row["runs"] == 2 for row in new_stats if row["solver"] == "astar")
    new_rows = rows_of(restored)
    for table, rows in old_rows.items():
        assert_kept(rows, new_rows[table])

    solved = restored.records("history", "--status", "solved")
    whole = [run if run["moves"] is not None else restored.records("show", run["run"])[0] for run in solved]
    assert [run for run in whole if not is_right(restored, run)] == []

    reasons = {"timeout": "time", "out_of_memory": "memory"}
    for run in restored.records("history"):
        assert run["time_limit"] > 0
        assert run["workers"] == ([run["worker"]] if run["worker"] else [])
        assert run["stopped_by"] == reasons.get(run["status"], None if run["optimal"] else run["stopped_by"])
    assert not restored.query(
        "SELECT id FROM batches WHERE request IS NULL OR (stop_at IS NOT NULL AND stopped_by IS NULL)"
    )
    if release.name == "0001":
        assert not restored.count("complete AND solver_id IN (SELECT id FROM solvers WHERE plugin)")


def test_an_old_database_is_copied_whole_and_stays_as_it_was(release, restored, tmp_path):
    old_rows = rows_of(restored)
    with Mill(tmp_path, database=f"sqlite:///{tmp_path / 'new.db'}") as new:
        for plugin in [("--plugin", rules) for rules in sorted(tmp_path.glob("examples/rules*/*.py"))] or [()]:
            merged = new.records("db", "copy", restored.database_url, *plugin, code=None)
        assert rows_of(restored) == old_rows
        assert [each["name"] for each in merged if each["outcome"] not in ("copied", "known")] == ["waiting"]
        here = {each["source_batch"]: each["batch"] for each in merged if each["batch"]}
        old_runs = printed_by(release, restored, "history")
        new_runs = new.records("history")
        for old, batch in here.items():
            expected = [run | {"batch": batch, "run": 0} for run in old_runs if run["batch"] == old]
            assert_kept(expected, [run | {"run": 0} for run in new_runs if run["batch"] == batch])
        assert len(rows_of(new)["improvements"]) == len(old_rows.get("improvements", ()))


def test_work_goes_on_in_an_old_database(release, restored):
    upgrade(restored)
    old_runs = printed_by(release, restored, "history")
    queued = sorted((run["batch"], run["run"]) for run in old_runs if run["status"] == "queued")
    finished = restored.records("wait", queued[0][0], "--jobs", 1)
    assert [(run["batch"], run["run"], run["status"]) for run in finished] == [(*ids, "solved") for ids in queued]

    done = [run for run in (*old_runs, *finished) if (run["spec"], run["status"]) == ("bfs", "solved")]
    answers = {(run["source"], run["index"]): (True, run["moves"], run["worker"]) for run in done}
    assert {worker for *_, worker in answers.values()} - {run["worker"] for run in finished}
    again = restored.records("submit", *{source for source, _ in answers}, "--solver", "bfs")
    assert {(run["source"], run["index"]): (run["reused"], run["moves"], run["worker"]) for run in again} == answers


@pytest.mark.timeout(600)  # Some seventy commands, and the kernels of three families to compile.
def test_a_program_written_against_a_release_still_works(release, tmp_path):
    program = shutil.copytree(release, tmp_path / "release") / "script.py"
    for old, new in UPGRADE_STEPS.items():
        assert f"`{old}`" in (ROOT / "CHANGELOG.md").read_text()
        program.write_text(program.read_text().replace(old, new))
    (folder := tmp_path / "work").mkdir()
    subprocess.run([sys.executable, program], cwd=folder, check=True)
