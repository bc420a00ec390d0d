"""Printing the catalogue of solvers."""

from collections.abc import Callable, Mapping, Sequence

from puzzlemill.cli.render.output import write_records
from puzzlemill.cli.render.terminal import note, print_table, say
from puzzlemill.core.solving.solver import Algorithm, Parameter

Texts = tuple[str, ...]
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
        rows = (
            [name, families, *rest]
            for name, on in chosen.items()
            for families, rest in _merged(
                on, len(catalogue), lambda each: [(*_traits(each), ", ".join(each.parameters))]
            )
        )
        print_table(["Solver", "*Families", "*What it does", "*Optimal", "Seeded", "*Parameters"], rows)
        note("`puzzlemill solvers astar` describes a solver's parameters.", "dim")


def _print_solver(name: str, on: Mapping[str, Algorithm], family_count: int) -> None:
    def settings(algorithm: Algorithm) -> list[Texts]:
        return [(key, str(each.default), each.accepts, each.help) for key, each in algorithm.parameters.items()]

    traits = _merged(on, family_count, lambda each: [_traits(each)])
    print_table(
        ["Solver", "*Families", "*What it does", "*Optimal", "Seeded"], ([name, its, *rest] for its, rest in traits)
    )
    if found := sorted(_merged(on, family_count, settings), key=lambda pair: pair[1][0]):
        say("")
        alike = len({families for families, _ in found}) == 1
        rows = ([key, "" if alike else families, *rest] for families, (key, *rest) in found)
        print_table(["Parameter", "*Families", "Default", "*Values", "*Meaning"], rows)


def _traits(algorithm: Algorithm) -> Texts:
    return algorithm.summary, algorithm.optimal, "yes" if algorithm.randomised else "no"


def _merged(
    on: Mapping[str, Algorithm], family_count: int, describe: Callable[[Algorithm], list[Texts]]
) -> list[tuple[str, Texts]]:
    """Each description once, after the families that it holds for."""
    found: dict[Texts, list[str]] = {}
    for family, algorithm in on.items():
        for texts in describe(algorithm):
            found.setdefault(texts, []).append(family)
    return [("all" if len(its) == family_count > 1 else ", ".join(its), texts) for texts, its in found.items()]


def _record(name: str, family: str, algorithm: Algorithm) -> dict[str, object]:
    parameters = {key: _described(parameter) for key, parameter in algorithm.parameters.items()}
    known = {**vars(algorithm), "name": name, "family": family, "parameters": parameters}
    return {field: known[field] for field in _FIELDS}


def _described(parameter: Parameter) -> dict[str, object]:
    return {"default": parameter.default, "accepts": parameter.accepts, "help": parameter.help}
