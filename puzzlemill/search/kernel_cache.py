"""Compiled kernels on disk, in place of Numba's own cache, which trusts its files and must be able to write.

A file is one kernel for one signature: a checksum, then a pickle. A damaged one is compiled again and replaced.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from puzzlemill.core.solving.tracker import one_time
from puzzlemill.core.system.cache import cache_folder

_numba: Any = import_module("numba")
_DIGEST_BYTES = 8
_JOB_SYSTEM = ("cli", "client", "dashboard", "examples", "models", "scheduler", "worker")
"""No kernel imports these. Without them, a checkout and an installed copy of it share their kernels."""


class KernelCache:
    """What Numba's dispatcher expects of its `_cache`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.cache_path = _kernel_folder()
        self._name = f"{function.__module__}.{function.__name__}"
        self._source = Path(inspect.getfile(function))

    @contextmanager
    def locked_if_missing(self, signature: Any, context: Any) -> Iterator[None]:
        """If it must be compiled, says so, and keeps other processes from compiling it too.

        A read-only cache has no lock, and needs none.
        """
        path = self._path(signature, context.codegen())
        with ExitStack() as stack:
            if not _checked_content(path):
                from filelock import FileLock

                _announce_compiling()
                with suppress(OSError):
                    stack.enter_context(FileLock(path.with_suffix(".lock")))
            yield

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own cache refreshes the context here, which takes half a second. Only code that allocates needs that.
        if not (content := _checked_content(self._path(signature, context.codegen()))):
            return None
        stored_signature, parts = pickle.loads(content)
        return _numba.core.compiler.CompileResult._rebuild(context, *parts) if stored_signature == signature else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # Its code holds addresses in this process.
            return
        content = _numba.core.serialize.dumps((signature, compiled._reduce()))
        try:
            # A process that reads half of this finds the checksum wrong, so the write need not be atomic.
            self._path(signature, compiled.codegen).write_bytes(_digest(content) + content)
        except OSError as error:
            with one_time() as tracker:
                tracker.announce(
                    f"Compiled solvers can't be kept in {self.cache_path}: {error.strerror}. Each process will "
                    "compile its own; set PUZZLEMILL_CACHE_DIR to another folder."
                )

    def _path(self, signature: Any, codegen: Any) -> Path:
        types = [(str(kind), getattr(kind, "instance_class", None)) for kind in signature]
        key = repr((types, codegen.magic_tuple(), sys.implementation.cache_tag)).encode() + self._source.read_bytes()
        return self.cache_path / f"{self._name}.{_digest(key).hex()}.nbc"


def _checked_content(path: Path) -> bytes | None:
    """None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    content = stored[_DIGEST_BYTES:]
    return content if stored[:_DIGEST_BYTES] == _digest(content) else None


def _announce_compiling() -> None:
    with one_time() as tracker:
        what = " for ".join(tracker.subject) if tracker.subject else "a search"
        tracker.announce(f"Compiling {what}. The code is kept, and the wait doesn't count toward any run.")


def _digest(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).digest()


@cache
def _kernel_folder(package: Path = Path(__file__).parents[1]) -> Path:
    """A kernel may hold code or constants from any file that it can import, so the folder is named after them all."""
    files = [path for path in sorted(package.rglob("*.py")) if path.relative_to(package).parts[0] not in _JOB_SYSTEM]
    sources = [_numba.__version__.encode(), *map(Path.read_bytes, files)]
    return cache_folder("kernels", _digest(b"\0".join(sources)).hex())
