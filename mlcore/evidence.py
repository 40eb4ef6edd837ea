"""From each token's share in a score to the few spans that are worth shading."""

from collections.abc import Sequence
from itertools import islice, repeat

import numpy as np

from mlcore.suggestions import Evidence

FAINTEST = 0.05  # beside the strongest token's 1
FEWEST, MOST = 12, 120  # between these, at most a quarter of the tokens are shaded


def strongest(fields: Sequence[str], places: np.ndarray, shares: np.ndarray) -> list[tuple[Evidence, ...]]:
    """For each row of the (suggestions, tokens) shares, the tokens that speak for it, in reading order.

    `places` is (tokens, 2): where each token starts and ends in its field.
    """
    weights = shares / shares.max(1, keepdims=True, initial=1e-12)
    shaded, most = weights >= FAINTEST, min(MOST, max(FEWEST, len(fields) // 4))
    if len(fields) > most:
        shaded &= weights >= np.sort(weights, axis=1)[:, -most, None]
    tokens = shaded.nonzero()[1]
    values = zip(
        map(fields.__getitem__, tokens.tolist()),
        *places[tokens].T.tolist(),
        weights[shaded].astype(np.float64).round(3).tolist(),
        strict=True,
    )
    found = map(tuple.__new__, repeat(Evidence), values)  # a third of the time that Evidence(...) takes
    return [tuple(islice(found, count)) for count in shaded.sum(1).tolist()]
