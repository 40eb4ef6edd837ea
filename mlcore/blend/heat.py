"""Trace a suggestion back to the tokens that led to it, through every part that read the text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcore.blend.grams import Reading
from mlcore.blend.knowledge import Knowledge

SIMILAR = 3
PARTS = ("memory", "neighbours", "names")


class Traces(NamedTuple):
    shares: np.ndarray  # (PARTS, suggestions, tokens)
    similar: list[tuple[int, ...]]


def trace(
    knowledge: Knowledge, reading: Reading, vectors: sparse.csr_array, likeness: np.ndarray, points: np.ndarray
) -> Iterator[Traces]:
    """For each question and its row of the tree's columns, each token's share in each part's score."""
    memory, spread = knowledge.memory, _spread(reading)
    common, count = len(memory.common), points.shape[1]
    for row, (start, end) in enumerate(pairwise(vectors.indptr.tolist())):
        columns, values = vectors.indices[start:end], vectors.data[start:end, None]
        tried = np.flatnonzero(knowledge.label_of[points[row]] >= 0)
        labels = knowledge.label_of[points[row, tried]]
        rare = columns >= common
        carriers = knowledge.carriers[labels] * likeness[row]  # (labels, remembered)
        remembered = (
            memory.holders[columns[rare] - common] @ np.concatenate([knowledge.label_weights[labels], carriers]).T
        )

        by_gram = np.zeros((len(PARTS), len(columns), count), np.float32)
        by_gram[0][np.ix_(~rare, tried)] = memory.common[np.ix_(columns[~rare], labels)]
        by_gram[0][np.ix_(rare, tried)], by_gram[1][np.ix_(rare, tried)] = np.hsplit(remembered, [len(labels)])
        by_gram[:2] *= values
        by_gram[2] = knowledge.matcher[columns][:, points[row]].toarray()
        own = spread[reading.starts[row] : reading.starts[row + 1]]
        own = sparse.csr_array((own.data, own.indices - start, own.indptr), (own.shape[0], end - start))

        similar: list[tuple[int, ...]] = [()] * count
        for suggestion, alike in zip(tried, carriers, strict=True):
            holders = np.flatnonzero(alike)
            similar[suggestion] = tuple(memory.questions[holders[np.argsort(-alike[holders])[:SIMILAR]]].tolist())
        yield Traces(np.stack([(own @ part).T for part in by_gram]), similar)


def blend(shares: np.ndarray, read: np.ndarray | None, pulls: np.ndarray) -> np.ndarray:
    """(suggestions, tokens) from PARTS' shares and the network's, each part weighted by its pull on the suggestion."""
    shares = np.concatenate([shares, np.zeros_like(shares[:1])])
    if read is not None:
        shares[-1, :, : read.shape[1]] = read[:, : shares.shape[2]]
    # Where no part pulls for a point, as with a guess, those that have anything to say count alike.
    weights = (pulls.T.clip(0) + 0.01) / shares.clip(0).sum(2).clip(1e-9)
    weights[~(shares > 0).any(2)] = 0
    return np.asarray((shares * weights[..., None]).sum(0))


def _spread(reading: Reading) -> sparse.csr_array:
    """(tokens, entries of `reading.present`): an n-gram's share goes to the two ends of each of its occurrences."""
    entries = np.unique(reading.occurrences, return_inverse=True)[1]
    parts = (0.5 / np.bincount(entries)[entries]).astype(np.float32)
    ends = [
        reading.typed_tokens[getattr(grams, end)] if grams.typed else getattr(grams, end)
        for end in ("first", "last")
        for grams in reading.grams
    ]
    tokens = np.concatenate(ends).clip(0)
    shape = (max(1, len(reading.tokens)), reading.present.nnz)
    return sparse.csr_array((np.tile(parts, 2), (tokens, np.tile(entries, 2))), shape)
