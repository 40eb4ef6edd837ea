"""From scores to the best few, and from confidences to ticks."""

import numpy as np

# A tick saves a teacher one edit when it is right and costs one when it is wrong.
TICK = 0.5
HELD_OUT_TOP = 10


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's highest scores, highest first."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    columns.sort(axis=1)  # so that ties fall the same way in any batch
    return pick(columns, np.argsort(-pick(scores, columns), axis=1, kind="stable"))


def pick(table: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Each row's own columns."""
    return table[np.arange(len(table))[:, None], columns]
