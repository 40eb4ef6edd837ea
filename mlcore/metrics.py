"""How well suggestions agree with people's tags. Shares run from 0 to 1."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from statistics import fmean
from typing import Any, NamedTuple

from mlcore.suggestions import Suggestion

RANKS = (1, 2, 3, 5)
BINS = 10


class Outcome(NamedTuple):
    """One question's true points, of which there is at least one, and what was suggested."""

    truth: Set[Any]
    ranked: Sequence[Any]
    ticked: Set[Any]
    confidence: float = 0.0  # of the first suggestion


def outcome(truth: Set[Any], suggestions: Sequence[Suggestion], name: Callable[[int], Hashable] = int) -> Outcome:
    """`name` gives a suggested point the form that the true ones have."""
    ticked = {name(one.point) for one in suggestions if one.ticked}
    return Outcome(
        truth, [name(one.point) for one in suggestions], ticked, suggestions[0].confidence if suggestions else 0.0
    )


class PointResult(NamedTuple):
    questions: int
    precision: float
    recall: float
    f1: float


def harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0.0


def summary(outcomes: Sequence[Outcome], points: int) -> dict[str, float]:
    """Every overall figure. `points` is how many a question could have been given, for the Hamming loss."""
    edits = fmean(len(one.truth ^ one.ticked) for one in outcomes)
    return {
        **at_ranks(outcomes),
        **averages(outcomes),
        **calibration(outcomes),
        "edits": edits,
        "hamming": edits / points,
        "answered": fmean(bool(one.ranked) for one in outcomes),
    }


def at_ranks(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """P@k and R@k are means over questions, and F1@k is the harmonic mean of those two."""
    figures: dict[str, float] = {}
    for k in RANKS:
        hits = [sum(point in one.truth for point in one.ranked[:k]) for one in outcomes]
        precision = fmean(hits) / k
        recall = fmean(hit / len(one.truth) for hit, one in zip(hits, outcomes, strict=True))
        figures |= {f"P@{k}": precision, f"R@{k}": recall, f"F1@{k}": harmonic(precision, recall)}
    return figures


def averages(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Of the ticked sets: micro pools all ticks; macro is the mean over the points that are true or ticked."""
    micro = _result(
        sum(len(one.truth & one.ticked) for one in outcomes),
        sum(len(one.ticked) for one in outcomes),
        sum(len(one.truth) for one in outcomes),
    )
    each = by_point(outcomes).values()
    return {
        "micro_P": micro.precision,
        "micro_R": micro.recall,
        "micro_F1": micro.f1,
        "macro_P": fmean(point.precision for point in each),
        "macro_R": fmean(point.recall for point in each),
        "macro_F1": fmean(point.f1 for point in each),
    }


def calibration(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Of the first suggestion: `ece` over equal-width bins, and `skill`, its Brier score's gain on a constant."""
    firsts = [(one.confidence, one.ranked[0] in one.truth) for one in outcomes if one.ranked]
    if not firsts:
        return {}
    gaps = [0.0] * BINS
    for confidence, hit in firsts:
        gaps[min(BINS - 1, int(confidence * BINS))] += confidence - hit
    rate = fmean(hit for _, hit in firsts)
    brier = fmean((confidence - hit) ** 2 for confidence, hit in firsts)
    skill = 1 - brier / (rate * (1 - rate)) if 0 < rate < 1 else 0.0
    return {"ece": sum(map(abs, gaps)) / len(firsts), "skill": skill}


def by_point(outcomes: Sequence[Outcome]) -> dict[Hashable, PointResult]:
    true = Counter(point for one in outcomes for point in one.truth)
    ticked = Counter(point for one in outcomes for point in one.ticked)
    right = Counter(point for one in outcomes for point in one.truth & one.ticked)
    return {point: _result(right[point], ticked[point], true[point]) for point in true | ticked}


def by_level(outcomes: Sequence[Outcome]) -> dict[int, dict[str, float]]:
    """For points given as paths: the figures with each path cut to a level, over the questions tagged that deep."""

    def cut(paths: Iterable[tuple[str, ...]], level: int) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(path[:level] for path in paths if len(path) >= level))

    levels = {}
    for level in range(1, max(len(path) for one in outcomes for path in one.truth) + 1):
        deep = [
            Outcome(set(truth), cut(one.ranked, level), set(cut(one.ticked, level)))
            for one in outcomes
            if (truth := cut(one.truth, level))
        ]
        levels[level] = {"questions": len(deep), **at_ranks(deep), **averages(deep)}
    return levels


def _result(right: int, ticked: int, true: int) -> PointResult:
    precision, recall = right / max(1, ticked), right / max(1, true)
    return PointResult(true, precision, recall, harmonic(precision, recall))
