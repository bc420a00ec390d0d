"""What people read: tables, help, suggestions and completion."""

import re
import shutil
import subprocess

import click
import pytest
from rich.cells import cell_len

import puzzlemill
from puzzlemill.cli.main import program
from puzzlemill.cli.render import terminal
from tests.support.in_process import command
from tests.support.mill import COMMAND, ROOT, Mill
from tests.support.samples import ONE_MOVE

NASTY = r"a|b_c & 5% #1 {x} $y$ \z ~^ <b>[l](u) *s* --"
TABLES = ["history", "best", "stats", "stats --by source --by solver", "status", "solvers", "solvers astar", "wait 3"]


@pytest.fixture
def url(tmp_path):
    """Of a history with finished runs, and a batch of an awkward name."""
    url = f"sqlite:///{shutil.copy(ROOT / 'tests/releases/0001/sqlite.db', tmp_path)}"
    with puzzlemill.connect(url) as client:
        solver = "astar:heuristic=linear-conflict,weight=1.5"
        client.submit(ROOT / "examples/tiles/eight.txt", solvers=solver, name=NASTY).cancel()
    return url


def every_command(group=program, path=()):
    yield path, group
    for name in group.list_commands(None) if isinstance(group, click.Group) else ():
        yield from every_command(group.get_command(None, name), (*path, name))


@pytest.mark.parametrize("width", [60, 80])
def test_tables_fit_the_terminal_without_splitting_words(url, monkeypatch, width):
    def words(text):
        return set(re.findall(r"[^\s/,:─]+", text))

    piped = [command(url, *table.split()).stdout for table in TABLES]
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr(terminal, "_is_terminal", lambda: True)
    for table, whole in zip(TABLES, piped, strict=True):
        fitted = command(url, *table.split()).stdout
        assert max(map(cell_len, fitted.splitlines())) <= width, fitted
        assert {word for word in words(fitted) if "…" not in word} <= words(whole), fitted


def test_paths_lose_their_common_folder_except_in_a_pipe(url, monkeypatch):
    arguments = ("history", "--source", "rushhour/*")
    assert "examples/rushhour/car-parks.txt" in command(url, *arguments).stdout
    monkeypatch.setattr(terminal, "_is_terminal", lambda: True)
    done = command(url, *arguments)
    assert " car-parks.txt" in done.stdout
    assert "rushhour/" not in done.stdout
    assert "Puzzles are in examples/rushhour/" in done.stderr
    assert "Sources are in examples/rushhour/" in command(url, "stats", "--by", "source", *arguments[1:]).stderr


def test_names_stay_text_in_markdown_and_latex(url):
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().enable("table").parse(command(url, "status", "last", "--format", "markdown").stdout)
    cells = [[(part.type, part.content) for part in token.children] for token in tokens if token.type == "inline"]
    assert cells[1 + len(cells) // 2] == [("text", NASTY)]
    assert (
        r"a\textbar{}b\_c \& 5\% \#1 \{x\} \$y\$ \textbackslash{}z \textasciitilde{}\textasciicircum{} "
        r"\textless{}b\textgreater{}{[}l{]}(u) {*}s{*} -{}-"
    ) in command(url, "status", "last", "--format", "latex").stdout


@pytest.mark.parametrize("table", [*TABLES, "compare first last"])
def test_latex_output_is_only_tables_and_comments(url, table):
    text = command(url, *table.split(), "--format", "latex").stdout
    pattern = re.compile(r"\\begin\{tabular\}\{([lr]+)\}\n(.*?)\\end\{tabular\}", re.DOTALL)
    assert text.strip()
    assert all(line.startswith("% ") for line in pattern.sub("", text).splitlines() if line)
    for sides, body in pattern.findall(text):
        assert {line.count(" & ") + 1 for line in body.splitlines() if line.endswith(r"\\")} == {len(sides)}


def test_help_has_whole_summaries_and_no_internal_bounds():
    for path, each in every_command():
        text = each.get_help(click.Context(each, info_name=" ".join(path), terminal_width=78))
        assert not re.search(r"\.\.\.$", text.partition("Commands:")[2], re.MULTILINE), text
        assert not re.search(r"<=|>=|\d{7}|,000,000| RANGE", text), text


@pytest.mark.parametrize(
    ("arguments", "code", "meant"),
    [
        ("history --solver astr", 0, "astar"),
        ("best --solver astar:wieght=2", 0, "weight"),
        ("history --status timout", 2, "timeout"),
        ("stats --family Tile", 2, "tiles"),
        ("history --batch frist", 2, "first"),
        ("solvers bem", 2, "beam"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(url, arguments, code, meant):
    assert f"did you mean {meant}?" in command(url, *arguments.split(), code=code).stderr


def test_a_name_that_commands_would_misread_is_pointed_out(url):
    assert "use this batch's id" in command(url, "submit", "--board", ONE_MOVE, "--name", "2", "--detach").stderr


def test_last_is_the_newest_run(url):
    newest = command(url, "history", "--limit", "1", "--format", "csv").stdout.splitlines()[1].split(",")[1]
    assert command(url, "show", "last").stdout.startswith(f"Run {newest} of batch")


def test_export_all_writes_the_best_of_the_history_under_its_filters(url, tmp_path):
    command(url, "export", "all", tmp_path / "out", "--family", "rushhour")
    marks = command(url, "verify", ROOT / "tests/releases/0001/examples/rushhour", tmp_path / "out", "--format", "csv")
    with puzzlemill.connect(url) as client:
        best = [each.length for each in client.best(family="rushhour") if each.length]
    assert sorted(map(int, re.findall(r",correct,(\d+)", marks.stdout))) == sorted(best) != []
    assert len(list((tmp_path / "out").iterdir())) == len(best)


def test_the_documented_completion_knows_solvers_and_batches_in_bash(url, tmp_path):
    [setup] = re.findall(r"^eval .*bash_source.*$", (ROOT / "docs/commands.md").read_text(), re.MULTILINE)
    lines = ("submit --solver ast", "status fi")
    presses = (f"COMP_WORDS=(puzzlemill {line}); COMP_CWORD={len(line.split())}" for line in lines)
    script = "".join(
        f'\n{press}; COMPREPLY=(); _puzzlemill_completion puzzlemill; echo "${{COMPREPLY[@]}}"' for press in presses
    )
    environment = Mill(tmp_path, database=url).environment
    environment["PATH"] = f"{COMMAND.parent}:{environment['PATH']}"
    done = subprocess.run(["bash", "-c", setup + script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["astar", "first"]
