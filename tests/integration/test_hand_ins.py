"""Submissions as a course site gives them, and as students write them."""

import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from puzzlemill.core.addons import Addons
from puzzlemill.core.solving.limits import OUTPUT_BYTES, Limits
from puzzlemill.plugins.entrants import hand_ins
from puzzlemill.plugins.entrants.languages import recipe_for
from tests.support.samples import ONE_MOVE
from tests.support.supervised import bench_with

SOLVE = "def solve(puzzle):\n    return 'R'\n"
C = '#include <stdio.h>\nint main(int argc, char **argv) { puts("R"); }'
JAVA = """package week2;
import java.nio.file.*;
class Helper { static String moves() { return "R"; } }
public class Solver {
    public static void main(String[] arguments) throws Exception {
        System.err.print(Files.readString(Path.of(arguments[0])));
        System.out.println(Helper.moves());
    }
}"""


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def class_zip(tmp_path):
    def make(files):
        (tmp_path / "class.zip").write_bytes(zipped(files))
        return tmp_path / "class.zip"

    return make


def copies(source):
    origins = hand_ins.entrant_origins(Addons(plugins_from=(str(source),)), ())
    return {origin.name: origin for origin in origins}


def files_of(origin):
    folder = Path(origin.location)
    return sorted(str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param(
            [
                "Ida Berg_101_assignsubmission_file_/solver.py",
                "Ida Berg_101_assignsubmission_onlinetext_/onlinetext.html",
                "José Núñez_102_assignsubmission_file/a.c",
                "Li Wei_103_assignsubmission_file_solver.py",
                "Li Wei_103_assignsubmission_file_helpers.py",
                "Li Wei_104_assignsubmission_file_solver.py",
            ],
            {
                "Ida-Berg": ["onlinetext.html", "solver.py"],
                "José-Núñez": ["a.c"],
                "Li-Wei-103": ["helpers.py", "solver.py"],
                "Li-Wei-104": ["solver.py"],
            },
            id="moodle",
        ),
        pytest.param(
            ["bergida_1234_5678_solver-1.py", "bergida_1234_5679_my_util-2.py", "liwei_LATE_999_5680_Main.java"],
            {"bergida": ["my_util.py", "solver.py"], "liwei": ["Main.java"]},
            id="canvas",
        ),
        pytest.param(
            [
                "Week_2_iberg_attempt_2026-03-01-12-00-00_old.py",
                "Week_2_iberg_attempt_2026-03-02-09-00-00_solver.py",
                "Week_2_iberg_attempt_2026-03-02-09-00-00.txt",
                "Week_2_wli_attempt_2026-03-01-12-00-00_a.cpp",
            ],
            {"Ida-Berg": ["solver.py"], "wli": ["a.cpp"]},
            id="blackboard",
        ),
        pytest.param(
            ["class/ida/a.py", "class/ida/.git/HEAD", "class/bo.py", "class/index.html", "__MACOSX/class/._bo.py"],
            {"Ida": ["a.py"], "bo": ["bo.py"]},
            id="a zipped folder",
        ),
        pytest.param(["ann\\src\\a.py", "../../bo/../a.py"], {"ann": ["src/a.py"], "bo": ["a.py"]}, id="odd paths"),
    ],
)
def test_each_student_gets_their_name_and_their_files(class_zip, files, expected):
    source = class_zip(dict.fromkeys(files, "Name: Ida Berg (iberg)\n"))
    assert {name: files_of(origin) for name, origin in copies(source).items()} == expected


def test_a_bad_hand_in_costs_only_its_student(class_zip, monkeypatch):
    monkeypatch.setattr(hand_ins, "_HAND_IN_BYTES", 1 << 20)
    nested = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})})
    files = {"ann.py": SOLVE, "torn.zip": zipped({"a.py": SOLVE})[:40], "big.zip": zipped({"a": bytes(2 << 20)})}
    failures = {name: each.submission.failure for name, each in copies(class_zip(files | {"deep.zip": nested})).items()}
    assert failures["ann"] == ""
    assert "torn.zip: the zip file is damaged" in failures["torn"]
    assert "over the limit of 1 MB" in failures["big"]
    assert "nested deeper" in failures["deep"]


def test_a_link_to_a_classmates_file_is_not_copied(tmp_path):
    (tmp_path / "ann.py").write_text(SOLVE)
    (tmp_path / "bo").mkdir()
    (tmp_path / "bo/solver.py").symlink_to(tmp_path / "ann.py")
    assert files_of(copies(tmp_path)["bo"]) == []


@pytest.mark.parametrize(
    ("files", "main"),
    [
        ({"astar.py": SOLVE, "test_astar.py": SOLVE, "tests/fake.py": SOLVE, "util.py": ""}, "astar.py"),
        ({"run.py": "import bfs\n" + SOLVE, "bfs.py": SOLVE}, "run.py"),
        ({"solver.py": "from bfs import go", "mine.py": SOLVE, "fast.c": C}, "mine.py"),
        ({"plot.py": "", "a.c": C, "b.c": "/* int main() {} */", "test_a.c": C}, "a.c"),
        ({"Solver.java": JAVA, "SolverTest.java": JAVA}, "Solver.java"),
    ],
)
def test_the_solver_is_found_among_tests_and_helpers(tmp_path, files, main):
    for name, code in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code)
    assert str(recipe_for(tmp_path).main) == main


def test_python_c_cpp_and_java_run_from_a_class_zip_and_errors_say_why(class_zip):
    package = {"p/__init__.py": "", "p/search.py": "from .moves import MOVES\ndef solve(puzzle): return MOVES"}
    source = class_zip(
        {
            "ann/hw.zip": zipped(
                package | {"p/moves.py": "import numpy\nMOVES = open('best.txt').read()", "p/best.txt": "R"}
            ),
            "bo/main.c": '#include <stdio.h>\n#include "m.h"\nint main() { puts(moves()); }',
            "bo/include/m.h": "const char *moves(void);",
            "bo/src/m.c": 'const char *moves(void) { return "R"; }',
            "cy.cpp": '#include <cstdio>\nint main() { std::puts([] { return "R"; }()); }',
            "di.java": JAVA,
            "typo.c": "int main() {\n  return x;\n}",
            "raises/solver.py": "import util\ndef solve(puzzle):\n    return util.first([])",
            "raises/util.py": "def first(items):\n    return items[0]",
            "two/a.py": SOLVE,
            "two/b.py": SOLVE,
            "essay/report.pdf": "",
        }
    )
    with bench_with(plugins_from=[source]) as bench:
        *right, java, typo, raises, two, essay = bench.results(
            "ann", "bo", "cy", "di", "typo", "raises", "two", "essay"
        )
    assert [(result.error, result.moves) for result in (*right, java)] == [(None, ["R"])] * 4
    assert "7 0 8" in java.details["output"]
    assert "does not compile" in typo.error
    assert "typo.c:2:10: error" in typo.error
    assert raises.error.splitlines() == [
        f"{source}/raises/util.py:2: IndexError: list index out of range",
        "  solver.py:3 in solve: return util.first([])",
        "  util.py:2 in first: return items[0]",
    ]
    assert "several files define `solve`: a.py, b.py" in two.error
    assert "it holds report.pdf" in essay.error


@pytest.mark.parametrize("kind", ["entrant", "plugin"])
def test_each_run_keeps_its_own_output_even_if_it_is_killed(tmp_path, kind):
    code = """
print("loading")
def solve(puzzle, run, noise=0, hang=False):
    print("noise", noise, "\\0" + "x" * noise)
    if hang:
        sum(range(10**12))
"""
    (tmp_path / "ann.py").write_text(code)
    named = bench_with(plugins_from=[tmp_path]) if kind == "entrant" else bench_with(f"ann={tmp_path}/ann.py")
    with named as bench:
        noisy, quiet = bench.results("ann:noise=3000000", "ann:noise=1")
        (killed,) = bench.results("ann:hang=true", limits=Limits(seconds=0.2, clock="cpu"))
    assert noisy.details["output"].startswith("noise 3000000 \\x00xxx")
    assert len(noisy.details["output"]) == OUTPUT_BYTES
    assert quiet.details["output"] == "noise 1 \\x00x\n"
    assert (killed.status, killed.details["output"]) == ("timeout", "noise 0 \\x00\n")


def test_a_dry_run_says_what_will_run_for_each_entrant(local, class_zip):
    source = class_zip({"ann/src/bfs.py": SOLVE, "bo.c": C, "cy/notes.txt": ""})
    done = local.run("submit", "--board", ONE_MOVE, "--plugins-from", source, "--dry-run")
    rows = {words[0]: " ".join(words[1:]) for words in map(str.split, done.stdout.splitlines()) if words}
    assert (rows["ann"], rows["bo"]) == ("Python: src/bfs.py", "C: bo.c")
    assert rows["cy"].startswith("nothing: ")
    assert "no Python file defines `solve`" in " ".join(done.stdout.split())
