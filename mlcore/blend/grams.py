"""The n-grams of a batch of questions, hashed, in five views. All of it is array arithmetic over the whole batch."""

import unicodedata
import zlib
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcore import tokens
from mlcore.questions import Question

VIEWS = TYPED, SHAPES, STEM, PROSE, MATHS = range(5)
VIEW_SHIFT = 21  # a key is its view, then this many bits of hash
KEYS = len(VIEWS) << VIEW_SHIFT
MOST_CHARACTERS = 3000  # read from one field; what a question is about is plain long before that
_WORD, _OPERATOR, _NUMBER, _OTHER = range(4)
_MIX = np.uint32(0x9E3779B1)


class Grams(NamedTuple):
    """Some occurrences of n-grams. Positions count tokens, or characters if `typed`, from the start of the batch."""

    keys: np.ndarray
    first: np.ndarray
    last: np.ndarray
    typed: bool = False


class Reading:
    def __init__(self, questions: Sequence[Question], *, located: bool = False) -> None:
        """Only a `located` reading can say where its tokens are."""
        self._places: list[tuple[int, int]] | None = [] if located else None
        self.fields = [[(name, text[:MOST_CHARACTERS]) for name, text in one.fields() if text] for one in questions]
        by_field = [[tokens.words(text, self._places) for _, text in fields] for fields in self.fields]
        self._field_lengths = [len(words) for own in by_field for words in own]
        self.lengths = np.array([sum(map(len, words)) for words in by_field], dtype=np.int64)
        self.starts = np.concatenate([[0], self.lengths.cumsum()])
        self.owners = np.repeat(np.arange(len(questions)), self.lengths)  # each token's question
        stems = np.array([len(words[0]) if one.stem else 0 for one, words in zip(questions, by_field, strict=True)])
        self._in_stem = np.arange(len(self.owners)) < (self.starts[:-1] + stems)[self.owners]

        flat = list(chain.from_iterable(chain.from_iterable(by_field)))
        self.distinct = list(dict.fromkeys(flat))
        numbers = {word: number for number, word in enumerate(self.distinct)}
        self.tokens = np.fromiter(map(numbers.__getitem__, flat), np.int64, len(flat))  # positions in `distinct`

        typed = ["".join(f"{text} " for _, text in fields) for fields in self.fields]
        self._characters = np.frombuffer("".join(typed).encode("utf-32-le", "surrogatepass"), np.uint32)
        self.typed_owners = np.repeat(np.arange(len(questions)), np.array([len(text) for text in typed], np.int64))

    def __len__(self) -> int:
        return len(self.fields)

    @cached_property
    def present(self) -> sparse.csr_array:
        """(questions, KEYS), 1 where the question holds the n-gram."""
        pairs = np.sort(self.occurrences)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        starts = np.searchsorted(pairs, np.arange(len(self) + 1) << 32).astype(np.int32)
        return sparse.csr_array((np.ones(len(pairs), np.float32), pairs.astype(np.int32), starts), (len(self), KEYS))

    @cached_property
    def occurrences(self) -> np.ndarray:
        """Each of `grams` as one number: its question, then its key."""
        owners = [(self.typed_owners if grams.typed else self.owners)[grams.first] for grams in self.grams]
        return np.concatenate(owners) << 32 | np.concatenate([grams.keys for grams in self.grams])

    @cached_property
    def places(self) -> np.ndarray:
        """(tokens, 2): each one's start and end in its field."""
        return np.fromiter(chain.from_iterable(self._places or ()), np.int64).reshape(-1, 2)

    @cached_property
    def field_names(self) -> list[str]:
        """Each token's."""
        names = (name for fields in self.fields for name, _ in fields)
        return list(chain.from_iterable(map(repeat, names, self._field_lengths)))

    @cached_property
    def typed_tokens(self) -> np.ndarray:
        """For each character, the token that it is in or, between tokens, the question's next or last one."""
        offsets = np.cumsum([0, *(len(text) + 1 for fields in self.fields for _, text in fields)])
        ends = np.repeat(offsets[:-1], self._field_lengths) + self.places[:, 1]
        following = np.bincount(ends, minlength=offsets[-1]).cumsum()
        last = np.where(self.lengths > 0, self.starts[1:] - 1, len(self.tokens))[self.typed_owners]
        return np.where(last < len(self.tokens), np.minimum(following, last), last)

    @cached_property
    def _kinds(self) -> np.ndarray:
        return np.array([_kinds(word) for word in self.distinct], np.uint32).reshape(-1, 3)[self.tokens]

    def token_keys(self) -> np.ndarray:
        return _key(SHAPES, self._kinds[:, 0])

    def words(self) -> tuple[np.ndarray, np.ndarray]:
        """The key of each word of prose, and its question."""
        worded = self._kinds[:, 2] == _WORD
        return _key(PROSE, self._kinds[worded, 0]), self.owners[worded]

    def has_maths(self) -> np.ndarray:
        """An operator, or numbers and no prose at all, as in $|-13|$."""
        words, operators, numbers = (
            np.bincount(self.owners[self._kinds[:, 2] == kind], minlength=len(self)) > 0
            for kind in (_WORD, _OPERATOR, _NUMBER)
        )
        return operators | (numbers & ~words)

    @cached_property
    def grams(self) -> list[Grams]:
        shapes, skeleton, worded = self._kinds[:, 0], self._kinds[:, 1], self._kinds[:, 2] == _WORD
        stem, prose, maths = map(np.flatnonzero, (self._in_stem, worded, ~worded))
        folded = np.where(self._characters < 0x10000, _folding()[self._characters & 0xFFFF], self._characters)
        return [
            *(grams._replace(typed=True) for grams in _runs(TYPED, folded, self.typed_owners, None, 3)),
            *_runs(SHAPES, shapes, self.owners, None, 3),
            *_runs(STEM, shapes, self.owners, stem, 3),
            *_runs(PROSE, shapes, self.owners, prose, 2),
            self._subwords(),
            *_runs(MATHS, skeleton, self.owners, maths, 4),
        ]

    def _subwords(self) -> Grams:
        """Four letters at a time, so that "divisible" meets "divisibility" without a stemmer for each language."""
        pieces = [_pieces(word) for word in self.distinct]
        sizes = np.array([len(own) for own in pieces], dtype=np.int64)
        counts = sizes[self.tokens]
        where = np.repeat(np.arange(len(counts)), counts)
        index = np.arange(len(where)) + (sizes.cumsum()[self.tokens] - counts.cumsum())[where]
        return Grams(_key(PROSE, np.fromiter(chain.from_iterable(pieces), np.uint32)[index]), where, where)


def is_word(token: str) -> bool:
    """Prose, as against a variable, a number or a symbol."""
    return token.isalpha() and (len(token) > 1 or token > "\u2e7f")


def shape(token: str) -> str:
    """A number stands for its length: questions that differ only in their numbers are about the same thing."""
    if not token[0].isdigit():
        return token
    return "#." if "." in token else f"#{min(len(token), 5)}"


def phrase_key(phrase: str) -> int:
    """The key that the whole of this text, of one to three tokens, has in any question."""
    units = np.array([_kinds(token)[0] for token in tokens.words(phrase)], np.uint32)
    return int(_runs(SHAPES, units, np.zeros_like(units), None, len(units))[-1].keys[0])


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))


@tokens.remembered
def _kinds(token: str) -> tuple[int, int, int]:
    skeleton = "v" if token.isalpha() else "#" if token[0].isdigit() else token
    symbol = _OPERATOR if token[0] in "\\=+^<>*/" else _NUMBER if token[0].isdigit() else _OTHER
    return _hash(shape(token)), _hash(skeleton), _WORD if is_word(token) else symbol


@tokens.remembered
def _pieces(token: str) -> tuple[int, ...]:
    edged = f"<{token}>" if 2 < len(token) <= 40 and token.isalpha() else ""
    return tuple(_hash(edged[start : start + 4]) for start in range(len(edged) - 3))


@cache
def _folding() -> np.ndarray:
    """Each character's half-width, lower-case form, where that is one character."""
    forms = (unicodedata.normalize("NFKC", chr(code)).lower() for code in range(0x10000))
    return np.array([ord(form) if len(form) == 1 else code for code, form in enumerate(forms)], np.uint32)


def _key(view: int, hashes: np.ndarray) -> np.ndarray:
    return (hashes * _MIX >> 32 - VIEW_SHIFT | view << VIEW_SHIFT).astype(np.int64)


def _runs(view: int, units: np.ndarray, owners: np.ndarray, chosen: np.ndarray | None, longest: int) -> list[Grams]:
    """Every run of 1 to `longest` of the chosen units that stays within one question."""
    if chosen is None:
        chosen = np.arange(len(units))
    else:
        units, owners = units[chosen], owners[chosen]
    found, hashes = [Grams(_key(view, units), chosen, chosen)], units
    for gap in range(1, longest):
        hashes = hashes[:-1] * _MIX
        hashes = (hashes ^ hashes >> 15) + units[gap:]
        inside = owners[:-gap] == owners[gap:]
        found.append(Grams(_key(view, hashes[inside]), chosen[:-gap][inside], chosen[gap:][inside]))
    return found
