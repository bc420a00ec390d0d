"""The cache of compiled kernels mends itself, and need not be writable."""

import errno
import os
from pathlib import Path

import pytest

from puzzlemill.search import kernel_cache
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
