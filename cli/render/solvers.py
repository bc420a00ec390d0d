"""Printing the catalogue of solvers."""

from collections.abc import Callable, Mapping, Sequence

from puzzlemill.analysis.text_table import Phrase, TextCell, TextTable, Word
from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import print_table, say
from puzzlemill.core.solving.solver import Algorithm, Parameter

Cells = tuple[TextCell, ...]
_FIELDS = ("name", "family", "summary", "optimal", "randomised", "version", "plugin", "parameters")


def print_solvers(catalogue: Mapping[str, Mapping[str, Algorithm]], names: Sequence[str], style: str) -> None:
    """Every solver in brief, or the named ones with what their parameters mean."""
    by_name: dict[str, dict[str, Algorithm]] = {}
    for family, known in catalogue.items():
        for name, algorithm in known.items():
            by_name.setdefault(name, {})[family] = algorithm
    chosen = {name: by_name[name] for name in names or by_name}
    if style != "table":
        write_records(style, _FIELDS, (_record(name, *entry) for name, on in chosen.items() for entry in on.items()))
    elif names:
        for number, (name, on) in enumerate(chosen.items()):
            if number:
                say("")
            _print_solver(name, on, len(catalogue))
    else:
        rows = [
            [Word("Solver", name), Phrase("Families", families), *rest]
            for name, on in chosen.items()
            for families, rest in _merged(on, len(catalogue), _in_brief)
        ]
        print_table(TextTable(rows, ["`puzzlemill solvers astar` describes a solver's parameters."]))


def _print_solver(name: str, on: Mapping[str, Algorithm], family_count: int) -> None:
    traits = _merged(on, family_count, lambda each: [_traits(each)])
    print_table(TextTable([[Word("Solver", name), Phrase("Families", its), *rest] for its, rest in traits]))
    if found := sorted(_merged(on, family_count, _settings), key=lambda pair: pair[1][0].text):
        say("")
        alike = len({families for families, _ in found}) == 1
        print_table(TextTable([[key, Phrase("Families", "" if alike else its), *rest] for its, (key, *rest) in found]))


def _traits(algorithm: Algorithm) -> Cells:
    seeded = "yes" if algorithm.randomised else "no"
    return Phrase("What it does", algorithm.summary), Phrase("Optimal", algorithm.optimal), Word("Seeded", seeded)


def _in_brief(algorithm: Algorithm) -> list[Cells]:
    return [(*_traits(algorithm), Phrase("Parameters", ", ".join(algorithm.parameters)))]


def _settings(algorithm: Algorithm) -> list[Cells]:
    return [
        (
            Word("Parameter", key),
            Word("Default", str(each.default)),
            Phrase("Values", each.accepts),
            Phrase("Meaning", each.help),
        )
        for key, each in algorithm.parameters.items()
    ]


def _merged(
    on: Mapping[str, Algorithm], family_count: int, describe: Callable[[Algorithm], list[Cells]]
) -> list[tuple[str, Cells]]:
    """Each description once, after the families that it holds for."""
    found: dict[Cells, list[str]] = {}
    for family, algorithm in on.items():
        for cells in describe(algorithm):
            found.setdefault(cells, []).append(family)
    return [("all" if len(its) == family_count > 1 else ", ".join(its), cells) for cells, its in found.items()]


def _record(name: str, family: str, algorithm: Algorithm) -> dict[str, object]:
    parameters = {key: _described(parameter) for key, parameter in algorithm.parameters.items()}
    known = {**vars(algorithm), "name": name, "family": family, "parameters": parameters}
    return {field: known[field] for field in _FIELDS}


def _described(parameter: Parameter) -> dict[str, object]:
    return {"default": parameter.default, "accepts": parameter.accepts, "help": parameter.help}
