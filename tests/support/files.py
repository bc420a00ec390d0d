"""Comparing folders."""

from tests.support.mill import EXAMPLES


def contents_of(folder):
    """The bytes of each file by its path within the folder, without compiled modules."""
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def example_files():
    """What `puzzlemill examples` must write."""
    return {name: content for name, content in contents_of(EXAMPLES).items() if name != "__init__.py"}
