"""Which of an entrant's files is its solver, and the commands that compile and run one that is not Python."""

import re
from pathlib import Path
from typing import NamedTuple

from puzzlemill.core.errors import UsageError

PYTHON = "Python"
SUFFIXES = {".py": PYTHON, ".c": "C", ".cpp": "C++", ".cc": "C++", ".cxx": "C++", ".java": "Java"}
BUILD = ".build"
"""The folder, among an entrant's files, for what the compiler makes."""
EXECUTABLE = f"{BUILD}/solver"
TOOLS = ("cc", "c++", "javac", "java")

_SOLVER = re.compile(r"^(def +solve *\(|solve *=|@(\w+\.)?solver\b)", re.MULTILINE)
_HEURISTIC = re.compile(r"^@(\w+\.)?heuristic\b", re.MULTILINE)
_MAIN = re.compile(r"\b(int|void|auto|int32_t|signed)\s+main\s*\(|^main\s*\(", re.MULTILINE)
_COMMENT_OR_TEXT = re.compile(r'//.*|/\*(?s:.*?)(?:\*/|\Z)|("(?:\\.|[^"\\\n])*")')
_TEST = re.compile(r"(^|/)([Tt]ests?([/_.-]|[A-Z])|conftest\.)|(_tests?|Tests?)\.\w+$")
_USUAL_NAMES = ("solver", "main")
_JAVA_OPTIONS = ("-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.io.tmpdir=.", "-Duser.home=.")


class Recipe(NamedTuple):
    """How to run an entrant. `main`, and the paths in `compile`, start at the entrant's folder."""

    language: str
    main: Path
    compile: tuple[str, ...] = ()
    run: tuple[str, ...] = ()
    """The puzzle's file is added as an argument."""


def recipe_for(folder: Path) -> Recipe:
    """Python that defines `solve` comes first, then a program with a `main`. Raises `UsageError`."""
    files = sorted(file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    sources = {file: _code_of(folder / file) for file in files if _language(file)}
    sources = {file: code for file, code in sources.items() if not _TEST.search(file.as_posix())} or sources
    python = {file: code for file, code in sources.items() if _language(file) == PYTHON}
    if solvers := [file for file, code in python.items() if _SOLVER.search(code)]:
        return Recipe(PYTHON, _one_of(_not_imported(solvers, python), "define `solve`"))
    if mains := [file for file, code in sources.items() if file not in python and _MAIN.search(code)]:
        main = _one_of(mains, "have a `main`")
        helpers = {file: code for file, code in sources.items() if file not in python and file not in mains}
        if _language(main) == "Java":
            return _java(folder, main, sources[main], [file for file in helpers if _language(file) == "Java"])
        return _c(folder, main, sources[main], helpers, files)
    if heuristics := [file for file, code in python.items() if _HEURISTIC.search(code)]:
        return Recipe(PYTHON, _one_of(heuristics, "define heuristics"))
    if usual := [file for file in python if len(python) == 1 or file.stem in _USUAL_NAMES]:
        return Recipe(PYTHON, _one_of(usual, "may be the solver"))
    held = f"it holds {_listed(files)}" if files else "it is empty"
    raise UsageError(f"no Python file defines `solve`, and no C, C++ or Java file has a `main`; {held}")


def _language(file: Path) -> str | None:
    return SUFFIXES.get(file.suffix.lower())


def _code_of(file: Path) -> str:
    text = file.read_text("utf-8-sig", "replace")
    return text if _language(file) == PYTHON else _COMMENT_OR_TEXT.sub(r"\1", text)


def _listed(files: list[Path]) -> str:
    return ", ".join(map(str, files[:5])) + (f" and {len(files) - 5} more" if len(files) > 5 else "")


def _one_of(files: list[Path], likeness: str) -> Path:
    """A file called `solver` wins, then one called `main`, then the one that lies least deep."""

    def rank(file: Path) -> tuple[list[bool], int]:
        return [file.stem.lower() != name for name in _USUAL_NAMES], len(file.parts)

    best = min(map(rank, files))
    if len(tied := [file for file in files if rank(file) == best]) > 1:
        raise UsageError(f"several files {likeness}: {_listed(tied)}; call the one to run solver{tied[0].suffix}")
    return tied[0]


def _not_imported(solvers: list[Path], python: dict[Path, str]) -> list[Path]:
    """A `solve` that another one imports is its helper, unless it is in `solver.py`."""

    def is_helper(file: Path) -> bool:
        statement = re.compile(rf"^[ \t]*(from|import) .*\b{re.escape(file.stem)}\b", re.MULTILINE)
        return file.stem != "solver" and any(statement.search(python[other]) for other in solvers if other != file)

    return [file for file in solvers if not is_helper(file)] or solvers


def _c(folder: Path, main: Path, code: str, helpers: dict[Path, str], files: list[Path]) -> Recipe:
    included = re.findall(r'#\s*include\s*"(?:[^"\n]*/)?([^"/\n]+)"', "\n".join([code, *helpers.values()]))
    units = [main, *(file for file in helpers if _language(file) != "Java" and file.name not in included)]
    language = "C" if all(_language(file) == "C" for file in units) else "C++"
    compiler = ("cc",) if language == "C" else ("c++", "-std=gnu++20")
    headers = sorted({f"-iquote./{file.parent}" for file in files if file.suffix in (".h", ".hh", ".hpp")})
    command = (*compiler, "-O2", "-pthread", *headers, "-o", EXECUTABLE, *(f"./{file}" for file in units), "-lm")
    return Recipe(language, main, command, (str(folder / EXECUTABLE),))


def _java(folder: Path, main: Path, code: str, helpers: list[Path]) -> Recipe:
    """javac wants a public class in a file of its name, so `ann.java` with a `class Solver` is renamed."""
    public = re.search(r"^public\s+(?:final\s+)?class\s+(\w+)", code, re.MULTILINE)
    if public and not (folder / (proper := main.with_stem(public[1]))).exists():
        (folder / main).rename(folder / proper)
        main = proper
    outer = re.findall(r"^(?:public\s+|final\s+)*class\s+(\w+)", _MAIN.split(code)[0], re.MULTILINE)
    package = re.search(r"^\s*package\s+([\w.]+)", code, re.MULTILINE)
    start = (f"{package[1]}." if package else "") + (outer[-1] if outer else main.stem)
    javac = ("javac", *(f"-J{option}" for option in _JAVA_OPTIONS), "-J-XX:TieredStopAtLevel=1", "-proc:none")
    command = (*javac, "-encoding", "UTF-8", "-d", BUILD, *(f"./{file}" for file in (main, *helpers)))
    return Recipe("Java", main, command, ("java", *_JAVA_OPTIONS, "-Xss64m", "-cp", str(folder / BUILD), start))
