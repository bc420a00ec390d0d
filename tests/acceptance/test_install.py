"""The built wheel and a git URL give a command and a Python client that work from anybody's folder."""

import json
import shutil
import site
import subprocess
import sys
import venv
import zipfile

import pytest

from tests.support.files import contents_of, example_files
from tests.support.mill import ROOT, Mill
from tests.support.samples import ONE_MOVE
from tests.support.services import program

pytestmark = pytest.mark.timeout(400)
INSIDE_THE_PACKAGE = ("cli", "client", "dashboard", "examples", "models", "scheduler", "worker")
HOMEWORK = """
import json
import puzzlemill

with puzzlemill.connect() as mill:
    batch = mill.submit("examples/rushhour", solvers=["bfs"], rerun=True)
    batch.wait()
    print(json.dumps([puzzlemill.__file__, [[run.status, run.length] for run in batch.runs()]]))
"""
ANSWERS = [["solved", length] for length in (11, 10, 17, 18, 21)]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository of the files as they are now."""
    folder, git = tmp_path_factory.mktemp("checkout"), program("git")
    ignored = shutil.ignore_patterns(".venv", ".git", "build", "*.egg-info", ".*_cache", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=ignored, dirs_exist_ok=True)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Test"]):
        subprocess.run([git, *command], cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, checkout], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def install(requirement, target):
    """Into a new environment, which borrows this one's dependencies but not its link to the checkout."""
    venv.create(target)
    pip = [sys.executable, "-m", "pip", "--python", target / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", requirement], check=True)
    (next(target.glob("lib/*/site-packages")) / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return target / "bin" / "puzzlemill"


def files_to_install(checkout):
    listing = [program("git"), "ls-files", "puzzlemill", *INSIDE_THE_PACKAGE]
    tracked = subprocess.check_output(listing, cwd=checkout, text=True).splitlines()
    return {f"puzzlemill/{name.removeprefix('puzzlemill/')}" for name in tracked}


def test_the_wheel_is_one_package_with_every_source_and_data_file(wheel, checkout):
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == files_to_install(checkout)


def test_a_git_url_installs_the_same_files_and_the_command(checkout, tmp_path):
    command = install(f"git+{checkout.as_uri()}", tmp_path)
    (packages,) = tmp_path.glob("lib/*/site-packages")
    files = [path for path in packages.glob("puzzlemill/**/*") if path.is_file() and path.suffix != ".pyc"]
    assert {path.relative_to(packages).as_posix() for path in files} == files_to_install(checkout)
    with Mill(tmp_path, command=command) as local:
        assert local.records("solve", "--board", ONE_MOVE, "--solver", "bfs")[0]["moves"] == ["R"]


def test_an_installed_copy_works_beside_modules_with_our_names(wheel, tmp_path, postgresql, redis):
    command, folder = install(wheel, tmp_path / "environment"), tmp_path / "homework"
    with Mill(folder, command=command) as local:
        for name in ("models/__init__.py", "worker.py", "cli.py", "client.py", "scheduler.py"):
            local.write(name, "raise SystemExit('the wrong module was imported')")
        local.run("examples")
        assert contents_of(folder / "examples") == example_files()
        run_the_main_job(local)
        assert "market-day-6x6.csv" in local.run("report", "last").stdout
    with Mill(folder, command=command, database=postgresql.new_database(), broker=redis.url) as cluster:
        worker = cluster.worker()
        run_the_main_job(cluster)
        assert {run["worker"] for run in cluster.records("history")} == {worker.name}


def run_the_main_job(mill):
    """Once with the command, and once with a script that uses the client."""
    records = mill.records("submit", "examples/rushhour", "--solver", "bfs")
    assert [[run["status"], run["length"]] for run in records] == ANSWERS
    script = [mill.command.with_name("python"), mill.write("homework.py", HOMEWORK)]
    location, answers = json.loads(subprocess.check_output(script, cwd=mill.folder, env=mill.environment))
    assert location.startswith(str(mill.command.parents[1]))
    assert answers == ANSWERS
