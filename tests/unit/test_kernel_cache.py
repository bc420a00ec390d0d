"""The cache of compiled kernels mends itself, and need not be writable."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from queue import Queue

import numpy as np
import pytest
from filelock import FileLock

from puzzlemill import UsageError
from puzzlemill.core.solving.tracker import Tracker, current
from puzzlemill.search import kernel_cache, table_cache
from puzzlemill.search.jit import kernel


def double(number):
    return 2 * number


def compiles():
    """Whether a new process would have to compile the kernel."""
    compiled = kernel(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_misses)


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "_kernel_folder", lambda: tmp_path)
    assert compiles()
    (path,) = tmp_path.glob("*.nbc")
    return path


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:]]
)
def test_a_damaged_kernel_is_compiled_once_more(stored, damage):
    stored.write_bytes(damage(stored.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_a_kernel_that_another_process_compiles_holds_up_only_those_who_need_it(stored):
    (lock,) = {stored.with_suffix(".lock"), *stored.parent.glob("*.lock")}
    with ThreadPoolExecutor(1) as thread, FileLock(lock):
        assert not thread.submit(compiles).result(60)
        assert thread.submit(kernel(double), 1.5).result(60) == 3


def test_a_process_that_waits_for_a_kernel_says_which_and_takes_what_the_other_compiled(stored):
    code, waiting = stored.read_bytes(), Queue()
    stored.unlink()
    tracker = Tracker()
    tracker.subject, tracker.announce = ("bfs", "tiles"), waiting.put
    with ThreadPoolExecutor(1, initializer=current.set, initargs=[tracker]) as thread:
        with FileLock(stored.with_suffix(".lock")):
            compiled = thread.submit(compiles)
            assert waiting.get(timeout=60).startswith("Compiling bfs for tiles.")
            assert not wait([compiled], timeout=0.3).done
            stored.write_bytes(code)
        assert not compiled.result()


@pytest.mark.parametrize("warm", [True, False])
def test_a_read_only_cache_is_used_as_far_as_it_goes(stored, warm, monkeypatch):
    def refuse(*_, **__):  # Permissions would not stop root.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    if not warm:
        stored.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        patch.setattr(Path, "write_bytes", refuse)
        assert compiles() != warm


def test_kernels_and_tables_are_made_in_memory_where_no_cache_can_be_created(tmp_path, monkeypatch):
    (tmp_path / "file").touch()  # Permissions would not stop root.
    monkeypatch.setenv("PUZZLEMILL_CACHE_DIR", str(tmp_path / "file" / "cache"))
    monkeypatch.setattr(kernel_cache, "_kernel_folder", kernel_cache._kernel_folder.__wrapped__)
    assert [compiles(), compiles()] == [True, True]
    pieces = {"only": lambda _: np.arange(3, dtype=np.uint8)}
    (section,) = table_cache.load_table("small", lambda: table_cache.build_pieces("small", pieces, lambda _: None))
    assert list(section) == [0, 1, 2]
    with pytest.raises(UsageError, match=r"can't write to .*file/cache/tables"):
        table_cache.build_tables("4x4", lambda _: None)


def test_a_change_to_any_source_file_makes_kernels_compile_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PUZZLEMILL_CACHE_DIR", str(tmp_path / "cache"))
    folders = []
    for release, width in enumerate((16, 16, 32)):
        constants = tmp_path / str(release) / "puzzles" / "constants.py"
        constants.parent.mkdir(parents=True)
        constants.write_text(f"WIDTH = {width}")
        folders.append(kernel_cache._kernel_folder(constants.parents[1]))
    assert folders[0] == folders[1] != folders[2]
