"""Runs plug-ins' code, to find what they define. Only families are ever loaded outside a solver process."""

import builtins
import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from puzzlemill.core.catalogue import Description, Origin
from puzzlemill.core.errors import UsageError
from puzzlemill.plugins.definitions import defined
from puzzlemill.plugins.guards import described, file_of
from puzzlemill.plugins.origins import installed, version_of
from puzzlemill.plugins.solvers import SolverPlugin, given_name, solver
from puzzlemill.plugins.versions import package_version
from puzzlemill.search.runner import Search

_module_numbers = count()


@dataclass
class Loaded:
    """What one origin holds."""

    version: str = ""
    descriptions: list[Description] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    """Where each is defined. A plug-in that two files import is one plug-in, and no clash of names."""
    searches: dict[str, Search] = field(default_factory=dict)
    """The solvers' code, by name."""
    error: str = ""
    answer: Any = None
    """What a task over its module has returned."""

    def add(self, description: Description, place: str) -> None:
        if description not in self.descriptions:
            self.descriptions.append(description)
            self.places.append(place)


def load(origin: Origin, *, guest: bool = False, task: Callable[[ModuleType], Any] | None = None) -> Loaded:
    """A `guest` shares this process with other plug-ins, so the modules beside its file stay its own.

    With a task, only that is run over the file's module, and its result is the `answer`.
    """
    version = "" if origin.kind == "installed" else version_of(origin)
    try:
        if task:
            return Loaded(version=version, answer=task(_run_file(origin, guest)))
        loaded = _load_program(origin) if origin.kind == "program" else _load_python(origin, guest)
        if origin.kind == "installed":
            version = package_version(installed()[origin.location])
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return Loaded(version=version, error=described(error, origin.location))
    return replace(loaded, version=version)


def load_families(origins: Iterable[Origin]) -> None:
    """Run the code that defines these families, so that this process can read, verify and draw their puzzles."""
    for origin in origins:
        if error := load(origin, guest=True).error:
            raise UsageError(f"a plug-in can't be loaded: {error}")


def _load_program(origin: Origin) -> Loaded:
    from puzzlemill.plugins.programs import Program

    program = Program(origin)
    return Loaded(descriptions=[program.description], places=[origin.location], searches={origin.name: program})


def _load_python(origin: Origin, guest: bool) -> Loaded:
    before, loaded, token = dict(defined), Loaded(), given_name.set(origin.name)
    try:
        holder = installed()[origin.location].load() if origin.kind == "installed" else _run_file(origin, guest)
        values = [holder, *vars(holder).values()]
        solvers = [one_solver(holder)] if origin.name else [each for each in values if isinstance(each, SolverPlugin)]
    finally:
        given_name.reset(token)
    for plugin in solvers:
        _add_solver(loaded, plugin)
    for key, definition in () if origin.name else defined.items():
        if definition is not before.get(key) or any(definition.code is each for each in values):
            loaded.add(definition.description, str(Path(definition.file).resolve()))
    if not loaded.descriptions:
        raise UsageError(
            "no function here has @puzzlemill.solver() or .heuristic(), and no class has .family(); "
            "to run a plain function `solve`, give it a name: --plugin NAME=FILE"
        )
    return loaded


def _add_solver(loaded: Loaded, plugin: SolverPlugin) -> None:
    if loaded.searches.setdefault(plugin.description.name, plugin.search) != plugin.search:
        raise UsageError(f"two plug-ins are named {plugin.description.name}")
    loaded.add(plugin.description, str(Path(file_of(plugin.function)).resolve()))


def one_solver(module: ModuleType) -> SolverPlugin:
    """The only function under `@solver`, or else the one called `solve`."""
    marked = {id(each): each for each in vars(module).values() if isinstance(each, SolverPlugin)}
    chosen = next(iter(marked.values())) if len(marked) == 1 else getattr(module, "solve", None)
    if isinstance(chosen, SolverPlugin):
        return chosen
    if marked:
        raise UsageError(f"there are {len(marked)} solvers here; call the one to run `solve`")
    if not callable(chosen) or not inspect.isfunction(inspect.unwrap(chosen)):
        raise UsageError("there is no function `solve` here, and none with @puzzlemill.solver()")
    if chosen.__module__ == "puzzlemill.api":
        raise UsageError("`solve` here is Puzzlemill's own; define a function of that name")
    return solver()(chosen)


def _run_file(origin: Origin, guest: bool) -> ModuleType:
    """As if it were a script: the modules beside it can be imported. No bytecode is cached that could go stale."""
    path, name = Path(origin.location), f"puzzlemill_plugin_{next(_module_numbers)}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if guest:
        vars(module)["__builtins__"] = _PrivateImports(f"{name}_folder", path.parent).builtins
    else:
        sys.path.insert(0, str(path.parent))
        sys.dont_write_bytecode = True
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


class _PrivateImports:
    """Lets plug-ins share a process although each has, say, a `helpers.py`.

    Code that runs with these `builtins` gets `package.helpers` for `import helpers`, however late it asks.
    """

    def __init__(self, package: str, folder: Path) -> None:
        self._package, self._folder = package, str(folder)
        self._own: dict[str, bool] = {"puzzlemill": False}
        self.builtins = vars(builtins) | {"__import__": self._import}
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [self._folder]
        sys.modules[package] = module_from_spec(spec)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, _: ModuleType | None = None, /) -> ModuleSpec | None:
        """Python asks this about every import. The helpers' own imports must be private too."""
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{self._package}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self.builtins)
        return spec

    def _import(self, name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        if level or not self._has(top):
            return builtins.__import__(name, scope, local, fromlist, level)
        module = builtins.__import__(f"{self._package}.{name}", scope, local, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{top}"]

    def _has(self, top: str) -> bool:
        """As in Python, a folder without `__init__.py` counts only if nothing else has its name."""
        if top not in self._own:
            spec = PathFinder.find_spec(top, [self._folder])
            self._own[top] = spec is not None and (spec.has_location or find_spec(top) is None)
        return self._own[top]


class _Loader(SourceFileLoader):
    """Reads the source each time: cached bytecode misses an edit within the same second."""

    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(compile(self.get_data(self.path), self.path, "exec"), vars(module))
