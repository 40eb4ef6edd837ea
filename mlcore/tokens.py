"""A question as a sequence of tokens: words, Chinese characters, numbers and the symbols of its formulas."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mlcore.markup import lexer
from mlcore.markup.segments import Segment, split

CHINESE = "\u3400-\u9fff"
PROSE = re.compile(rf"[{CHINESE}]|\d+(?:[.．]\d+)?|[^\W\d_{CHINESE}\u00b2\u00b3\u00b9\u2070-\u218f\u2460-\u24ff]+|\S")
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


def words(text: str) -> list[str]:
    """The tokens of one field. This is the fast path; `located` also says where they are."""
    found: list[str] = []
    for kind, start, end, value in split(text):
        if kind == "text":
            found += PROSE.findall(text, start, end)
        elif kind == "formula":
            found += lexer.TOKEN.findall(text, start, end)
        elif mark := _mark(kind, value):
            found.append(mark)
    return list(filter(None, map(normal, found)))


def located(text: str) -> Iterator[tuple[str, int, int]]:
    """The same tokens as `words`, each with its start and end."""
    for segment in split(text):
        yield from of(text, segment)


def of(text: str, segment: Segment) -> list[tuple[str, int, int]]:
    kind, start, end, value = segment
    if kind in ("text", "formula"):
        return within(text, start, end, PROSE if kind == "text" else lexer.TOKEN)
    return [(token, start, end)] if (token := normal(_mark(kind, value))) else []


def within(text: str, start: int, end: int, pattern: re.Pattern[str]) -> list[tuple[str, int, int]]:
    return [(token, *match.span()) for match in pattern.finditer(text, start, end) if (token := normal(match[0]))]


def _mark(kind: str, value: str) -> str:
    return value if kind == "symbol" else _MARKS.get(kind, "")
