"""TangentCFT (Mansouri et al.): a formula's vector is the mean of fastText vectors of its layout tuples."""

import zlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Self

import numpy as np
from gensim.models.fasttext import FastText, ft_ngram_hashes

from mlcore.markup.layout import tuples

SHORTEST, LONGEST = 3, 6  # n-grams over a tuple's parts
BUCKETS = 1 << 14
WINDOW = 5
EPOCHS = 10


def sentence(latex: str) -> list[str]:
    """A word for each tuple, with a letter for each of its parts: the symbols' types and values, and each relation."""
    return [
        "".join(_letter(part) for part in (*first.split("!", 1), *second.split("!", 1), *(f"/{step}" for step in path)))
        for first, second, path in tuples(latex)
    ]


def _letter(part: str) -> str:
    # Hashed into a block of ideographs, so that a symbol never seen before has a letter too.
    return chr(0x4E00 + zlib.crc32(part.encode(errors="replace")) % 20_000)


class FormulaVectors:
    """Only the n-grams' vectors are kept, so seen and unseen tuples are treated alike."""

    def __init__(self, grams: np.ndarray) -> None:
        self.grams = grams  # (BUCKETS, d)
        self.of = lru_cache(maxsize=1 << 16)(self._vector)

    @classmethod
    def learn(cls, formulas: Iterable[str], dimensions: int, seed: int) -> Self:
        sentences = [sentence(latex) for latex in dict.fromkeys(formulas)]
        model = FastText(
            vector_size=dimensions,
            sg=1,
            window=WINDOW,
            min_n=SHORTEST,
            max_n=LONGEST,
            bucket=BUCKETS,
            min_count=1,
            seed=seed,
            workers=1,  # with more, the result would depend on their timing
        )
        model.build_vocab(sentences)
        if len(model.wv):
            model.train(sentences, total_examples=len(sentences), epochs=EPOCHS)
        return cls(model.wv.vectors_ngrams)

    def _vector(self, latex: str) -> np.ndarray:
        each = [self.grams[ft_ngram_hashes(word, SHORTEST, LONGEST, BUCKETS)].mean(0) for word in sentence(latex)]
        return np.mean(each, axis=0) if each else np.zeros(self.grams.shape[1], np.float32)
