"""The built wheel and a git URL give a command that works from anybody's folder."""

import json
import shutil
import site
import subprocess
import sys
import venv

import pytest

from tests.support.mill import EXAMPLES, ROOT, Mill
from tests.support.services import program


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


def install(requirement, target):
    """Into a new environment, which borrows this one's dependencies but not its link to the checkout."""
    venv.create(target)
    pip = [sys.executable, "-m", "pip", "--python", target / "bin" / "python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", requirement], check=True)
    (next(target.glob("lib/*/site-packages")) / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return target / "bin" / "puzzlemill"


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_command_runs_beside_modules_with_our_names(way, checkout, tmp_path, postgresql, redis):
    requirement = f"git+{checkout.as_uri()}"
    if way == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, checkout], check=True, capture_output=True)
        (requirement,) = tmp_path.glob("*.whl")
    command = install(requirement, tmp_path / "environment")
    services = {"database": postgresql.new_database(), "broker": redis.url} if way == "wheel" else {}
    with Mill(tmp_path / "homework", command=command, **services) as mill:
        for name in ("models/__init__.py", "worker.py", "cli.py", "scheduler.py"):
            mill.write(name, "raise SystemExit('the wrong module was imported')")
        if services:
            mill.worker("--concurrency", "2")
        records = mill.records("submit", EXAMPLES / "rushhour", "--solver", "bfs")
        assert [record["status"] for record in records] == ["solved"] * 5
        if way == "wheel":
            assert "market-day-6x6.csv" in mill.run("report", "last").stdout
        script = "import json, puzzlemill; print(json.dumps(puzzlemill.__file__))"
        location = subprocess.check_output([command.with_name("python"), "-c", script], cwd=mill.folder)
        assert json.loads(location).startswith(str(tmp_path))
