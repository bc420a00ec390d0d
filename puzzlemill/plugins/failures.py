"""Turns an exception in a user's code into a message that names the line."""

import inspect
import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from puzzlemill.core.errors import PuzzlemillError, UsageError


def file_of(function: Callable[..., Any]) -> str:
    return inspect.getfile(inspect.unwrap(function))


def described(error: BaseException, file: str) -> str:
    """For example `solver.py:12: KeyError: 3`, where 12 is the last line of that file in the traceback."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    place = f"{Path(file).name}:{lines[-1]}" if lines else Path(file).name
    return f"{place}: {error}" if isinstance(error, UsageError) else f"{place}: {type(error).__name__}: {error}"


def guarded(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, raising `PuzzlemillError` with the line at fault in place of its own exceptions."""

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except (PuzzlemillError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise PuzzlemillError(described(error, file_of(function))) from error

    return call
