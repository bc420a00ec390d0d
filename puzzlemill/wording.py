"""Figures and users' text, made fit to show."""


def printable(text: str) -> str:
    """The text with its control characters written as escapes, so that it can't steer a terminal."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"


def seconds_text(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 0.9995:
        return f"{seconds * 1000:.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f} ms"
    return (
        f"{seconds:.2f} s"
        if seconds < 60
        else f"{seconds / 60:.1f} min"
        if seconds < 7200
        else f"{seconds / 3600:.1f} h"
    )


def bytes_text(size: float | None) -> str:
    if size is None:
        return ""
    unit, scale = ("GB", 1 << 30) if size >= 1 << 30 else ("MB", 1 << 20) if size >= 1 << 20 else ("KB", 1 << 10)
    return f"{size / scale:.{1 if size < 10 * scale else 0}f} {unit}"


def count_text(count: float | None) -> str:
    return "" if count is None else f"{count:,.1f}".removesuffix(".0")


def puzzle_label(path: str, index: int, name: str | None) -> str:
    """Enough to find a puzzle again. The first of a file needs no number."""
    return " ".join(filter(None, [path, f"#{index}" if index > 1 or name else "", name]))
