"""Finding plug-ins, in files and by entry point, and hashing their code. Only a solver process does this."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from puzzlemill.core.errors import UsageError
from puzzlemill.plugins.plugin import Description, Plugin, described

ENTRY_POINTS = "puzzlemill.solvers"


@dataclass
class Loaded:
    plugins: dict[str, Plugin] = field(default_factory=dict)
    descriptions: list[Description] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """About files that the user named."""
    warnings: list[str] = field(default_factory=list)
    """About installed plug-ins: a broken one must not stop other work."""

    def add(self, holder: object, files: Iterable[Path]) -> None:
        """Add a plug-in, or those of a module, versioned by the content of these files."""
        found = [each for each in (holder, *vars(holder).values()) if isinstance(each, Plugin)]
        if not found:
            raise UsageError("no function here has @puzzlemill.solver()")
        contents = sorted(path.read_bytes().replace(b"\r\n", b"\n") for path in files)
        version = hashlib.blake2b(b"\0".join(contents), digest_size=8).hexdigest()
        for plugin in found:
            if plugin.name not in self.plugins:
                self.plugins[plugin.name] = plugin
                self.descriptions.append(plugin.describe(version))
            elif self.plugins[plugin.name].function.__code__ != plugin.function.__code__:
                raise UsageError(f"two plug-ins are named {plugin.name}")


def load_plugins(files: Sequence[str]) -> Loaded:
    loaded = Loaded()
    for number, file in enumerate(files):
        try:
            loaded.add(_run_file(Path(file), f"puzzlemill_plugin_{number}"), _with_imports(Path(file)))
        except (Exception, SystemExit) as error:
            loaded.errors.append(described(error, file))
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            loaded.add(entry.load(), _package_files(entry))
        except (Exception, SystemExit) as error:
            loaded.warnings.append(f"The installed plug-in {entry.value} is left out: {type(error).__name__}: {error}")
    return loaded


def _run_file(path: Path, name: str) -> ModuleType:
    """As if it were a script: the modules beside it can be imported. No bytecode is cached that could go stale."""
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _with_imports(file: Path) -> list[Path]:
    """The file, and every file of its folder that it imports, however indirectly or late."""
    files = [file]
    for path in files:
        with suppress(SyntaxError):
            for module in list(_imported(path, file.parent)):
                for candidate in (module.with_name(f"{module.name}.py"), module / "__init__.py"):
                    if candidate.is_file() and candidate not in files:
                        files.append(candidate)
    return files


def _imported(path: Path, root: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base, prefix = root, ""
            if isinstance(node, ast.ImportFrom):
                base, prefix = path.parents[node.level - 1] if node.level else root, node.module or ""
            for alias in node.names:
                parts = f"{prefix}.{alias.name}".strip(".").split(".")
                if parts[0] != "puzzlemill":
                    yield from (base.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))


def _package_files(entry: EntryPoint) -> list[Path]:
    top = sys.modules[entry.module.partition(".")[0]]
    folders = getattr(top, "__path__", ())
    return [path for folder in folders for path in Path(folder).rglob("*.py")] or [Path(top.__file__ or "")]
