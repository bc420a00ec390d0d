"""Telling what a file holds: puzzles in one of the families' formats, or something else, such as source code.

The format that fits best wins. In a tie, the one that reads a legal puzzle does.
"""

import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from pathlib import PurePath

from puzzlemill.core import registry
from puzzlemill.core.errors import UsageError
from puzzlemill.core.puzzle.formats import MIN_FIT, Entry, Format, ReadOptions, Refusal
from puzzlemill.core.puzzle.text import CHUNK_BYTES, Line, Text
from puzzlemill.reading.lines import MAX_NESTING, TOO_DEEP, holds_objects, words_in
from puzzlemill.reading.readings import Reading, judge, until_refused

_FIRST_LINES = 64
"""Judging is slower than reading, so it stops here if just one format fits this many lines perfectly."""
_NAMES = {
    "hidden": r"\..*|__MACOSX|__pycache__|~\$.*|.*~",
    "documentation": r"(readme|licen[cs]e|copying|changelog)(\..*)?",
    "source code": r"makefile|dockerfile|.*\.(py[ciwx]?|ipynb|[ch](pp|xx)?|cc|cs|java|kt|scala|[jt]sx?|go|rs|rb|hs"
    r"|sh|bat|li?sp|cl|clj|el|scm|rkt|pl|pro|ml|fs|erl|exs?|jl|m|r|lua|php|swift|dart|vb|pas|f90|cu|asm|sql|ps1)",
    "a program's data": r".*\.(pkl|pickle|p|joblib|np[yz]|h5|hdf5|pth?|ckpt|mat|ser|db|sqlite3?|prof)",
    "a settings file": r"requirements.*\.txt|.*\.(toml|ini|cfg|lock|ya?ml)",
    "a document or a picture": r".*\.(html?|css|tex|pdf|svg|png|jpe?g|gif|bmp|ico|docx?|pptx?|odt)",
    "a sound or a film": r".*\.(wav|mp[34]|ogg|flac|midi?|avi|mov|webm)",
    "a build file": r"cmake.*\.txt|.*\.(cmake|make|gradle|iml|sln|vcxproj|o|obj|class|jar|whl|exe|dll|so)",
}
_UNPRINTABLE = re.compile(r"[\x01-\x08\x0e-\x1f\ufffd]")


def all_formats(family: str | None = None) -> list[Format]:
    """The formats of one family, or of all."""
    families = registry.families() if family is None else [registry.family(family)]
    return [format for each in families for format in each.formats()]


def format_names() -> list[str]:
    """The names that `--input-format` takes."""
    return [format.name for format in all_formats()]


def allowed_formats(options: ReadOptions) -> list[Format]:
    """The formats that the options leave open. Raises `UsageError` if an option is wrong."""
    for option in registry.reading_options():
        if (text := vars(options)[option.name]) is not None:
            option.validate(text)
    formats = all_formats(options.family)
    if options.input_format is None:
        return formats
    if chosen := [format for format in formats if format.name == options.input_format]:
        return chosen
    owner = f"the family {options.family}" if options.family else "this version"
    names = ", ".join(format.name for format in formats)
    raise UsageError(f"unknown input format {options.input_format!r}; {owner} knows {names}")


def is_solution(content: str) -> bool:
    """Whether the text is a list of moves of some family."""
    return any(re.fullmatch(each.solution_pattern, content) for each in registry.families() if each.solution_pattern)


def family_of(format: Format) -> str:
    return next(each.name for each in registry.families() if format.name in (own.name for own in each.formats()))


def choose_format(text: Text, formats: Sequence[Format], options: ReadOptions) -> Format | None:
    """The best format, or None if all fit poorly. Raises `Refusal` if two fit equally and read different puzzles."""
    for format in formats:
        if format.suffix and (len(formats) == 1 or text.path.endswith(format.suffix)):
            return format
    fits = [format.fit(text.head[:_FIRST_LINES]) for format in formats]
    if fits.count(1) != 1 and len(text.head) > _FIRST_LINES:
        fits = [format.fit(text.head) for format in formats]
    if max(fits) <= (0 if options.input_format else MIN_FIT):
        return None
    rivals = [format for format, fit in zip(formats, fits, strict=True) if fit == max(fits)]
    # A user's format fits only what it reads. It gives way to one of ours that reads a puzzle too, and to no other.
    users = [format for format, fit in zip(formats, fits, strict=True) if format.suffix and fit]
    if users and not any(_reads(text, each, options) for each in rivals):
        return users[0]
    # Some lines of a JSON object may look like a grid by chance, but then not from the first.
    doubtful = max(fits) < 1 and not options.input_format and holds_objects(text.head)
    if len(rivals) == 1 and not doubtful:
        return rivals[0]
    firsts = {format: _first_puzzle(text, format, options) for format in rivals}
    readings = [Reading(partial(firsts.__getitem__, each), option=f"--input-format {each.name}") for each in rivals]
    [verdict] = judge(_first_line(text), readings)
    chosen = next((format for format in rivals if firsts[format] is verdict), None)
    if chosen is None and isinstance(verdict, Refusal):
        raise verdict
    return None if doubtful and isinstance(verdict, Refusal) else chosen


def advised_format(text: Text) -> Format | None:
    """The format that is nearest to a puzzle in an unsupported form."""
    return next((each for each in all_formats() if each.advice and each.advice.applies(text.head)), None)


def unsupported(text: Text, formats: Sequence[Format]) -> Refusal:
    """The refusal of a text that is in none of the formats."""
    brackets = re.findall(r"[][(){}]", "".join(line.text for line in text.head))
    if max(accumulate(1 if bracket in "[({" else -1 for bracket in brackets), default=0) > MAX_NESTING:
        cause = TOO_DEEP
    elif len(formats) < len(all_formats()) and choose_format(text, all_formats(), ReadOptions()):
        cause = f"not in the format {' or '.join(format.name for format in formats)}, which the options ask for"
    elif (nearest := advised_format(text)) and nearest.advice:
        lines = ", ".join(f"'{line}'" for line in nearest.advice.example.splitlines())
        cause = (
            f"this looks like {nearest.advice.puzzle}, but not in a supported format; "
            f"the nearest is {nearest.name}, with lines like {lines}"
        )
    else:
        cause = f"not in a supported format of {', '.join(registry.family_names())}; see docs/formats.md"
    return Refusal(_first_line(text), cause)


def _first_puzzle(text: Text, format: Format, options: ReadOptions) -> Entry | Refusal:
    items = until_refused(format.read(text, options))
    return next((item for item in items if not isinstance(item, Line)), Refusal(None, "there is no puzzle"))


def _reads(text: Text, format: Format, options: ReadOptions) -> bool:
    return isinstance(_first_puzzle(text, format, options), Entry)


def _first_line(text: Text) -> int:
    return next((line.number for line in text.head if line.text.strip()), 1)


def judge_name(path: str) -> str | None:
    """What kind of file this is, if its name shows that it is no puzzle."""
    name = PurePath(path).name
    return next((kind for kind, names in _NAMES.items() if re.fullmatch(names, name, re.IGNORECASE | re.DOTALL)), None)


def is_puzzle(text: Text) -> bool:
    """Whether some format fits, even if the puzzle is damaged."""
    return any(format.fit(text.head) > MIN_FIT for format in all_formats())


def has_legal_puzzle(text: Text) -> bool:
    """Whether a format that fits reads the first puzzle."""
    fitting = (format for format in all_formats() if format.fit(text.head) > MIN_FIT)
    return any(_reads(text, format, ReadOptions()) for format in fitting)


def is_binary(text: Text) -> bool:
    content = "\n".join(line.text for line in text.head).strip()
    return len(_UNPRINTABLE.findall(content)) > len(content) / 50


def judge_content(text: Text) -> str | None:
    """What the text is, if it is plainly no puzzle. A puzzle that only the options rule out is still a puzzle."""
    if is_puzzle(text):
        return None
    content = "\n".join(line.text for line in text.head).strip()
    if not content and text.size <= CHUNK_BYTES:
        return "empty"
    if is_binary(text):
        return "not text"
    if is_solution(content):
        return "a solution"
    if sum(map(len, words_in(content))) > 0.4 * len("".join(content.split())) and not advised_format(text):
        return "text without a board"
    return None
