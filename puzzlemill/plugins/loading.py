"""Loads plug-ins from files and entry points. A solver process loads them all; other processes only the families."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from itertools import count
from pathlib import Path
from types import ModuleType

from puzzlemill.core.catalogue import Description
from puzzlemill.core.errors import UsageError
from puzzlemill.plugins.definitions import defined
from puzzlemill.plugins.failures import described
from puzzlemill.plugins.solvers import SolverPlugin
from puzzlemill.plugins.versions import file_version, package_version

_GROUPS = ("puzzlemill.solvers", "puzzlemill.plugins")
_module_numbers = count()

Found = list[tuple[Description, object]]
"""Plug-ins, each with what tells it from another of its name: a `SolverPlugin`, or the file that defines it."""


@dataclass
class Loaded:
    solvers: dict[str, SolverPlugin] = field(default_factory=dict)
    descriptions: list[Description] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """About files that the user named."""
    warnings: list[str] = field(default_factory=list)
    """About installed plug-ins: a broken one must not stop other work."""
    _identities: dict[tuple[str, str], object] = field(default_factory=dict)

    def add(self, found: Found, version: str, origin: str) -> None:
        for description, code in found:
            key = description.kind, description.name
            identity = code.function.__code__ if isinstance(code, SolverPlugin) else code
            if key not in self._identities:
                self._identities[key] = identity
                self.descriptions.append(replace(description, version=version, origin=origin))
                if isinstance(code, SolverPlugin):
                    self.solvers[description.name] = code
            elif self._identities[key] != identity:
                raise UsageError(f"two plug-ins are named {description.name}")

    def leave_out(self, entry: EntryPoint, error: BaseException) -> None:
        self.warnings.append(f"The installed plug-in {entry.value} is left out: {type(error).__name__}: {error}")


def installed() -> list[EntryPoint]:
    everything = entry_points()
    return [entry for group in _GROUPS for entry in everything.select(group=group)]


def load_plugins(files: Sequence[str]) -> Loaded:
    """Installed plug-ins are imported first, so that a file can build on their families. The files' names win."""
    loaded, imported = Loaded(), []
    for entry in installed():
        try:
            imported.append((entry, _found_by(entry.load)))
        except (Exception, SystemExit) as error:
            loaded.leave_out(entry, error)
    for file in files:
        try:
            loaded.add(_found_by(partial(_run_file, Path(file))), file_version(Path(file)), file)
        except (Exception, SystemExit) as error:
            loaded.errors.append(described(error, file))
    for entry, found in imported:
        try:
            loaded.add(found, package_version(entry), entry.value)
        except (UsageError, OSError) as error:
            loaded.leave_out(entry, error)
    return loaded


def load_families(descriptions: Iterable[Description]) -> None:
    """Run the code that defines these families, so that this process can read, verify and draw their puzzles."""
    origins = dict.fromkeys(each.origin for each in descriptions if each.kind == "family")
    entries = {entry.value: entry for entry in installed()} if origins else {}
    for origin in sorted(origins, key=lambda origin: origin not in entries):
        try:
            _ = entries[origin].load() if origin in entries else _run_file(Path(origin))
        except (Exception, SystemExit) as error:
            raise UsageError(f"a plug-in can't be loaded: {described(error, origin)}") from None


def _found_by(load: Callable[[], object]) -> Found:
    """The plug-ins in the module or object that is loaded, and the heuristics and families that loading defines."""
    before = dict(defined)
    holder = load()
    values = [holder, *vars(holder).values()]
    found: Found = [(each.description, each) for each in values if isinstance(each, SolverPlugin)]
    for key, definition in defined.items():
        if definition is not before.get(key) or any(definition.code is each for each in values):
            found.append((definition.description, Path(definition.file).resolve()))
    if not found:
        raise UsageError("no function here has @puzzlemill.solver() or .heuristic(), and no class has .family()")
    return found


def _run_file(path: Path) -> ModuleType:
    """As if it were a script: the modules beside it can be imported. No bytecode is cached that could go stale."""
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    name = f"puzzlemill_plugin_{next(_module_numbers)}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module
