"""`cluster start`, and the workers that join by its file."""

import os
import pwd
import re
import signal
import socket
import stat
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest
import redis

import puzzlemill
from puzzlemill.client.options import make_request
from puzzlemill.core.system import resources
from puzzlemill.core.system.environment import without_secrets
from puzzlemill.models.db.cluster_file import ClusterFile
from puzzlemill.scheduler.settings import Settings
from puzzlemill.worker.cluster import folder_lock, servers
from puzzlemill.worker.process.plugin_probe import entrants_of
from tests.support.audit import audited, processes_in
from tests.support.in_process import command
from tests.support.mill import COMMAND, EXAMPLES, ROOT, Mill, logged
from tests.support.network import two_hosts
from tests.support.samples import ONE_MOVE, PLUGINS, WITH_PLUGINS
from tests.support.services import program, until
from tests.support.slurm import slurm


def start(mill, *options):
    process = mill.start("cluster", "start", "mill", *options)
    until(lambda: process.poll() is not None or "is up" in process.log.read_text(), 120)
    assert process.poll() is None, process.log.read_text()
    return process


def child_named(process, name):
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if child.name() == name:
                return child
    return None


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def behind(folder, *prefix):
    """A script that runs the command after this prefix."""
    script = folder / f"command-{len(list(folder.glob('command-*')))}"
    script.write_text(f'#!/bin/sh\nexec {" ".join(prefix)} {COMMAND} "$@"\n')
    script.chmod(0o755)
    return script


@pytest.fixture
def ordinary_user():
    """Root becomes `nobody`, who keeps only the right to read, since Python may be installed in root's home."""
    with TemporaryDirectory() as name:
        folder, prefix = Path(name), []
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            prefix = [program("setpriv"), f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
            prefix += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        file = folder / "mill" / "cluster.toml"
        with Mill(folder, command=behind(folder, *prefix)) as mill:
            mill.environment |= {"HOME": name, "PUZZLEMILL_CLUSTER": str(file)}
            mill.database_url = ClusterFile(file)
            yield mill


@pytest.mark.timeout(400)
def test_two_commands_give_results_and_a_batch_outlives_a_restart_on_other_ports(ordinary_user):
    mill = ordinary_user
    early = mill.worker("--queue", "gated", *PLUGINS, wait=False)
    cluster = start(mill, "--workers", "2")
    assert [record["length"] for record in mill.records("submit", "--board", ONE_MOVE, "--solver", "bfs")] == [1]
    until(lambda: mill.query("SELECT count(*) FROM workers") == [(3,)])
    file = mill.database_url
    assert (stat.S_IMODE(file.path.stat().st_mode), file.path.stat().st_uid != 0) == (0o600, True)
    assert "is in use by a cluster on" in mill.run("cluster", "start", "mill", code=2).stderr

    audited(mill, lease=60)
    with puzzlemill.connect(cluster=file.path) as client:
        batch = client.submit(boards=ONE_MOVE, plugins=PLUGINS[1], solvers="gated:only=2", restarts=6, queue="gated")
        until(lambda: list(mill.folder.glob("waiting-*")))
        assert 0 < mill.count("status = 'solved' AND seed IS NOT NULL") < 6
        cluster.terminate()
        assert cluster.wait(60) == 0
        assert "database system is shut down" in (mill.folder / "mill/servers/postgresql.log").read_text()
        before = file.read()
        with ExitStack() as taken:
            for port in (before.database_port, before.broker_port):
                taken.enter_context(socket.create_server(("127.0.0.1", port)))
            cluster = start(mill)
        assert (file.read().database_port, file.read().broker_port) != (before.database_port, before.broker_port)
        mill.write("gate", "")
        batch.wait()
        client.submit(boards=ONE_MOVE, plugins=PLUGINS[1], solvers="sleeper", queue="gated").wait()
    assert mill.count("status = 'solved'") == 8
    assert mill.query("SELECT count(*), count(DISTINCT run) FROM audit WHERE status = 'solved'") == [(7, 7)]
    for process in (early, cluster):
        process.terminate()
        assert process.wait(60) == 0
    until(lambda: not processes_in(mill), 20)


def test_a_server_that_dies_is_started_again_and_none_outlives_a_killed_cluster(local):
    cluster, file = start(local), local.folder / "mill" / "cluster.toml"
    for name in ("postgres", "redis-server"):
        server = child_named(cluster, name)
        assert server.uids().real != 0
        assert ClusterFile(file).read().broker_password not in " ".join(server.cmdline())
        server.kill()
        until(lambda name=name, dead=server: child_named(cluster, name) not in (None, dead))
    worker = local.worker("--cluster", file, "--exit-when-idle", "3s")
    assert worker.wait(60) == 0
    assert logged(worker, "idle")
    left = psutil.Process(cluster.pid).children()
    cluster.send_signal(signal.SIGKILL)
    until(lambda: all(map(has_ended, left)))


def test_without_pgbouncer_there_are_connections_for_a_thousand_slots_and_the_file_gives_no_more_rights(
    tmp_path, monkeypatch
):
    found = servers.find_programs
    monkeypatch.setattr(servers, "find_programs", lambda *names: [] if "pgbouncer" in names else found(*names))
    with puzzlemill.start_cluster(tmp_path) as cluster, puzzlemill.connect(cluster=cluster.file) as client:
        with client.database.read() as connection:
            assert int(connection.exec_driver_sql("SHOW max_connections").scalar()) > 2000
            assert connection.exec_driver_sql("SHOW is_superuser").scalar() == "off"
        access = ClusterFile(cluster.file).read()
        broker = redis.Redis("127.0.0.1", access.broker_port, password=access.broker_password)
        with broker, pytest.raises(redis.ResponseError, match="unknown command"):
            broker.config_get("dir")


_WITHOUT_TLS = """
import sys, psycopg, redis, tomllib
access = tomllib.load(open("mill/cluster.toml", "rb"))
host, login = sys.argv[1], dict(user="puzzlemill", dbname="puzzlemill", password=access["database_password"])
for attempt in (
    lambda: psycopg.connect(host=host, port=access["database_port"], sslmode="disable", **login),
    redis.Redis(host, access["broker_port"], password=access["broker_password"], retry=None).ping,
):
    try:
        print("connected", attempt())
    except (psycopg.OperationalError, redis.ConnectionError):
        print("refused")
"""
_EACH_SERVER = """
import sys, pathlib
from puzzlemill import ServiceError
from puzzlemill.models.db.cluster_file import ClusterFile
from puzzlemill.models.db.schema import open_database
from puzzlemill.scheduler.broker import Broker
for file in (ClusterFile(pathlib.Path(name)) for name in sys.argv[1:]):
    for attempt in (lambda: open_database(file), Broker(file).check):
        try:
            print("connected", attempt())
        except ServiceError as error:
            print(error)
"""


@pytest.mark.timeout(400)
def test_a_worker_on_another_host_joins_by_the_file_alone_and_nothing_else_connects(tmp_path):
    home, away = tmp_path / "home", tmp_path / "away"
    home.mkdir()
    away.mkdir()
    with (
        two_hosts() as (near, far),
        Mill(home, command=behind(home, *near.prefix)) as here,
        Mill(away, command=behind(away, *far.prefix)) as there,
    ):
        start(here, "--listen", near.address)
        access = ClusterFile(home / "mill" / "cluster.toml").read()
        worker = there.worker("--cluster", there.write("mill/cluster.toml", access.as_toml()), *PLUGINS)
        (record,) = here.records("--cluster", "mill", "submit", *WITH_PLUGINS, "--solver", "sleeper")
        assert (record["status"], record["worker"]) == ("solved", worker.name)
        assert not re.search(f"{access.database_password}|{access.broker_password}", worker.log.read_text())

        changes = [
            {"database_password": "", "broker_password": ""},
            {"database_password": "wrong", "broker_password": "wrong"},
            {"certificate": servers.Certificate.kept_in(away).public},
        ]
        files = [there.write(f"{n}.toml", replace(access, **change).as_toml()) for n, change in enumerate(changes)]
        script = [*far.prefix, sys.executable, "-c"]
        said = subprocess.check_output([*script, _EACH_SERVER, *files], cwd=away, text=True).splitlines()
        causes = ["no password", "Authentication required", "authentication failed", "invalid username-password"]
        for line, cause in zip(said, [*causes, *["certificate verify failed"] * 2], strict=True):
            assert cause in line
        assert subprocess.check_output([*script, _WITHOUT_TLS, near.address], cwd=away).split() == [b"refused"] * 2
        assert "certificate verify failed" in there.run("worker", "--cluster", files[2], code=2).stderr


@pytest.mark.timeout(400)
def test_the_slurm_how_to_loses_no_run_when_an_array_job_is_cancelled(local):
    command(local.database_url, "examples", local.folder / "examples")
    page = (ROOT / "docs/how-to/slurm.md").read_text()
    servers_job, array, wait_until_up, submit, wait, copy, stop = re.findall(r"^\$ (.*)", page, re.MULTILINE)
    environment = local.environment | {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}"}
    plugin = f"--plugin {PLUGINS[1]}"

    def logs():
        return "".join(path.read_text() for path in local.folder.glob("slurm-*_*.out"))

    with slurm(environment, local.folder) as shell:
        shell(servers_job)
        until((local.folder / "mill" / "cluster.toml").exists, 120)
        shell(wait_until_up)
        shell(f"puzzlemill --cluster mill submit --board '{ONE_MOVE}' {plugin} --solver gated --restarts 6 --detach")
        job = shell(f"{array} {plugin} --exit-when-idle 2s").split()[-1]
        until(lambda: len(list(local.folder.glob("waiting-*"))) == 2, 120)
        shell(submit)
        shell(f"scancel {job}_1")
        until(lambda: "handed back" in logs() or "lost" in logs())
        local.write("gate", "")
        shell(wait)
        until(lambda: not shell("squeue --noheader --name puzzlemill-workers"), pause=0.5)
        assert "JobState=COMPLETED" in shell(f"scontrol show job {job}_2")
        shell(copy)
        shell(stop)
        until(lambda: not shell("squeue --noheader"), pause=0.5)
    assert "The cluster has stopped" in (local.folder / "slurm-1.out").read_text()
    assert logs().count("slots=1 ") == 2
    with puzzlemill.connect(local.folder / "results.db", "") as client:
        runs = list(client.history())
    assert len(runs) > 6
    assert {(run.status, run.attempts) for run in runs} == {("solved", 1)}
    finished = re.findall(r" finished .* run=(\d+)", logs())
    assert len(finished) == len(set(finished)) == len(runs)


def test_a_folder_is_refused_while_another_host_signs_it_and_taken_when_that_has_died(tmp_path, monkeypatch):
    """The other host is a thread here, whose `flock` we don't see."""
    monkeypatch.setattr(folder_lock, "SILENCE_SECONDS", 3)
    with monkeypatch.context() as other_host, ExitStack() as running:
        other_host.setattr(socket, "gethostname", lambda: "node7")
        running.enter_context(folder_lock.locked(tmp_path))
        other_host.undo()
        (tmp_path / "lock").unlink()
        with pytest.raises(puzzlemill.UsageError, match="in use by a cluster on node7"), folder_lock.locked(tmp_path):
            pass
    monkeypatch.setattr(folder_lock, "SILENCE_SECONDS", 0.2)
    (tmp_path / "holder").write_text(f"node7 {time.time()}")
    with folder_lock.locked(tmp_path):
        until(lambda: (tmp_path / "holder").read_text().startswith(f"{socket.gethostname()} "))


def test_a_missing_server_is_named_with_the_ways_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "find_programs", lambda *_: [])
    ways = "apt install redis-server.*conda-forge redis-server"
    with pytest.raises(puzzlemill.ServiceError, match=ways), puzzlemill.start_cluster(tmp_path / "mill"):
        pass
    assert not (tmp_path / "mill").exists()


def test_a_worker_whose_cluster_never_comes_exits_when_idle(local):
    assert "Waiting for the cluster" in local.run("worker", "--cluster", "no.toml", "--exit-when-idle", "0.1").stderr


def test_what_is_named_comes_before_the_variables(tmp_path, monkeypatch):
    file = ClusterFile(tmp_path / "cluster.toml")
    monkeypatch.setenv("PUZZLEMILL_CLUSTER", str(file))
    monkeypatch.setenv("PUZZLEMILL_DATABASE_URL", "sqlite:///variable.db")
    assert Settings.find() == Settings(database_url=file, broker_url=file)
    assert Settings.find("sqlite:///named.db") == Settings(database_url="sqlite:///named.db")
    assert Settings.find(broker="") == Settings(database_url=file)
    with pytest.raises(puzzlemill.UsageError, match="one or the other"):
        Settings.find("sqlite:///named.db", cluster=file.path)
    with pytest.raises(puzzlemill.ServiceError, match="`puzzlemill cluster start` writes this file"):
        puzzlemill.connect()
    file.path.write_text("solvers = 'bfs'")
    with pytest.raises(puzzlemill.UsageError, match="is not a cluster file"):
        puzzlemill.connect()


def test_users_code_is_not_told_of_the_file_and_the_sandbox_hides_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PUZZLEMILL_CLUSTER", str(file := tmp_path / "cluster.toml"))
    assert "PUZZLEMILL_CLUSTER" not in without_secrets()
    (entrant, *_) = entrants_of(make_request(plugins_from=EXAMPLES / "class").addons, Settings.find())
    assert {str(file), str(tmp_path / "servers")} <= set(entrant.submission.hidden)


@pytest.mark.parametrize(
    ("given", "cores", "megabytes"),
    [
        ({"CPUS_PER_TASK": "3", "CPUS_ON_NODE": "4", "MEM_PER_CPU": "100"}, 3, 300),
        ({"CPUS_ON_NODE": "5", "MEM_PER_NODE": "200"}, 5, 200),
        ({"CPUS_ON_NODE": "8", "STEP_TASKS_PER_NODE": "4(x2),3", "MEM_PER_NODE": "800"}, 2, 200),
        ({"CPUS_ON_NODE": "1", "MEM_PER_NODE": "0"}, 1, 500),
    ],
)
def test_slots_and_memory_are_what_slurm_gave(monkeypatch, given, cores, megabytes):
    monkeypatch.setattr(resources, "host_memory", lambda: 500 << 20)
    for name, value in given.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert (resources.usable_cores(), resources.fair_share(1)) == (cores, int((megabytes << 20) * 0.8))
