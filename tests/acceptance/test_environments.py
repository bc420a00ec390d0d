"""The command in surroundings that it did not choose: pipes, containers, and other programs' settings."""

import os
import subprocess

import psycopg
import pytest

from puzzlemill.core.system import resources
from tests.support.mill import Mill
from tests.support.samples import ONE_MOVE


@pytest.mark.parametrize(("files", "code"), [(["good.txt"], 0), (["good.txt", "bad.txt"], 1)])
def test_a_reader_that_leaves_early_does_not_change_the_exit_code(local, files, code):
    local.write("good.txt", f"{ONE_MOVE}\n" * 300)
    local.write("bad.txt", "no puzzle")
    reader, writer = os.pipe()
    os.close(reader)
    command = [local.command, "submit", *files, "--dry-run", "--format", "jsonl"]
    done = subprocess.run(command, cwd=local.folder, env=local.environment, stdout=writer, stderr=writer, check=False)
    os.close(writer)
    assert done.returncode == code


def test_a_cluster_works_on_sql_ascii_and_beside_another_celery_application(tmp_path, postgresql, redis):
    with psycopg.connect(postgresql.url("postgres"), autocommit=True) as connection:
        connection.execute("CREATE DATABASE plain ENCODING 'SQL_ASCII' TEMPLATE template0")
    with Mill(tmp_path, database=postgresql.url("plain"), broker=redis.url) as mill:
        for name in ("BROKER_URL", "BROKER_READ_URL", "BROKER_WRITE_URL", "RESULT_BACKEND", "LOADER", "CONFIG_MODULE"):
            mill.environment[f"CELERY_{name}"] = "not-ours://"
        mill.worker()
        (record,) = mill.records("submit", mill.write("größe 棋.txt", ONE_MOVE), "--name", "é", timeout=120)
        assert (record["status"], record["source"]) == ("solved", "größe 棋.txt")


@pytest.mark.parametrize(
    ("own", "group", "limit", "used"),
    [
        ("0::/jobs/7", "jobs", "memory.max", "anon"),
        ("0::/", "", "memory.max", "anon"),
        ("5:cpu:/other\n4:memory:/slurm/job\n0::/", "memory/slurm/job", "memory.limit_in_bytes", "total_rss"),
        ("4:memory:/docker/abc", "memory", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_the_default_memory_limit_stays_within_a_control_group(tmp_path, monkeypatch, own, group, limit, used):
    (tmp_path / group).mkdir(parents=True, exist_ok=True)
    (tmp_path / group / limit).write_text(f"{600 << 20}\n")
    (tmp_path / group / "memory.stat").write_text(f"{used} {100 << 20}\n")
    (tmp_path / "own").write_text(own)
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_OWN_GROUPS", tmp_path / "own")
    assert resources.fair_share(2) == 200 << 20
