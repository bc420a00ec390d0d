"""Lets plug-ins share a process although each has, say, a `helpers.py`: its imports go to a package of its own."""

import builtins
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any


class PrivateImports:
    """Code that runs with these `builtins` gets `package.helpers` for `import helpers`, however late it asks."""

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
