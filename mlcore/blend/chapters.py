"""Which chapter a question belongs to, when no single point is likely."""

import numpy as np

from mlcore.blend.knowledge import Knowledge
from mlcore.ranking import TICK, pick
from mlcore.suggestions import Chapter

LIKELY = 0.6
BROADEST = 0.5  # a chapter that holds more of the bank's tags than this tells a teacher nothing


def likely(knowledge: Knowledge, labels: np.ndarray, confidences: np.ndarray) -> list[Chapter | None]:
    """For each question, the smallest chapter that probably holds one of its points."""
    spread = np.zeros((len(labels), len(knowledge.labels)), np.float32)
    # A question with several points spends more than 1 in all, which must not be taken for certainty.
    np.put_along_axis(spread, labels, confidences / confidences.sum(1, keepdims=True).clip(1), axis=1)
    held = spread @ knowledge.within
    fitting = (held >= LIKELY) & (knowledge.counts_within <= BROADEST * knowledge.counts.sum())
    deepest = (fitting * knowledge.tree.depths).argmax(1)[:, None]
    wanted = fitting.any(1) & (confidences.max(1, initial=0) < TICK)
    found = zip(
        wanted.tolist(), knowledge.tree.ids[deepest[:, 0]].tolist(), pick(held, deepest)[:, 0].tolist(), strict=True
    )
    return [Chapter(point, min(confidence, 1.0)) if give else None for give, point, confidence in found]
