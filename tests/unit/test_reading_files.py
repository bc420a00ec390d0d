"""Finding files, and getting through whatever a folder holds."""

import io
import os
import random
import tracemalloc
from pathlib import Path

import pytest

from puzzlemill.core.catalogue import Catalogue
from puzzlemill.core.errors import InputError
from puzzlemill.core.puzzle.text import CHUNK_BYTES, MAX_FILE_BYTES
from puzzlemill.reading import ReadOptions, Skipped, Source, read_data, read_paths
from tests.support.corpus import CORPUS, expected, needs_corpus

BOARD = "1 2 3/4 5 6/7 0 8\n"
LINE = "oooBoxoooBooAAoBooooooooooooooooooCC"
EXAMPLES = Path(__file__).parents[2] / "examples"
BYSTANDERS = {
    "README.md": BOARD.encode(),
    ".DS_Store": b"\0\0\0\1Bud1",
    "photo": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "solver.py": b"print(1)",
    "notes.txt": b"These boards are for the second week.\nHand them in by Friday.",
    "answer.csv": b"car,move\nA,-1\nX,3",
    "moves.txt": b"U L 1D 2R",
    "empty.txt": b"",
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, content=BOARD):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())


def read(*paths):
    return list(read_paths(paths, ReadOptions()))


def kinds(*paths):
    return [(item.path, type(item)) for item in read(*paths)]


def test_folder_is_read_recursively_in_natural_order():
    paths = ["./set/a2.txt", "./set/a10.txt", "./set/B/1.txt", "./set/c.txt"]
    for path in reversed(paths):
        write(path)
    assert kinds("./set") == [(path, Source) for path in paths]


@pytest.mark.parametrize("name", BYSTANDERS)
def test_what_is_plainly_no_puzzle_is_skipped_in_a_folder(name):
    write(f"set/{name}", BYSTANDERS[name])
    assert kinds("set") == [(f"set/{name}", Skipped)]


@pytest.mark.parametrize("name", ["photo", "notes.txt", "answer.csv", "empty.txt"])
def test_file_named_directly_is_refused_rather_than_skipped(name):
    write(name, BYSTANDERS[name])
    assert kinds(name) == [(name, InputError)]


def test_damaged_or_unsupported_puzzle_in_a_folder_is_refused_and_the_rest_is_read():
    write("set/1", "1 2\n3 3")
    write("set/2", "#####\n#@$.#\n#####")
    write("set/3")
    assert kinds("set") == [("set/1", InputError), ("set/2", InputError), ("set/3", Source)]


def test_link_loops_and_pipes_do_not_stall_a_folder():
    write("set/a")
    Path("set/b").symlink_to(".")
    Path("set/c").symlink_to("c")
    os.mkfifo("set/d")
    assert kinds("set") == [("set/a", Source), ("set/b", Skipped), ("set/c", Skipped), ("set/d", Skipped)]
    assert kinds("set/d") == [("set/d", InputError)]


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read any file")
def test_unreadable_file_costs_only_itself():
    write("set/a")
    write("set/b")
    Path("set/a").chmod(0)
    refused, found = read("set")
    assert (str(refused), found.path) == ("set/a: can't be read: permission denied", "set/b")


@pytest.mark.parametrize("path", ["missing.txt", "*.nothing", "", "a\0b", "x" * 5000, "."])
def test_path_that_leads_to_no_file_is_refused(path):
    [item] = read(path)
    assert isinstance(item, InputError)


def test_paths_and_names_can_be_stored():
    [item] = read_data(b"caf\xe9\0: " + BOARD.encode(), "a\0\udcff", ReadOptions())
    assert (item.path, item.name) == ("a\\x00\\udcff", "café\ufffd")


def test_glob_is_expanded_unless_a_file_has_that_name():
    for path in ("a1.txt", "a[1].txt", "set/b.txt", "set/c.csv", ".hidden/d.txt"):
        write(path)
    assert [item.path for item in read("**/*.txt")] == ["a1.txt", "a[1].txt", "set/b.txt"]
    assert [item.path for item in read("a[1].txt")] == ["a[1].txt"]


def test_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(BOARD.encode("utf-16"))))
    [item] = read("-")
    assert (item.path, item.puzzle.tiles) == ("-", (1, 2, 3, 4, 5, 6, 7, 0, 8))


def test_file_over_the_limit_is_refused():
    write("huge.txt")
    os.truncate("huge.txt", MAX_FILE_BYTES + 1)
    assert [str(item) for item in read("huge.txt")] == ["huge.txt: the file is over the limit of 256 MB; split it"]


def test_line_numbers_hold_across_chunks():
    count = 3 * CHUNK_BYTES // len(LINE)
    write("many.txt", (f"{LINE}\r\n" * count + LINE[1:]).encode("utf-16"))
    *good, bad = read("many.txt")
    assert {item.puzzle for item in good} == {good[0].puzzle}
    assert (good[-1].index, bad.line) == (count, count + 1)


def test_first_puzzle_comes_without_loading_the_file():
    write("many.txt", f"{LINE}\n" * 500_000)
    items = read_paths(["many.txt"], ReadOptions())
    tracemalloc.start()
    try:
        assert next(items).index == 1
        assert tracemalloc.get_traced_memory()[1] < 3 * 2**20
    finally:
        tracemalloc.stop()


def test_examples_cover_every_family_and_read_cleanly():
    items = read(*(str(EXAMPLES / family) for family in Catalogue().algorithms))
    assert {item.puzzle.family for item in items} == set(Catalogue().algorithms)
    assert not any(item.warnings or item.puzzle.obstacle() for item in items)


@pytest.mark.parametrize(
    "example",
    sorted(path for family in Catalogue().algorithms for path in (EXAMPLES / family).iterdir()),
    ids=lambda path: path.name,
)
def test_mutated_file_gives_puzzles_or_refusals(example):
    rng = random.Random(example.name)
    for _ in range(100):
        data = bytearray(example.read_bytes())
        for _ in range(rng.randint(1, 4)):
            place = rng.randrange(len(data) + 1)
            data[place : place + rng.randint(0, 5)] = rng.choices(b'019 ,;\t\n"[]()/#:-xA\0\xff', k=rng.randint(0, 3))
        assert list(read_data(bytes(data), example.name, ReadOptions()))


@needs_corpus
def test_corpus_is_read_as_its_answers_say():
    items = read(str(CORPUS))
    found = {(item.path, item.index) for item in items if isinstance(item, Source)}
    for row in expected():
        path = str(CORPUS / row["file"])
        assert ((path, int(row["index"])) in found) == (row["answer"] != "invalid"), row
    assert len(found) > 1250
