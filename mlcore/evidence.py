"""From each token's share in a score to the few spans that are worth shading."""

from collections.abc import Sequence

import numpy as np

from mlcore.suggestions import Evidence
from mlcore.tokens import Span

FAINTEST = 0.05  # beside the strongest token's 1
MOST = 40


def strongest(spans: Sequence[Span], shares: np.ndarray) -> list[tuple[Evidence, ...]]:
    """For each row of the (suggestions, tokens) shares, the tokens that speak for it, in reading order."""
    weights = (shares / shares.max(1, keepdims=True, initial=1e-12)).astype(np.float64).round(3)
    if len(spans) > MOST:
        np.put_along_axis(weights, np.argpartition(-weights, MOST, axis=1)[:, MOST:], 0, axis=1)
    rows, tokens = np.nonzero(weights >= FAINTEST)
    found: list[list[Evidence]] = [[] for _ in shares]
    for row, token, weight in zip(rows.tolist(), tokens.tolist(), weights[rows, tokens].tolist(), strict=True):
        found[row].append(Evidence(*spans[token], weight))
    return [tuple(row) for row in found]
