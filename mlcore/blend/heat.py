"""Trace suggestions back to the tokens that led to them, through every part that read the text.

Each part's score is a sum over n-grams or tokens, so a token's share in it is exact. The parts are then
weighted by their pull: the log-odds that the suggestion would lose without them.
"""

from itertools import pairwise

import numpy as np
from scipy import sparse

from mlcore.blend import signals
from mlcore.blend.grams import Reading
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.memory import Recall
from mlcore.blend.ranker import Ranker
from mlcore.ranking import pick

SIMILAR = 3
LEAST_PULL = 0.01  # so that where no part pulls, as with a guess, all that have something to say count alike
LEAST_SCORE = 0.03  # a sum this small is mostly shares that cancel out, which are not to be magnified
# The signals that each part supplies. The tree's and the namesakes' are sums of the memory's scores.
SUPPLIES = {"memory": ("memory", "tree", "namesakes"), "neighbours": ("neighbours",), "names": ("names",)}


def pulls(ranker: Ranker, said: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(parts, questions, chosen): the log-odds lost if a part said of the candidate only what it says on average."""
    own, usual = pick(said, chosen), said.mean(1, keepdims=True)
    silenced = np.zeros((len(SUPPLIES), 1, 1, signals.COUNT), bool)
    for row, supplied in zip(silenced, SUPPLIES.values(), strict=True):
        for part in supplied:
            row[..., signals.SLICES[part]] = True
    return np.asarray(ranker(own) - ranker(np.where(silenced, usual, own)))


def per_unit(pull: np.ndarray, score: np.ndarray) -> np.ndarray:
    """What a share of the score is worth in log-odds."""
    return np.asarray((pull.clip(0) + LEAST_PULL) / score.clip(LEAST_SCORE), np.float32)


def carriers(knowledge: Knowledge, likeness: np.ndarray, points: np.ndarray) -> sparse.csr_array:
    """(suggestions end to end, remembered): the question's likeness to those that carry the suggested point."""
    found = knowledge.carried_by[points.ravel()]
    found.data = likeness[np.repeat(np.arange(points.size) // points.shape[1], np.diff(found.indptr)), found.indices]
    found.eliminate_zeros()
    return found


def similar(knowledge: Knowledge, alike: sparse.csr_array) -> list[tuple[int, ...]]:
    """The nearest few in each row of `carriers`."""
    order = np.argsort(alike.tocoo().row - alike.data.astype(np.float64) / 2, kind="stable")
    ids = knowledge.memory.questions[alike.indices[order]].tolist()
    return [tuple(ids[start : min(end, start + SIMILAR)]) for start, end in pairwise(alike.indptr.tolist())]


def shares(
    knowledge: Knowledge,
    reading: Reading,
    vectors: sparse.csr_array,
    scored: tuple[Recall, np.ndarray, sparse.csr_array],
    points: np.ndarray,
    pull: np.ndarray,
) -> np.ndarray:
    """(tokens of the batch, suggestions), from the memory's `Recall`, the names' matches and the `carriers`."""
    recall, matches, alike = scored
    owners = np.repeat(np.arange(len(points)), np.diff(vectors.indptr))
    by_gram = np.zeros((vectors.nnz, points.shape[1]), np.float32)
    if len(knowledge.labels):
        labels = knowledge.label_of[points]
        of_memory = per_unit(pull[0], pick(recall.scores, labels)) * (labels >= 0)
        # Nearer neighbours count for more, as they do in the ranker's signals.
        votes = alike.copy()
        votes.data = alike.data**2
        votes.data /= np.repeat(votes.sum(1), np.diff(votes.indptr))
        votes.data *= np.repeat(per_unit(pull[1].ravel(), (votes * alike).sum(1)), np.diff(votes.indptr))
        _through_memory(by_gram, knowledge, vectors, labels, of_memory, votes)
        by_gram *= vectors.data[:, None]

    slots = np.full(matches.shape, -1, np.int32)
    np.put_along_axis(slots, points, np.arange(points.shape[1]), axis=1)
    named = knowledge.matcher[vectors.indices].tocoo()
    slot = slots[owners[named.row], named.col]
    kept = np.flatnonzero(slot >= 0)
    entries, slot = named.row[kept], slot[kept]
    by_gram[entries, slot] += named.data[kept] * per_unit(pull[2], pick(matches, points))[owners[entries], slot]
    return np.asarray(_spread(reading, knowledge.vocabulary.rarity_of(reading)) @ by_gram)


def _through_memory(
    by_gram: np.ndarray,
    knowledge: Knowledge,
    vectors: sparse.csr_array,
    labels: np.ndarray,
    worth: np.ndarray,
    votes: sparse.csr_array,
) -> None:
    """Set each n-gram's weight for each suggestion: a rare one's is the sum over the remembered that hold it."""
    memory, count = knowledge.memory, labels.shape[1]
    common = len(memory.common)
    rare = np.flatnonzero(vectors.indices >= common)
    bounds = np.searchsorted(rare, vectors.indptr).tolist()
    slots = votes.tocoo().row % count
    for row, (start, end) in enumerate(pairwise(vectors.indptr.tolist())):
        if common:
            table = knowledge.label_common[labels[row]] * worth[row, :, None]
            by_gram[start:end] = table.take(vectors.indices[start:end], axis=1, mode="clip").T
        table = knowledge.label_weights[labels[row]] * worth[row, :, None]  # (suggestions, remembered)
        own = slice(votes.indptr[row * count], votes.indptr[(row + 1) * count])
        table[slots[own], votes.indices[own]] += votes.data[own]
        entries = rare[bounds[row] : bounds[row + 1]]
        by_gram[entries] = memory.holders[vectors.indices[entries] - common] @ table.T


def _spread(reading: Reading, rarity: np.ndarray) -> sparse.csc_array:
    """(tokens, entries of `reading.present`): an n-gram's share goes to the rarer end of each of its occurrences.

    So the heat of "sum," lies on the word and not on the comma. The last row is for questions without a token.
    """
    first, last = (
        np.concatenate([reading.typed_tokens[grams[end]] if grams.typed else grams[end] for grams in reading.grams])
        for end in (1, 2)
    )
    rarity = np.append(rarity, 0)
    tokens = np.where(rarity[last] > rarity[first], last, first).astype(np.int32)
    order = np.argsort(reading.occurrences)
    starts = np.append(np.flatnonzero(np.diff(reading.occurrences[order], prepend=-1)), len(order)).astype(np.int32)
    counts = np.diff(starts)
    parts = np.repeat(1 / counts.astype(np.float32), counts)
    return sparse.csc_array((parts, tokens[order], starts), (len(rarity), len(counts)))
