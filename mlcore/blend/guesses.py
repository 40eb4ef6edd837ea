"""Suggestions from names alone, for points that have no tagged question."""

import numpy as np
from scipy.special import softmax

from mlcore.blend.knowledge import Knowledge
from mlcore.ranking import best, pick

SHARPNESS = 4.0
TRUST = 0.4  # the chance that names alone single out the right point is never taken to be higher
AROUND = 0.7
INSIDE = 1.0
LEAF = 0.15
UNTRIED_WORTH = 0.1  # in examples: how much a point without any weighs against the memory


def added(
    knowledge: Knowledge, matches: np.ndarray, points: np.ndarray, confidences: np.ndarray, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates' columns and confidences, followed by up to `top` guesses for each question."""
    tree = knowledge.tree
    # Where people tag the points inside a chapter, the chapter itself is no guess.
    untried = np.flatnonzero(knowledge.counts_within == 0)
    if not len(untried):
        return points, confidences
    own = matches / matches.max(1, keepdims=True).clip(1e-6)
    sizes = tree.within.sum(0)
    # A name counts for more where the names around it match too.
    inside = np.sqrt(own**2 @ tree.within / (sizes + 2))
    merit = own + AROUND * inside[:, tree.above] + INSIDE * inside + LEAF * (sizes == 1)
    chances = TRUST * softmax(SHARPNESS * merit, axis=1) * (own > 0)

    # A memory of three questions knows three points, and would offer them for everything.
    examples = knowledge.counts.sum()
    known = examples / (examples + UNTRIED_WORTH * len(untried))
    confidences = confidences * np.where(confidences > 0.5, 1, known)
    chances *= (1 - confidences.sum(1, keepdims=True)).clip(0.2)  # guesses share what the others leave
    guessed = untried[best(chances[:, untried], top)]
    confidences = np.maximum(confidences, (1 - known) * pick(chances, points))
    return np.hstack([points, guessed]), np.hstack([confidences, pick(chances, guessed)])
