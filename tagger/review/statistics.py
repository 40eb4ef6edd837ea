"""The dashboard's figures. Decisions that were taken back count for nothing."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from math import ceil
from statistics import fmean
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from questionbank.batches import batched
from questionbank.models import Bank, Question, Status, Tag
from questionbank.tree import Node, tree_of
from tagger.review.models import Decision, Reason

Action = Decision.Action
RECENT = 5000  # first reviews that the charts of acceptance and confusion read
STEPS = 20
LEAST_IN_STEP = 10


class Review(NamedTuple):
    """A first review of a question that had suggestions."""

    time: datetime
    first: int
    ticked: set[int]
    chosen: set[int]


@dataclass(frozen=True)
class Step:
    time: datetime
    first_kept: float
    unchanged: float


def standing(bank: Bank) -> QuerySet[Decision]:
    return bank.decisions.exclude(pk__in=Decision.objects.filter(takes_back__isnull=False).values("takes_back"))


def progress(bank: Bank) -> dict[Status, int]:
    counts = dict(Question.objects.of(bank).order_by().values_list("status").annotate(count=Count("*")))
    return {one: counts.get(one, 0) for one in (Status.COMPLETE, Status.AUTOMATIC, Status.PARTIAL, Status.UNTAGGED)}


def recent_reviews(bank: Bank) -> list[Review]:
    rows = standing(bank).filter(action=Action.SAVE, reason=Reason.FIRST).order_by("-pk")
    return [
        Review(time, shown[0][0], {point for point, _confidence, ticked in shown if ticked}, set(chosen))
        for time, shown, chosen in reversed(rows.values_list("created", "shown", "chosen")[:RECENT])
        if shown
    ]


def acceptance(reviews: list[Review]) -> list[Step]:
    """In steps of equally many decisions, so that a quiet day does not show as a wild swing."""
    size = max(LEAST_IN_STEP, ceil(len(reviews) / STEPS))
    steps = batched(reviews[len(reviews) % size :], size)
    return [
        Step(
            step[-1].time,
            fmean(one.first in one.chosen for one in step),
            fmean(one.ticked == one.chosen for one in step),
        )
        for step in steps
    ]


def confusions(bank: Bank, reviews: list[Review], most: int = 8) -> list[tuple[Node, Node, int]]:
    """A point that was ticked or first and was turned down, the point chosen in its place, and how often."""
    tree = tree_of(bank)
    pairs: Counter[tuple[Node, Node]] = Counter()
    for review in reviews:
        offered = set(filter(None, map(tree.get, review.ticked | {review.first})))
        chosen = set(filter(None, map(tree.get, review.chosen)))
        pairs.update(product(offered - chosen, chosen - offered))
    return [(wrong, right, count) for (wrong, right), count in pairs.most_common(most)]


def work(bank: Bank) -> list[dict[str, Any]]:
    """For each person, the busiest first: questions saved, points settled, second reviews and how many agreed."""
    rows = list(
        standing(bank)
        .values("user")
        .annotate(
            saved=Count("pk", filter=Q(action__in=[Action.SAVE, Action.SECOND])),
            settled=Count("pk", filter=Q(action__in=[Action.CONFIRM, Action.REJECT])),
            seconds=Count("agreed"),
            agreements=Count("pk", filter=Q(agreed=True)),
        )
        .order_by("-saved")
    )
    users = User.objects.in_bulk([row["user"] for row in rows])
    return [{**row, "user": users[row["user"]]} for row in rows]


def coverage(bank: Bank, chapter: Node | None) -> list[tuple[Node, int, int]]:
    """For each part of the chapter or the tree: how many of its leaves have a question, and how many leaves it has."""
    tagged = Tag.objects.filter(point=OuterRef("pk"), question__archived=False)
    used = set(bank.points.filter(Exists(tagged)).values_list("pk", flat=True))
    parts = chapter.children if chapter else tree_of(bank).roots
    while len(parts) == 1 and parts[0].children:
        parts = parts[0].children
    rows = []
    for part in parts:
        if leaves := [node.id for node in part.subtree() if not node.children and not node.retired]:
            rows.append((part, len(used.intersection(leaves)), len(leaves)))
    return rows
