"""The models page's charts, as the coordinates that templates/learning/_chart.html draws."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from tagger.learning.models import ModelVersion

LEFT, WIDTH, BOTTOM, HEIGHT = 56, 436, 170, 160


def over_time(versions: Sequence[ModelVersion]) -> dict[str, Any] | None:
    """Each training's figures, the oldest first. One that did not go live has a hollow mark."""
    measured = [version for version in versions if "held_out" in version.figures]
    return _chart(
        [f"{version} · {timezone.localtime(version.created):%Y-%m-%d}" for version in measured],
        {
            _("Right points in the top five"): [version.figures["in_top_five"] for version in measured],
            _("First suggestion right"): [version.figures["first_right"] for version in measured],
        },
        hollow=[not version.went_live for version in measured],
    )


def learning_curve(version: ModelVersion) -> dict[str, Any] | None:
    curve = version.figures.get("report", {}).get("curve", [])
    if not curve:
        return None
    highest = max(row["loss"] for row in curve) or 1
    series = {_("Loss, as a share of its highest"): [row["loss"] / highest for row in curve]}
    if "held_out" in curve[0]:
        series = {_("Ranking of held-out questions"): [row["held_out"] for row in curve]} | series
    return _chart([_("Pass %(number)d") % {"number": row["epoch"]} for row in curve], series, [False] * len(curve))


def _chart(
    steps: Sequence[str], shares: Mapping[str, Sequence[float]], hollow: Sequence[bool]
) -> dict[str, Any] | None:
    if len(steps) < 2:
        return None
    lines = []
    for label, values in shares.items():
        marks = [
            {
                "x": round(LEFT + WIDTH * place / (len(steps) - 1)),
                "y": round(BOTTOM - HEIGHT * value),
                "title": f"{step}: {value:.0%}",
                "hollow": empty,
            }
            for place, (step, value, empty) in enumerate(zip(steps, values, hollow, strict=True))
        ]
        lines.append({"label": label, "marks": marks})
    return {"first": steps[0], "last": steps[-1], "lines": lines}
