"""What a training's held-out questions say about the model."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean
from typing import Any

from mlcore.suggestions import HeldOut

PRECISIONS = (80, 85, 90, 95, 98)
# Automatic tagging never goes below this confidence, or rests on fewer held-out suggestions than this.
LEAST_CONFIDENCE = 0.5
LEAST_EVIDENCE = 30


def measure(held_out: Sequence[HeldOut]) -> dict[str, Any]:
    tagged = [one for one in held_out if one.points]
    if not tagged:
        return {}
    return {
        "held_out": len(tagged),
        "first_right": fmean(any(s.point in one.points for s in one.suggestions[:1]) for one in tagged),
        "in_top_five": fmean(
            len(one.points & {s.point for s in one.suggestions[:5]}) / len(one.points) for one in tagged
        ),
        "thresholds": thresholds(held_out),
    }


def thresholds(held_out: Sequence[HeldOut]) -> list[dict[str, float]]:
    """For each precision that can be reached, the lowest confidence that gives it and the share of questions tagged."""
    sure = sorted(
        (
            (suggestion.confidence, suggestion.point in one.points, one.question)
            for one in held_out
            for suggestion in one.suggestions
            if suggestion.confidence >= LEAST_CONFIDENCE and not suggestion.guess
        ),
        reverse=True,
    )
    found, right, covered = {}, 0, set()
    for count, (confidence, correct, question) in enumerate(sure, 1):
        right += correct
        covered.add(question)
        if count < LEAST_EVIDENCE or (count < len(sure) and sure[count][0] == confidence):
            continue
        for precision in PRECISIONS:
            if _cautious_share(right, count) >= precision / 100:
                found[precision] = {
                    "precision": precision,
                    "confidence": confidence,
                    "coverage": len(covered) / len(held_out),
                }
    return [found[precision] for precision in sorted(found)]


def _cautious_share(right: int, count: int) -> float:
    """Wilson's lower bound at one standard error: the best of many thresholds flatters itself otherwise."""
    return (right + 0.5 - sqrt(right * (count - right) / count + 0.25)) / (count + 1)
