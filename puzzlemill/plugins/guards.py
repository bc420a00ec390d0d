"""Guards around a user's code: a timer holds it to its limits, and its exceptions become messages that name a line."""

import inspect
import reprlib
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, NoReturn

from puzzlemill.core.errors import PuzzlemillError, UsageError

_CHECK_SECONDS = 0.05
_FIRST_CHECK_SECONDS = 0.2
"""Most runs end sooner, and are then never interrupted."""
breaks_waits: ContextVar[bool] = ContextVar("breaks_waits", default=True)
"""Whether the timer breaks off a system call that waits. In the sandbox it would make `fork` fail."""


class StillLoading(BaseException):
    """Interrupts a plug-in that takes too long to load. It is no `Exception`, so that its handlers let it pass."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"it is still loading after {seconds:g} s; move its work into its function")


class PluginError(PuzzlemillError):
    """A mistake in a user's code. The message begins with its file and line."""


def file_of(function: Callable[..., Any]) -> str:
    return inspect.getfile(inspect.unwrap(function))


def described(error: BaseException, file: str) -> str:
    """For example `/home/ann/solver.py:12: KeyError: 3`: the last line in the traceback of that file or its helpers."""
    lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
        cause = f"{type(error).__name__}: {error.msg}"
    places = [f"{name}:{line}" for name, line in lines if is_users_file(name, file)]
    return f"{places[-1] if places else file}: {error if isinstance(error, UsageError | StillLoading) else cause}"


def mistake_in(code: Callable[..., Any], what: str) -> PluginError:
    """For example `/home/ann/maze.py:30: sketch must return text`, where that function begins."""
    source = getattr(inspect.unwrap(code), "__code__", None)
    place = f"{source.co_filename}:{source.co_firstlineno}: " if source else ""
    return PluginError(f"{place}{code.__name__} {what}")


def is_users_file(name: str, plugin: str) -> bool:
    """The plug-in or a helper beside it. Its folder may also hold a virtual environment, or Puzzlemill's source."""
    path, folder = Path(name), Path(plugin).parent
    return name == plugin or (
        path.is_absolute()
        and path.is_relative_to(folder)
        and not {"site-packages", "puzzlemill"} & {*path.relative_to(folder).parts}
    )


def guarded(function: Callable[..., Any], kinds: Any = None, wanted: str = "") -> Callable[..., Any]:
    """The function, raising `PluginError` in place of its own exceptions, and for an answer of none of these kinds."""
    generates = inspect.isgeneratorfunction(function)

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            answer = list(function(*arguments, **keywords)) if generates else function(*arguments, **keywords)
        except (Exception, SystemExit) as error:
            raise_with_line(error, function)
        if kinds and (answer is None or not isinstance(answer, kinds)):
            raise mistake_in(function, f"must return {wanted}, not {reprlib.repr(answer)}")
        return answer

    vars(call)["unguarded"] = function
    return call


def raise_with_line(error: BaseException, function: Callable[..., Any]) -> NoReturn:
    """Raise a `PluginError` for an exception that came out of the function, unless it is ours to handle as it is."""
    if isinstance(error, PuzzlemillError | MemoryError) and type(error) is not UsageError:
        raise error
    raise PluginError(described(error, file_of(function))) from error


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back the checks of `interrupted_by`, which would break into a message that is half sent or read."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def interrupted_by(check: Callable[[], None], seconds_left: float) -> Iterator[None]:
    """Call `check` now and then in the middle of the block. Python allows that on the main thread only."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_alarm(*_: object) -> None:
        check()
        signal.setitimer(signal.ITIMER_REAL, _CHECK_SECONDS)  # Only now, so that checks never nest.

    handler = signal.signal(signal.SIGALRM, on_alarm)
    signal.siginterrupt(signal.SIGALRM, breaks_waits.get())
    timer = signal.setitimer(signal.ITIMER_REAL, min(max(seconds_left, _CHECK_SECONDS), _FIRST_CHECK_SECONDS))
    try:
        try:
            yield
        finally:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
