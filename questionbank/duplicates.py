"""Telling whether two questions are the same, or nearly."""

import re
from hashlib import blake2b
from typing import Generic, TypeVar
from zlib import crc32

from rapidfuzz.fuzz import ratio

T = TypeVar("T")

SIMILAR = 90  # out of 100
_NOTHING = "0" * 8
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def fingerprint(stem: str, options: list[str], answer: str, solution: str) -> str:
    """Digests of what is asked (16 digits), of the answer (8) and of the solution (8). Spacing does not count."""
    asked = " ".join(" \0 ".join((stem, *options)).split())
    return blake2b(asked.encode(), digest_size=8).hexdigest() + _short(answer) + _short(solution)


def _short(text: str) -> str:
    return f"{crc32(''.join(text.split()).encode()):08x}" if text else _NOTHING


def asked(mark: str) -> str:
    """The part of a fingerprint that stands for the stem and options."""
    return mark[:16]


def same_question(one: str, other: str) -> bool:
    """A missing answer or solution makes no new question. A different one does: the figures may have differed."""
    return asked(one) == asked(other) and all(
        one[part] == other[part] or _NOTHING in (one[part], other[part]) for part in (slice(16, 24), slice(24, 32))
    )


def unrelated(one: str, other: str) -> bool:
    """Whether two stems are too far apart for one to be a correction of the other."""
    return ratio(one[:1000], other[:1000]) < 60


class Copies(Generic[T]):
    """Things by their questions' fingerprints."""

    def __init__(self) -> None:
        self._exact: dict[str, T] = {}
        self._alike: dict[str, tuple[str, ...]] = {}

    def add(self, mark: str, thing: T) -> None:
        if mark not in self._exact:
            self._exact[mark] = thing
            # Thousands may ask "Find the shaded area", and the search among them must stay short.
            self._alike[asked(mark)] = (*self._alike.get(asked(mark), ())[-50:], mark)

    def find(self, mark: str) -> T | None:
        if mark in self._exact:
            return self._exact[mark]
        for other in self._alike.get(asked(mark), ()):
            if same_question(mark, other):
                return self._exact[other]
        return None


class NearCopies(Generic[T]):
    """Finds an earlier stem that differs only in its numbers or a few characters, in constant time."""

    def __init__(self) -> None:
        self._latest: dict[int, tuple[str, T]] = {}

    def meet(self, stem: str, thing: T) -> T | None:
        """Remember this stem, and return the thing of an earlier one like it."""
        text = stem if len(stem) <= 160 else stem[:80] + stem[-80:]
        letters = _NOT_LETTERS.sub("", text)
        # A small change leaves alone all the letters, or the first few, or the last few.
        keys = dict.fromkeys((hash(letters), hash(letters[:16]), hash(letters[-16:])), (text, thing))
        earlier = filter(None, map(self._latest.get, keys))
        found = next((other for its_text, other in earlier if ratio(text, its_text, score_cutoff=SIMILAR)), None)
        self._latest.update(keys)
        return found
