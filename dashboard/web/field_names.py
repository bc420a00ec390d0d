"""The library's messages name options of the command line. On the page they name its fields."""

import re

_FIELDS = {
    "batch": "Batch",
    "compare": "Compare",
    "family": "Family",
    "goal": "Goal",
    "input-format": "Input format",
    "measure": "Measure",
    "puzzle": "Puzzle",
    "red": "Red car",
    "size": "Size",
    "solver": "Solver",
    "split": "Split",
    "status": "Status",
}
_WITH_VALUE = re.compile(r"(?<!\S)--(input-format|measure|goal(?= (?:blank-|snail|in-file))) ([\w-]+)")
_OPTION = re.compile(rf"(?<!\S)(?:`report )?--({'|'.join(_FIELDS)})\b(?: A B)?`?")


def with_field_names(text: str) -> str:
    """`give --size` becomes `give the field “Size”`, and `--goal snail` becomes `the goal snail`."""

    def article(match: re.Match[str]) -> str:
        return "The" if not match.start() or match.string[: match.start()].endswith(". ") else "the"

    text = _WITH_VALUE.sub(lambda match: f"{article(match)} {_FIELDS[match[1]].lower()} {match[2]}", text)
    return _OPTION.sub(lambda match: f"{article(match)} field “{_FIELDS[match[1]]}”", text)
