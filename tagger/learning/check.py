"""The check before a model goes live: is it no worse than the live one, on questions that neither has seen?"""

import random
import re
from collections import defaultdict
from collections.abc import Collection, Sequence, Set
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

from mlcore.model import Model
from mlcore.questions import Example
from questionbank.duplicates import NearCopies
from questionbank.models import Bank
from questionbank.tree import Tree, current_tree
from tagger.learning.models import ModelVersion, Verdict
from tagger.learning.predictions import in_use

ENOUGH = 30  # held-out questions, for a comparison that can stand alone
MOST_HELD = 500
TOP = 3  # a teacher who took the first suggestion might as well have taken another model's second or third
FLATTERY = 0.5  # what the live model's win counts for, where the teacher only accepted what was shown
TOLERANCE = 0.01
STANDARD_ERRORS = 1.645  # a model that is just as good is refused less than one time in twenty

_NUMBERS = re.compile(r"\d+")


class Comparison(NamedTuple):
    questions: int
    accepted: int  # of them, how many a teacher saved as they were suggested
    live: float  # the share of their points among each model's first few suggestions
    new: float
    gain: float  # the new model's, with flattery allowed for
    noise: float

    @property
    def worse(self) -> bool:
        return self.gain + self.noise < -TOLERANCE


def hold_out(examples: Sequence[Example], taught: Set[int], *, spare: int, seed: int) -> list[Example]:
    """Up to `spare` complete questions that the live model was not `taught`, each with all its near-copies."""
    new = [one for one in examples if one.id not in taught and one.id > 0 and one.fully_tagged]
    if not new:
        return []
    new_ids, stems = {one.id for one in new}, NearCopies[int]()
    for one in examples:
        if one.id not in new_ids:
            stems.meet(_without_numbers(one), 0)
    group_of, groups = {0: 0}, defaultdict(list)  # group 0 stays on the training side
    for one in new:
        earlier = stems.meet(_without_numbers(one), one.id)
        group_of[one.id] = one.id if earlier is None else group_of[earlier]
        groups[group_of[one.id]].append(one)
    free = [group for name, group in groups.items() if name]
    random.Random(seed).shuffle(free)
    # The other half lets the new model show what training on new decisions brings.
    wanted, held = min(spare, MOST_HELD, max(2 * ENOUGH, len(new) // 2)), list[Example]()
    for group in free:
        if len(held) + len(group) <= wanted:
            held += group
    return held


def compare(bank: Bank, held: Sequence[Example], *, live: Model, new: Model) -> Comparison:
    tree, accepted = current_tree(bank), _accepted(bank, [one.id for one in held])
    before, after = (_scores(model, held, tree) for model in (live, new))
    gains = [
        (now - then) * (FLATTERY if then > now and one.id in accepted else 1)
        for one, then, now in zip(held, before, after, strict=True)
    ]
    # One more win and one more loss keep a handful of like results from passing for certainty.
    noise = STANDARD_ERRORS * stdev([*gains, -1, 1]) / sqrt(len(gains))
    return Comparison(len(held), len(accepted), fmean(before), fmean(after), fmean(gains), noise)


def verdict(new: ModelVersion, live: ModelVersion, comparison: Comparison | None) -> Verdict:
    if comparison and comparison.worse:
        return Verdict.WORSE
    if comparison and comparison.questions >= ENOUGH:
        return Verdict.NO_WORSE
    if (new.recipe, new.settings) != (live.recipe, live.settings):
        return Verdict.UNPROVEN
    return Verdict.FELL if _fell(new, live.trained()) else Verdict.SAME_RECIPE


def _fell(new: ModelVersion, old: ModelVersion) -> bool:
    """Whether the figure that training measures for itself has dropped by more than noise, as after a bad import."""
    if not (new.figures.get("held_out") and old.figures.get("held_out")):
        return False
    noise = STANDARD_ERRORS * sqrt(sum(0.25 / one.figures["held_out"] for one in (new, old)))
    return bool(new.figures["in_top_five"] + noise < old.figures["in_top_five"] - TOLERANCE)


def _without_numbers(example: Example) -> str:
    return _NUMBERS.sub("0", example.question.stem)


def _scores(model: Model, held: Sequence[Example], tree: Tree) -> list[float]:
    scores = []
    for one, prediction in zip(held, model.suggest([one.question for one in held], top=20), strict=True):
        truth = {tree.get(point) for point in one.points}
        first = list(in_use(prediction.suggestions, tree))[: max(TOP, len(truth))]
        scores.append(len(truth.intersection(first)) / len(truth))
    return scores


def _accepted(bank: Bank, question_ids: Collection[int]) -> set[int]:
    """The questions last saved with just the points that came ticked, or else with the first suggestion."""
    saves = bank.decisions.filter(action="save", question__in=question_ids).order_by("pk")
    latest = {question: choice for question, *choice in saves.values_list("question", "shown", "chosen")}
    return {
        question
        for question, (shown, chosen) in latest.items()
        if shown and set(chosen) == ({point for point, _confidence, ticked in shown if ticked} or {shown[0][0]})
    }
