"""What is meant for the user alone: the secrets in the environment, and the stored results."""

import pytest

from tests.support.mill import EXAMPLES
from tests.support.supervised import bench_with

SECRETS = (
    "POSTGRES_PASSWORD",
    "REDIS_PASSWORD",
    "PUZZLEMILL_TOKEN",
    "PUZZLEMILL_BROKER_URL",
    "AWS_KEY",
    "COURSE_LOGIN",
)
TELLER = """
import os, puzzlemill

@puzzlemill.solver("teller")
def teller(puzzle, run):
    raise ValueError([name for name, value in os.environ.items() if value == "hush"], os.environ["MODEL"])
"""


@pytest.mark.parametrize("solver", ["teller", "shell"])
def test_plug_ins_and_programs_get_only_the_variables_that_are_meant_for_them(solver, tmp_path, monkeypatch):
    for name, value in (dict.fromkeys(SECRETS, "hush") | {"MODEL": "big", "PUZZLEMILL_PASS_ENV": "A,MODEL"}).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "teller.py").write_text(TELLER)
    program = "shell=sh -c 'env | grep -e =hus -e ^MODEL >&2; exit 1'"
    with bench_with(tmp_path / "teller.py", programs=[program]) as bench:
        (result,) = bench.results(solver)
    assert "big" in result.error
    assert [name for name in SECRETS if name in result.error] == []


def test_a_family_finds_no_secret_in_the_command_or_the_worker(cluster, postgresql):
    cluster.warm = False
    cluster.environment |= dict.fromkeys(("REDIS_PASSWORD", "PUZZLEMILL_TOKEN"), "hush")
    cluster.environment["PUZZLEMILL_DATABASE_URL"] = cluster.database_url.replace(f":{postgresql.password}@", "@")
    cluster.environment["PGPASSWORD"] = postgresql.password
    telling = "import os\nprint(os.getpid(), *os.environ, file=open('seen.txt', 'a'), flush=True)\n"
    cluster.write("pancakes.py", (EXAMPLES / "pancakes.py").read_text() + telling)
    worker = cluster.worker("--plugin", "pancakes.py")
    command = cluster.start("submit", EXAMPLES / "pancakes.txt", "--plugin", "pancakes.py", "--solver", "bfs")
    assert command.wait() == 0
    seen = set((cluster.folder / "seen.txt").read_text().split())
    assert {str(worker.pid), str(command.pid), "PATH"} <= seen
    assert not seen & {"PGPASSWORD", "PUZZLEMILL_DATABASE_URL", "PUZZLEMILL_BROKER_URL", *SECRETS}
