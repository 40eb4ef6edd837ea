"""The default tagger: accuracy, honesty, speed beside Annif, and cost on large banks.

KNOWPOINT_PEERS is the command that runs a peer, such as "ENV/bin/python peers.py". KNOWPOINT_PARTS chooses parts.
"""

import os
import random
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median

import orjson

from benchmarks.banks import varied
from benchmarks.report import Report
from benchmarks.site import ScratchSite
from mlcore import recipes, tokens
from mlcore.bank_files import Bank, rows
from mlcore.model import Model
from mlcore.questions import Question

BANKS = ("tal-zh", "tal-en", "oatutor-en")
MOST_EDITS = dict(zip(BANKS, (1.50, 0.80, 0.28), strict=True))
DAY_ONE = dict(zip(BANKS, (15, 18, 45), strict=True))
ROUNDS = 3


def main(banks: Path) -> bool:
    report = Report()
    for part in os.environ.get("KNOWPOINT_PARTS", ",".join(PARTS)).split(","):
        PARTS[part](report, banks)
    return report.passed


@cache
def trained(folder: Path) -> tuple[Bank, Model]:
    bank = Bank.read(folder)
    return bank, recipes.train("default", bank.points, bank.train)


def seconds(work: Callable[..., object], *given: object, **options: object) -> float:
    started = time.perf_counter()
    work(*given, **options)
    return time.perf_counter() - started


def accuracy(report: Report, banks: Path) -> None:
    results = []
    for name in BANKS:
        bank, model = trained(banks / name)
        half = Bank.of(name, rows(banks / name / "train.jsonl")[::2], rows(banks / name / "test.jsonl"))
        result = bank.score(model) | {"half": half.score(recipes.train("default", half.points, half.train))["R@5"]}
        results.append(result)
        report.heading(f"Accuracy on {name}")
        for measure in ("P@1", "R@5", "answered"):
            report.figure(measure, 100 * result[measure], "%")
        report.figure("R@5 with half of the training questions", 100 * result["half"], "%")
        day_one = bank.score(recipes.train("names", bank.points, []))
        report.figure("R@5 with none", 100 * day_one["R@5"], "%", least=DAY_ONE[name])
        report.figure("calibration error", 100 * result["ece"], "points", most=5)
        report.figure("skill", 100 * result["skill"], "%", least=5)
        report.figure("edits for each question", result["edits"], most=MOST_EDITS[name])
    report.heading("Mean of the three")
    for measure, least in {"P@1": 55, "R@5": 73, "half": 64.6, "skill": 20}.items():
        name = "R@5 with half of the training questions" if measure == "half" else measure
        report.figure(name, 100 * fmean(result[measure] for result in results), "%", least=least)


def heat(report: Report, banks: Path) -> None:
    for name in BANKS:
        (bank, model), draw = trained(banks / name), random.Random(0)
        asked = [one.question for one in bank.test]
        firsts, hottest, any_fifth = [], [], []
        for question, prediction in zip(asked, model.suggest(asked, top=1, explain=True), strict=True):
            for first in prediction.suggestions:
                spans = [(field, *place) for field, text in question.fields() for _, *place in tokens.located(text)]
                fifth = max(1, round(len(spans) / 5))
                by_heat = sorted(first.evidence, key=lambda span: -span.weight)
                firsts.append(first)
                hottest.append(without(question, [span[:3] for span in by_heat[:fifth]]))
                any_fifth.append(without(question, draw.sample(spans, fifth)))
        falls = [
            fmean(
                first.confidence - next((one.confidence for one in after.suggestions if one.point == first.point), 0)
                for first, after in zip(firsts, model.suggest(cut, top=100), strict=True)
            )
            for cut in (hottest, any_fifth)
        ]
        report.heading(f"Deleting a fifth of each question's tokens on {name}")
        report.figure("the first suggestion's confidence", 100 * fmean(one.confidence for one in firsts), "%")
        report.figure("its fall without the hottest fifth", 100 * falls[0], "points")
        report.figure("its fall without a random fifth", 100 * falls[1], "points")
        report.figure("ratio", falls[0] / falls[1], least=3)


def without(question: Question, spans: list[tuple[str, int, int]]) -> Question:
    texts = dict(question.fields())
    for field, start, end in sorted(spans, reverse=True):
        text = texts[field]
        gap = " " if re.fullmatch(r"[A-Za-z0-9]{2}", text[start - 1 : start] + text[end : end + 1]) else ""
        texts[field] = text[:start] + gap + text[end:]  # two words or numbers must not become one
    stem, *options, solution = texts.values()
    return Question(stem, tuple(options), solution)


def doubts(report: Report, banks: Path) -> None:
    bank, draw = Bank.read(banks / "oatutor-en"), random.Random(0)
    tags = sorted((one.id, point) for one in bank.train for point in one.points)
    labels, swapped, examples = sorted({point for _, point in tags}), set(), list(bank.train)
    for row, point in draw.sample(tags, len(tags) // 20):
        wrong = draw.choice([label for label in labels if label not in bank.train[row].points])
        examples[row] = replace(examples[row], points=examples[row].points - {point} | {wrong})
        swapped.add((row, wrong))
    listed = recipes.train("default", bank.points, examples, settings={"epochs": 1}).findings.doubts[:100]
    report.heading("Doubtful tags on oatutor-en, with 5% swapped at random")
    report.figure("swapped among the first 100", sum(doubt[:2] in swapped for doubt in listed), least=70)


def speed(report: Report, banks: Path) -> None:
    for name in BANKS:
        bank, model = trained(banks / name)
        asked = [one.question for one in bank.test]
        model.suggest([one.question for one in bank.train[:8]], explain=True)
        rounds = [
            (annif(banks / name), *(len(asked) / seconds(model.suggest, asked, explain=one) for one in (False, True)))
            for _ in range(ROUNDS)
        ]
        peer, plain, explained = map(median, zip(*rounds, strict=True))
        report.heading(f"Speed on {name}, from raw text to ten points (median of {ROUNDS} rounds)")
        report.figure("Annif", peer, "questions/s")
        report.figure("Knowpoint", plain, "questions/s", least=2 * peer)
        report.figure("Knowpoint with evidence", explained, "questions/s", least=peer)
        alone = median(seconds(model.suggest, [question], explain=True) for question in asked[:50])
        report.figure("one question with evidence", 1000 * alone, "ms")


def annif(folder: Path) -> float:
    if "KNOWPOINT_PEERS" not in os.environ:
        raise SystemExit("Set KNOWPOINT_PEERS to the command that runs a peer, or leave out the part `speed`.")
    command = [*shlex.split(os.environ["KNOWPOINT_PEERS"]), "annif", folder / "train.jsonl", folder / "test.jsonl"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"(\d+) questions/s", said)[-1])


def commands(report: Report, banks: Path) -> None:
    for name in BANKS:
        with tempfile.TemporaryDirectory() as folder:
            site, test = ScratchSite(Path(folder)), banks / name / "test.jsonl"
            site.run("import_bank", banks / name / "train.jsonl")
            report.heading(f"Commands on {name}, start-up included")
            report.figure("train", site.run("train").seconds, "s", most=120)
            report.figure("suggest", site.run("suggest", test).seconds, "s")
            report.figure("suggest --explain", site.run("suggest", test, "--explain").seconds, "s")
            report.figure("evaluate", site.run("evaluate", test).seconds, "s")
            site.run("import_bank", test)
            report.figure("refresh, with the test questions as new tags", site.run("refresh").seconds, "s", most=15)


def large(report: Report, banks: Path) -> None:
    for size in map(int, os.environ.get("KNOWPOINT_SIZES", "22500,225000").split(",")):
        with tempfile.TemporaryDirectory() as folder:
            site, file = ScratchSite(Path(folder)), Path(folder) / "bank.jsonl"
            with file.open("wb") as lines:
                lines.writelines(orjson.dumps(row) + b"\n" for row in varied(banks / "tal-zh", size))
            site.run("import_bank", file)
            cost = site.run("train")
            report.heading(f"Training on {size:,} questions varied from tal-zh")
            report.figure("time", cost.seconds, "s", most=900 * max(1, size / 22_500))
            report.figure("memory", cost.megabytes, "MB", most=8000)


PARTS = {part.__name__: part for part in (accuracy, heat, doubts, speed, commands, large)}
