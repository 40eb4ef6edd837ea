"""Suggestions for points that have no tagged question, from their names alone."""

import numpy as np
from scipy.special import softmax

from mlcore.blend.knowledge import Knowledge
from mlcore.ranking import best, pick

SHARPNESS = 8.0
TRUST = 0.4  # the chance that names alone single out the right point is never taken to be higher


def guess(knowledge: Knowledge, matches: np.ndarray, explained: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
    """The best (questions, top) columns of the tree and their confidences, which are 0 where nothing matches.

    `explained` is the confidence that the points with examples have already taken: guesses share what is left.
    """
    tree = knowledge.tree
    # Where people tag the points inside a chapter, the chapter itself is no guess.
    untried = np.flatnonzero(knowledge.counts_within == 0)
    if not len(untried):
        return np.zeros((len(matches), 0), np.int64), np.zeros((len(matches), 0))
    own = matches / matches.max(1, keepdims=True).clip(1e-6)
    # A name counts for more where the names around it match too.
    around = np.sqrt(own**2 @ tree.within / (tree.within.sum(0) + 2))
    chances = softmax(SHARPNESS * (own + 0.7 * around[:, tree.above]), axis=1) * (own > 0)
    columns = untried[best(chances[:, untried], top)]
    return columns, TRUST * pick(chances, columns) * (1 - explained[:, None]).clip(0.2)
