"""Paths of knowledge points, as people write them in one piece of text."""

import re
from collections.abc import Sequence
from functools import lru_cache

import orjson

from questionbank.formats.record import Path

# A separator inside a formula or brackets is part of a name, as in "y = 1/x (x > 0)".
_ENCLOSED = r"\$[^$]*\$|\([^()]*\)|（[^（）]*）|\[[^\[\]]*\]"


def _splitter(separator: str) -> re.Pattern[str]:
    return re.compile(rf"{_ENCLOSED}|({separator})")


_TAGS = _splitter(r"[;；\n]|\s\|\s|\|\|")
# The first kind that occurs is the one in use, so "a -> b > 0" has two levels.
_LEVELS = [_splitter(mark) for mark in (r"-+>|—+>|=>|→|::|[»›]", r"\s[>＞]+\s", r"[>＞]+", r"\s/\s")]
COMMAS = _splitter(r"[,，、|]")


def pieces(text: str, splitter: re.Pattern[str]) -> list[str]:
    """The text between separators, and the separators, in turn."""
    found: list[str] = []
    start = 0
    for match in splitter.finditer(text):
        if match[1]:
            found += text[start : match.start()], match[1]
            start = match.end()
    return [*found, text[start:]]


def split_tags(text: str) -> list[str]:
    return [tag for piece in pieces(text, _TAGS)[::2] if (tag := piece.strip())]


def split_levels(text: str) -> Path:
    for splitter in _LEVELS:
        if len(parts := pieces(text, splitter)[::2]) > 1:
            return tuple(name for part in parts if (name := part.strip()))
    return (text.strip(),)


def join_levels(path: Sequence[str]) -> str:
    return " > ".join(path)


def write_tags(paths: Sequence[Path | str]) -> str:
    """A cell that reads back as exactly these paths: plain where that is safe in any tree, and JSON otherwise."""
    if all(map(_safe_in_plain, paths)):
        return "; ".join(path if isinstance(path, str) else join_levels(path) for path in paths)
    return orjson.dumps(paths).decode()


_RISKY = re.compile(r"[;；\r\n<>＞→»›|,，$\[\]]|::|\s/\s|、.*\0")


@lru_cache(maxsize=10_000)
def _safe_in_plain(path: Path | str) -> bool:
    if isinstance(path, str):
        return True
    text = join_levels(path)
    # A name by itself would be looked for all over the tree.
    return len(path) > 1 and not _RISKY.search("\0".join(path)) and split_levels(text) == path and _balanced(text)


def _balanced(text: str) -> bool:
    return text.count("(") == text.count(")") and text.count("（") == text.count("）")
