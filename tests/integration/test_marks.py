"""The mark sheet, and the feedback files."""

import csv
import io
import re

import pytest

import puzzlemill
from tests.support.in_process import command
from tests.support.mill import Mill
from tests.support.visitors import visitor
from tests.unit.test_step_metric import BOARD, SLIDES

NEAR, FAR, STUCK = "1 2 3/4 5 6/7 0 8", "1 2 3/4 5 6/0 7 8", "1 2 3/4 5 6/8 7 0"
ANSWERS = {
    "ann": ["R", "R R", "UNSOLVABLE"],
    "bo": ["L R R", "R R", None],
    "fay": ["UNSOLVABLE", "U R U U", "UNSOLVABLE"],
}


def hand_in(mill, folder, answers):
    for name, own in answers.items():
        by_blank = dict(zip([7, 6, 8], own, strict=True))
        code = f"print('<b>{name} was here'); answer = {by_blank}[puzzle.start.index(0)]"
        ending = "return puzzlemill.UNSOLVABLE if answer == 'UNSOLVABLE' else answer"
        mill.write(f"{folder}/{name}.py", f"import puzzlemill\ndef solve(puzzle):\n    {code}\n    {ending}")
    mill.run("submit", "easy.txt", "hard.txt", "--name", "class", "--plugins-from", folder, code=None)


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Batch 1 is the class, and in batch 2 bo hands in again."""
    with Mill(tmp_path_factory.mktemp("marks")) as mill:
        mill.write("easy.txt", NEAR.replace("/", " "))
        mill.write("hard.txt", f"{FAR}\n{STUCK}".replace("/", " "))
        hand_in(mill, "class", ANSWERS)
        hand_in(mill, "late", {"bo": ["R", "R L R R", None]})
        yield mill


def sheet(mill, *batches, **options):
    with puzzlemill.connect(mill.database_url) as client:
        return list(client.marks(*batches, **options))


def test_the_latest_hand_in_counts_even_where_it_is_worse_and_the_class_stays(marked):
    figures = ("rank", "entrant", "mark", "out_of", "solved", "shortest", "failed")
    assert [tuple(map(row.get, figures)) for row in sheet(marked, "class")] == [
        (1, "ann", 3, 3, 3, 3, 0),
        (2, "bo", 1.5, 3, 2, 1, 1),
        (3, "fay", 1, 3, 1, 1, 2),
    ]
    assert sheet(marked, 1)[1].mark == pytest.approx(1 + 1 / 3)
    assert sheet(marked, 2, 1) == sheet(marked, "class")


def test_each_board_is_marked_by_the_latest_hand_in_that_was_given_it(local):
    def submit(name, board, *entrants):
        local.run("submit", "--board", board, "--name", name, *entrants, code=None)

    local.write("first/ann.py", "solve = lambda puzzle: 'R'")
    local.write("second/ann.py", "solve = lambda puzzle: 'R L R R'")
    local.write("broken/ann.c", "int main( {")
    submit("week1", NEAR, "--plugins-from", "first")
    submit("week2", FAR, "--plugins-from", "second")
    submit("key", FAR, "--solver", "bfs")
    assert [(row.entrant, row.mark, row.out_of) for row in sheet(local, "week1", "week2")] == [("ann", 1.5, 2)]
    submit("week1", NEAR, "--plugins-from", "broken")
    assert [(row.entrant, row.mark, row.failed) for row in sheet(local, "week1", "week2")] == [("ann", 0.5, 1)]


def test_the_last_matching_weight_counts_and_equal_marks_share_a_rank(marked):
    asked = ["--weight", "*.txt=4", "--weight", "easy.txt=2", "--grid", "--format", "csv"]
    rows = list(csv.DictReader(io.StringIO(command(marked.database_url, "marks", "class", *asked).stdout)))
    assert [(row["rank"], row["entrant"], row["mark"], row["out_of"]) for row in rows] == [
        ("1", "ann", "10.0", "10.0"),
        ("2", "bo", "4.0", "10.0"),
        ("2", "fay", "4.0", "10.0"),
    ]
    assert [rows[1][board] for board in ("easy.txt", "hard.txt", "hard.txt #2")] == ["2.0", "2.0", "0.0"]


@pytest.mark.parametrize("weight", ["hard.txt", "hard.txt=-1", "hard.txt=nan", {"hrad.txt": 2}])
def test_a_weight_that_would_do_nothing_is_refused(marked, weight):
    with pytest.raises(puzzlemill.UsageError, match="weight"):
        sheet(marked, "class", weight=weight)


def test_a_claim_is_no_proof_and_earns_its_mark_once_we_have_proved_it(local):
    local.write("jam.txt", "ooooBoooooBoAAooBoooooCoooooCoooooxo")
    local.write("say.py", "import puzzlemill\nsolve = lambda puzzle: puzzlemill.UNSOLVABLE")
    asked = ["--plugin", "py=say.py", "--program", "sh=echo Unsolvable"]
    runs = local.records("submit", "jam.txt", "--name", "class", *asked, code=1)
    assert [(run["status"], run["details"]["claim"]) for run in runs] == [("gave_up", "unsolvable")] * 2
    assert [each["status"] for each in local.records("best")] == ["open"]
    assert [row.mark for row in sheet(local, "class")] == [0, 0]
    local.run("submit", "jam.txt", "--solver", "bfs")
    assert [row.mark for row in sheet(local, "class")] == [1, 1]


def test_claims_steps_and_marks_work_on_postgresql_and_a_worker(cluster):
    cluster.write("boards/jam.txt", "ooooBoooooBoAAooBoooooCoooooCoooooxo")
    cluster.write("boards/open.txt", BOARD)
    cluster.write("class/say.py", "import puzzlemill\nsolve = lambda puzzle: puzzlemill.UNSOLVABLE")
    cluster.write("class/slide.py", f"solve = lambda puzzle: {SLIDES}")
    cluster.worker("--plugins-from", "class")
    asked = ["boards", "--metric", "steps"]
    runs = cluster.records("submit", *asked, "--name", "class", "--plugins-from", "class", code=1)
    assert [run["details"]["claim"] for run in runs if run["solver"] == "say"] == ["unsolvable"] * 2
    cluster.run("submit", *asked, "--solver", "bfs")
    marks = cluster.records("marks", "class", "--weight", "open.*=11", "--feedback", "feedback")
    assert [(row["entrant"], row["mark"]) for row in marks] == [("slide", 9), ("say", 1)]
    assert "no solution, which is right" in (cluster.folder / "feedback/say.html").read_text()
    assert "Solved in 11 moves; it can be done in 9" in (cluster.folder / "feedback/slide.html").read_text()
    cluster.run("export", "all", "out")
    checked = cluster.records("verify", "boards", "out", "--metric", "steps")
    assert [row["length"] for row in checked if row["status"] == "correct"] == [9]


def test_a_programs_wrong_solution_keeps_its_legal_start(local):
    [run] = local.records("solve", "--board", FAR, "--program", "sh=echo U R U U R", code=1)
    assert (run["status"], run["details"]["legal_moves"]) == ("error", "U R U")


def test_feedback_has_ones_own_output_errors_and_legal_moves_and_nothing_of_the_others(marked, tmp_path):
    sheet(marked, "class", feedback=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ann.html", "bo.html", "fay.html"]
    page = (tmp_path / "fay.html").read_text()
    assert page.count("&lt;b&gt;fay was here") == 3
    assert "move 4 (U) is illegal" in page
    assert "Said that there is no solution, but there is one" in page
    assert (page.count("data-frames='"), page.count("Move 3 of 3")) == (1, 1)
    assert not any(word in page for word in ("ann was", "bo was", "ann.py", "bo.py", ". Solved"))


def test_the_page_of_a_late_hand_in_shows_the_whole_class(marked):
    page = visitor(marked.database).get("/batches/2").text
    sheet = page[page.index('aria-label="Marks"') :].partition("</table>")[0]
    assert re.findall(r">(ann|bo|fay|\d\.\d\d)\s*<", sheet) == ["ann", "3.00", "bo", "1.50", "fay", "1.00"]


def test_a_report_on_one_solver_shows_no_other_and_none_of_their_solutions(marked, tmp_path):
    command(marked.database_url, "report", 1, "--solver", "fay", "-o", tmp_path / "fay.html")
    page = (tmp_path / "fay.html").read_text()
    assert ">fay<" in page
    assert not any(word in page for word in (">ann<", ">bo<", "data-frames='", 'class="best"'))
