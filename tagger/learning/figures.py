"""What a training's held-out questions say about the model."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

from mlcore import metrics
from mlcore.model import Findings
from mlcore.suggestions import HeldOut

PRECISIONS = (80, 85, 90, 95, 98)
# Automatic tagging never goes below this confidence, or rests on fewer held-out suggestions than this.
LEAST_CONFIDENCE = 0.5
LEAST_EVIDENCE = 30
WEAKEST = 12


def measure(findings: Findings) -> dict[str, Any]:
    held_out = [one for one in findings.held_out if one.question > 0]
    rankings = ((one.points, [suggestion.point for suggestion in one.suggestions]) for one in held_out if one.points)
    outcomes = [metrics.Outcome(points, ranked, set(ranked[:5])) for points, ranked in rankings]
    if not outcomes:
        return {"report": findings.report}
    ranks = metrics.at_ranks(outcomes)
    return {
        "report": findings.report,
        "held_out": len(outcomes),
        "first_right": ranks["P@1"],
        "in_top_five": ranks["R@5"],
        "weakest": _weakest(outcomes),
        "thresholds": thresholds(held_out),
    }


def _weakest(outcomes: Sequence[metrics.Outcome]) -> list[dict[str, Any]]:
    """The points whose questions most often lacked them in the top five."""
    rows: list[dict[str, Any]] = [
        {"point": point, "questions": result.questions, "missed": round(result.questions * (1 - result.recall))}
        for point, result in metrics.by_point(outcomes).items()
    ]
    rows.sort(key=lambda row: -row["missed"] / (row["questions"] + 5))  # one miss of one question says little
    return [row for row in rows[:WEAKEST] if row["missed"]]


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
