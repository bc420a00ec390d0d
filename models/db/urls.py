"""Service URLs, and keeping their passwords out of sight."""

import re
from urllib.parse import unquote

from puzzlemill.core.errors import UsageError

_PASSWORD = re.compile(r"(://[^\s:/@]*:|\bpassword=)((?<=:)\S*(?=@)|(?<==)[^\s&]+)", re.IGNORECASE)
_DISTINCT_LENGTH = 12
"""A password of this length is nothing else, wherever it stands."""
_SHORTEST_SECRET = 6
"""A shorter password, like a plain word or number, is hidden only where the text calls it a password."""
_secrets: set[re.Pattern[str]] = set()


def check_url(url: str, option: str, schemes: tuple[str, ...]) -> None:
    """Refuse a URL that a driver would misread, and note its password for `mask`."""
    scheme, separator, rest = url.partition("://")
    also_reserved = r"\[\]" if scheme.startswith("redis") else ""
    if not separator or scheme.partition("+")[0] not in schemes:
        raise UsageError(f"{option} must be a URL that begins with {' or '.join(f'{name}://' for name in schemes)}")
    if not rest.startswith("/") and re.search(rf"[@/?#\s{also_reserved}]", rest.rpartition("@")[0]):
        codes = "%40 for @, %2F for /, %3F for ?, %23 for #, %5B for [, %5D for ], %25 for %"
        raise UsageError(f"the password in {option} must be percent-encoded: {codes}")
    for _, password in _PASSWORD.findall(url):
        _secrets.update(map(_pattern_for, (password, unquote(password))) if password else ())


def mask(text: str) -> str:
    """The text without the passwords of any URL in it, or of any URL that was checked."""
    text = _PASSWORD.sub(r"\1***", text)
    for secret in tuple(_secrets):
        text = secret.sub(r"\1***", text)
    return text


def _pattern_for(password: str) -> re.Pattern[str]:
    """Where this text is the password. Stars in `tests/latest.csv` would spoil the path, and give `test` away."""
    if len(password) >= _DISTINCT_LENGTH:
        return re.compile(f"(){re.escape(password)}")
    whole = rf"{re.escape(password)}(?![\w/\\-]|\.\w)"
    if password.isalpha() or password.isdigit() or len(password) < _SHORTEST_SECRET:
        return re.compile(rf"((?i:password|passwd|\bauth)(?: is)?\W{{1,4}}){whole}")
    return re.compile(rf"(?<![\w/\\.-])(){whole}")
