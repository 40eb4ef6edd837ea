"""The likeliest labels for each question, and what the memory, the tree and the names say of each."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlcore.blend.knowledge import Knowledge
from mlcore.blend.memory import Recall
from mlcore.ranking import best, pick

CANDIDATES = 48
LEVELS = 4
NEIGHBOURS = 16

# The signals that come from each part, in the order of the last axis.
PARTS = {"memory": 3, "names": 5, "neighbours": 4, "tree": 4 + LEVELS, "namesakes": 1, "counts": 4}
COUNT = sum(PARTS.values())
_ENDS = np.cumsum(list(PARTS.values()))
SLICES = {part: slice(end - size, end) for (part, size), end in zip(PARTS.items(), _ENDS.tolist(), strict=True)}


class Candidates(NamedTuple):
    labels: np.ndarray  # (questions, candidates)
    signals: np.ndarray  # (questions, candidates, signals)
    usable: np.ndarray  # (questions, candidates): false where the question itself is the label's only example


def gather(
    knowledge: Knowledge, recall: Recall, matches: np.ndarray, own: sparse.csr_array | None = None
) -> Candidates:
    """`own` holds the tags of questions that were left out, which must not show in any count."""
    tree, scores = knowledge.tree, recall.scores
    if not len(knowledge.labels):
        return Candidates(scores.astype(np.int64), np.zeros((*scores.shape, COUNT), np.float32), scores > 0)
    counts = np.broadcast_to(knowledge.counts, scores.shape) if own is None else knowledge.counts - own.toarray()
    scores = scores * (counts > 0)
    subtrees = scores @ knowledge.within  # (questions, points)
    relative = matches / matches.max(1, keepdims=True).clip(1e-6)
    rough = scores + 0.05 * relative[:, knowledge.labels] + 0.05 * subtrees[:, tree.above[knowledge.labels]]
    labels = best(np.where(counts > 0, rough, -np.inf), CANDIDATES)

    points = knowledge.labels[labels]
    parents = tree.above[points]
    score, count = pick(scores, labels), pick(counts, labels)
    name = pick(relative, points)
    neighbours = best(recall.likeness, NEIGHBOURS)
    likeness = pick(recall.likeness, neighbours)
    nearest = likeness[:, :1].clip(1e-6)
    shares = knowledge.carriers[labels[:, None], neighbours[..., None]] * (likeness / nearest)[..., None]  # (q, n, c)
    everyone = pick(recall.likeness @ knowledge.memory.tags, labels)
    inside = np.broadcast_to(knowledge.counts_within, subtrees.shape)
    if own is not None:
        inside = inside - (own @ knowledge.within).toarray()
    label_of = knowledge.label_of

    signals = [
        *(_log(score), score, score - scores.max(1, keepdims=True)),
        *(name, pick(relative, parents), np.log1p(pick(matches, points)), np.log1p(pick(matches, parents))),
        pick(matches, points) / knowledge.matcher.sum(0).clip(1e-6)[points],
        *(shares.max(1), _log((shares**3).sum(1)), _log(10 * everyone / count.clip(1)), _log(nearest)),
        *(_log(pick(subtrees, nodes)) for nodes in (points, parents, tree.above[parents])),
        _log(pick(scores, label_of[parents]) * (label_of[parents] >= 0)),
        *(_log(pick(subtrees, tree.levels[min(level, len(tree.levels) - 1), points])) for level in range(LEVELS)),
        _log(pick(scores @ knowledge.namesakes, labels)),
        *(np.log1p(count), np.log1p(pick(inside, points)), np.log1p(pick(inside, parents)), tree.depths[points]),
    ]
    return Candidates(labels, np.stack(np.broadcast_arrays(*signals), 2, dtype=np.float32), count > 0)


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values.clip(0) + 0.01)
