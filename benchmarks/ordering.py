"""What the queue's order is worth: a teacher tags each bank from nothing, and the model is tested as it learns."""

import random
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from benchmarks.report import Report
from mlcore import recipes
from mlcore.bank_files import Bank
from tagger.review.lessons import lesson

BANKS = ("tal-zh", "tal-en", "oatutor-en")
DECISIONS = (25, 50, 100, 200, 300, 450, 600, 800)  # after which the model is refreshed, and tested

# From a question's id and its first suggestion's confidence to its place in the queue.
Order = Callable[[int, float], float]


def learning_curve(bank: Bank, order: Order, *, reads_confidence: bool = True) -> list[dict[str, float]]:
    tagged, waiting, curve = [], bank.train, []
    model = recipes.train("names", bank.points, tagged)
    for decisions in DECISIONS:
        confidence = dict.fromkeys((one.id for one in waiting), 0.0)
        if reads_confidence:
            for one, said in zip(waiting, model.suggest([one.question for one in waiting], top=1), strict=True):
                confidence[one.id] = said.suggestions[0].confidence if said.suggestions else 0.0
        places = {question: order(question, value) for question, value in confidence.items()}
        waiting, count = sorted(waiting, key=lambda one: places[one.id]), decisions - len(tagged)
        tagged, waiting = tagged + waiting[:count], waiting[count:]
        model = model.refresh(bank.points, tagged)
        curve.append(bank.score(model))
    return curve


def main(banks: Path) -> bool:
    report, gains = Report(), []
    for name in BANKS:
        bank, draw = Bank.read(banks / name), random.Random(0).random
        curves = {
            "random (3 runs)": [
                step
                for _ in range(3)
                for step in learning_curve(bank, lambda *_, draw=draw: draw(), reads_confidence=False)
            ],
            "teach the model most": learning_curve(bank, lesson),
            "most confident first": learning_curve(bank, lambda _question, confidence: -confidence),
            "as imported": learning_curve(bank, lambda question, _confidence: question, reads_confidence=False),
        }
        report.heading(f"{name}: mean on the test questions after {', '.join(map(str, DECISIONS))} decisions")
        for figure in ("P@1", "R@5"):
            means = {order: 100 * fmean(step[figure] for step in curve) for order, curve in curves.items()}
            for order, mean in means.items():
                report.figure(f"{figure}, {order}", mean)
            gains.append(means["teach the model most"] - means["random (3 runs)"])
    report.heading("The default order's gain over a random one")
    report.figure("P@1, mean of the banks", fmean(gains[::2]), "points", least=0)
    report.figure("R@5, mean of the banks", fmean(gains[1::2]), "points", least=0)
    return report.passed
