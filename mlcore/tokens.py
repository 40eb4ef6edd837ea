"""A question as a sequence of tokens: words, Chinese characters, numbers and the symbols of its formulas."""

import re
import unicodedata
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

from mlcore.markup import lexer
from mlcore.markup.segments import Segment, split

CHINESE = "\u3400-\u9fff"
PROSE = re.compile(rf"[{CHINESE}]|\d+(?:[.．]\d+)?|[^\W\d_{CHINESE}\u00b2\u00b3\u00b9\u2070-\u218f\u2460-\u24ff]+|\S")
_PATTERNS = {"text": PROSE, "formula": lexer.TOKEN}
_GROUPING = frozenset("{}")  # so that x^{2}, {{x}^{2}} and x^2 read alike
_MARKS = {"blank": "_", "image": "[image]", "unconverted": "[image]", "table": "[table]"}


class Span(NamedTuple):
    field: str
    start: int
    end: int


remembered = lru_cache(maxsize=1 << 16)  # a bank has few distinct tokens


@remembered
def normal(token: str) -> str:
    """The usual spelling of a token, or nothing if it has no meaning."""
    if token in lexer.SILENT or token in _GROUPING:
        return ""
    if token not in lexer.SAME:
        token = unicodedata.normalize("NFKC", token).strip()
    token = lexer.SAME.get(token, token)
    return token if token.startswith("\\") else token.casefold()


def words(text: str, places: list[tuple[int, int]] | None = None) -> list[str]:
    """The tokens of one field. Their starts and ends are added to `places`, which takes time."""
    found: list[str] = []
    spans: list[tuple[int, int]] = []
    for kind, start, end, value in split(text):
        if pattern := _PATTERNS.get(kind):
            found += pattern.findall(text, start, end)
            if places is not None:
                spans += map(re.Match.span, pattern.finditer(text, start, end))
        else:
            found.append(_mark(kind, value))
            spans.append((start, end))
    found = list(map(normal, found))
    if places is not None:
        places += compress(spans, found)
    return list(filter(None, found))


def located(text: str) -> list[tuple[str, int, int]]:
    places: list[tuple[int, int]] = []
    return [(word, *place) for word, place in zip(words(text, places), places, strict=True)]


def of(text: str, segment: Segment) -> list[tuple[str, int, int]]:
    kind, start, end, value = segment
    if kind in _PATTERNS:
        return within(text, start, end, _PATTERNS[kind])
    return [(token, start, end)] if (token := normal(_mark(kind, value))) else []


def within(text: str, start: int, end: int, pattern: re.Pattern[str]) -> list[tuple[str, int, int]]:
    return [(token, *match.span()) for match in pattern.finditer(text, start, end) if (token := normal(match[0]))]


def _mark(kind: str, value: str) -> str:
    return value if kind == "symbol" else _MARKS.get(kind, "")
