"""Printing the catalogue of solvers."""

from collections.abc import Mapping

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import print_table, say

from puzzlemill.core.solver import Algorithm, Parameter

_FIELDS = ("name", "family", "summary", "optimal", "randomised", "version", "plugin", "parameters")


def print_solvers(catalogue: Mapping[str, Mapping[str, Algorithm]], style: str) -> None:
    by_name: dict[str, dict[str, Algorithm]] = {}
    for family, known in catalogue.items():
        for name, algorithm in known.items():
            by_name.setdefault(name, {})[family] = algorithm
    if style != "table":
        write_records(style, _FIELDS, (_record(name, *entry) for name, on in by_name.items() for entry in on.items()))
        return
    solvers: dict[tuple[str, ...], list[str]] = {}
    parameters: dict[tuple[str, ...], list[str]] = {}
    for name, on in by_name.items():
        for family, each in on.items():
            solvers.setdefault((name, each.summary, each.optimal, "yes" if each.randomised else "no"), []).append(
                family
            )
            for key, parameter in each.parameters.items():
                row = (name, key, str(parameter.default), parameter.accepts, parameter.help)
                parameters.setdefault(row, []).append(family)

    def rows(found: dict[tuple[str, ...], list[str]]) -> list[list[str]]:
        return [
            [name, "all" if len(on) == len(catalogue) > 1 else ", ".join(on), *rest]
            for (name, *rest), on in found.items()
        ]

    print_table(["Solver", "*Families", "*What it does", "Optimal", "Seeded"], rows(solvers))
    say("")
    print_table(["Solver", "*Families", "Parameter", "Default", "*Values", "*Meaning"], rows(parameters))


def _record(name: str, family: str, algorithm: Algorithm) -> dict[str, object]:
    parameters = {key: _described(parameter) for key, parameter in algorithm.parameters.items()}
    known = {**vars(algorithm), "name": name, "family": family, "parameters": parameters}
    return {field: known[field] for field in _FIELDS}


def _described(parameter: Parameter) -> dict[str, object]:
    return {"default": parameter.default, "accepts": parameter.accepts, "help": parameter.help}
