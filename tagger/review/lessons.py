"""The order in which questions teach the model most. `benchmarks/ordering.py` measures it against a random one."""

GOLDEN_RATIO = (5**0.5 - 1) / 2
VARIETY = 0.6


def lesson(question_id: int, confidence: float) -> float:
    """Lowest first. Like questions are imported together and score alike, so an even scatter by id parts them."""
    return confidence + VARIETY * (question_id * GOLDEN_RATIO % 1)
