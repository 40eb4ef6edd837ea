"""Whether automatic tagging keeps its promise: thresholds from the training questions, precision on the test ones."""

import re
from pathlib import Path
from statistics import fmean

from benchmarks.report import Report
from mlcore import recipes
from mlcore.bank_files import Bank
from mlcore.questions import Example
from tagger.learning.figures import thresholds

BANKS = ("oatutor-en", "tal-en", "tal-zh")


def shape(example: Example) -> str:
    """The stem without its numbers, which is the same for near-copies."""
    return re.sub(r"[\d.]*\d", "0", example.question.stem)


def measure(report: Report, bank: Bank) -> None:
    model = recipes.train(recipes.DEFAULT, bank.points, bank.train)
    said = list(zip(bank.test, model.suggest([one.question for one in bank.test]), strict=True))
    known = set(map(shape, bank.train))
    parts = {"all": said, "without near-copies": [pair for pair in said if shape(pair[0]) not in known]}
    offers = thresholds(model.findings.held_out)
    if bank.name == BANKS[0]:
        report.figure("Offers of 95%", sum(offer["precision"] == 95 for offer in offers), least=1)
    elif not offers:
        report.heading(f"{bank.name}: automatic tagging is not offered")
    for offer in offers:
        report.heading(f"{bank.name}, asked for {offer['precision']}%")
        report.figure("Coverage promised", 100 * offer["coverage"], "%")
        for part, pairs in parts.items():
            tags = [
                [
                    one.point in example.points
                    for one in prediction.suggestions
                    if one.confidence >= offer["confidence"] and not one.guess
                ]
                for example, prediction in pairs
            ]
            right = [verdict for own in tags for verdict in own]
            promised = (bank.name, offer["precision"], part) == (BANKS[0], 95, "all")
            precision = 100 * fmean(right or [0])
            report.figure(f"Precision of {len(right)} tags, {part}", precision, "%", least=93 if promised else None)
            report.figure(f"Coverage of {len(pairs)} questions, {part}", 100 * fmean(map(bool, tags)), "%")


def main(banks: Path) -> bool:
    report = Report()
    for name in BANKS:
        measure(report, Bank.read(banks / name))
    return report.passed
