"""Does the loop learn? A simulated teacher works through an untagged bank, with the site's own queue and schedule.

The teacher chooses the bank's published tags. Only the clock is simulated: jobs are done between decisions.
It draws replay.png in the current folder.
"""

import json
import random
import tempfile
from datetime import timedelta
from pathlib import Path
from statistics import fmean
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db.models import F
from matplotlib.figure import Figure

from benchmarks.jobs import do_queued
from benchmarks.report import Report
from benchmarks.site import ScratchSite
from mlcore import metrics
from mlcore.bank_files import rows
from mlcore.questions import Question
from questionbank.importing.run import import_file
from questionbank.models import Bank
from questionbank.tree_editing import add_point
from tagger.jobs.models import Job
from tagger.learning import schedule, versions
from tagger.learning.models import Learning
from tagger.review import decisions, screens
from tagger.review.queue import Queue

# The bank, and the share of the questions on which the teacher takes what is offered without reading it.
RUNS = (("tal-en", 0.0), ("oatutor-en", 0.0), ("tal-en", 0.8))
DECISIONS = 1200
DAY = 200  # decisions
WINDOW = 100  # decisions in each step of the acceptance curve
MEASURED_AT = {0, 20, 50, 100, *range(DAY, DECISIONS + 1, DAY)}

Result = dict[str, Any]


def replay(folder: str, careless: float) -> None:
    """Runs inside a scratch site, and prints its result as one line of JSON."""
    bank, teacher, draw = Bank.objects.create(name="replay"), User.objects.create_user("teacher"), random.Random(0)
    train, test = (rows(Path(folder, f"{part}.jsonl")) for part in ("train", "test"))
    points = _import_untagged(bank, train)
    truth = {str(row["id"]): [points[tuple(path)] for path in row["knowledge_points"]] for row in train}
    result: Result = {"first": [], "shown": [], "test": []}
    for made in range(DECISIONS + 1):
        if made % (10 if made < 100 else 25) == 0:
            _let_the_site_work(night=made > 0 and made % DAY == 0)
            bank.refresh_from_db()
        if made in MEASURED_AT:
            result["test"].append([made, _on_test(bank, test, points)])
        entry = Queue(bank, teacher).take(token := uuid4())
        screen = screens.build(bank, entry.question, entry, token, blind=False, ticks=None)
        shown, chosen = [row.node.id for row in screen.rows], truth[entry.question.external_id]
        if shown and draw.random() < careless:
            chosen = [row.node.id for row in screen.rows if row.ticked] or shown[:1]
        decisions.save(bank=bank, user=teacher, ticket=screen.ticket, points=chosen)
        result["first"].append(bool(shown) and shown[0] in chosen)
        result["shown"].append(len({*shown} & {*chosen}) / len(chosen))
    checked = bank.versions.filter(refresh=0, number__gt=2).order_by("number")
    result["trainings"] = [[one.examples, one.passed, one.verdict, one.comparison] for one in checked]
    print(json.dumps(result))


def _import_untagged(bank: Bank, train: list[dict[str, Any]]) -> dict[tuple[str, ...], int]:
    points: dict[tuple[str, ...], int] = {}
    paths = {tuple(path[: end + 1]) for row in train for path in row["knowledge_points"] for end in range(len(path))}
    for path in sorted(paths):
        points[path] = add_point(bank=bank, author=None, name=path[-1], parent_id=points.get(path[:-1]))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "untagged.jsonl")
        file.write_text("\n".join(json.dumps(row | {"knowledge_points": []}) for row in train))
        import_file(bank=bank, path=file)
    return points


def _let_the_site_work(night: bool) -> None:
    passed = timedelta(days=1) if night else timedelta(minutes=10)
    Job.objects.update(**{name: F(name) - passed for name in ("created", "started", "finished")})
    if night:
        Learning.objects.update(last_training=F("last_training") - passed)
    for _tick in range(2):  # a refresh can make a training due
        schedule.follow_changes()
        do_queued()


def _on_test(bank: Bank, test: list[dict[str, Any]], points: dict[tuple[str, ...], int]) -> dict[str, float]:
    questions = [Question(row["stem"], tuple(row["options"]), row["solution"]) for row in test]
    outcomes = [
        metrics.Outcome(
            {points.get(path, path) for path in map(tuple, row["knowledge_points"])},
            [suggestion.point for suggestion in prediction.suggestions],
            set(),
        )
        for row, prediction in zip(test, versions.serving(bank)[1].suggest(questions, top=5), strict=True)
    ]
    return metrics.at_ranks(outcomes)


def _windows(values: list[float]) -> list[float]:
    return [100 * fmean(values[start : start + WINDOW]) for start in range(0, DECISIONS, WINDOW)]


def draw_plot(results: dict[str, Result], path: Path) -> None:
    figure = Figure(figsize=(5 * len(results), 3.9), layout="constrained")
    for axes, (name, result) in zip(figure.subplots(1, len(results), sharey=True), results.items(), strict=True):
        middles, (made, figures) = range(WINDOW // 2, DECISIONS, WINDOW), zip(*result["test"], strict=True)
        axes.plot(middles, _windows(result["shown"]), "o-", color="#17557f", label="Queue: chosen points on screen")
        axes.plot(middles, _windows(result["first"]), "s-", color="#b4620a", label="Queue: first suggestion kept")
        for key, colour in (("R@5", "#17557f"), ("P@1", "#b4620a")):
            axes.plot(made, [100 * one[key] for one in figures], "--", color=colour, label=f"Test split: {key}")
        axes.set(title=name, xlabel="Decisions made", ylabel="%", ylim=(0, 100), xlim=(0, DECISIONS))
        axes.grid(alpha=0.25)
        axes.label_outer()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    figure.savefig(path, dpi=110)


def run(folder: Path, careless: float) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        code = f"from benchmarks.replay import replay; replay({str(folder)!r}, {careless})"
        return json.loads(ScratchSite(Path(scratch)).run("shell", "--no-imports", "-c", code).output.splitlines()[-1])


def show(report: Report, name: str, careless: float, result: Result) -> None:
    report.heading(f"{name}, {DECISIONS:,} decisions" + (f", {careless:.0%} of them unread" if careless else ""))
    for key, label in (("first", "First suggestion kept"), ("shown", "Chosen points on screen")):
        windows = _windows(result[key])
        report.figure(f"{label}, first {WINDOW} decisions", windows[0], "%")
        report.figure(f"{label}, last {WINDOW}", windows[-1], "%", least=None if careless else windows[0])
    (_, before), *_, (_, after) = result["test"]
    for key in ("P@1", "R@5"):
        report.figure(f"{key} on the test split, before any decision", 100 * before[key], "%")
        report.figure(f"{key} on the test split, at the end", 100 * after[key], "%", least=100 * before[key])
    checked, live = len(result["trainings"]), sum(passed for _examples, passed, *_ in result["trainings"])
    report.figure("Retrainings checked", checked)
    report.figure("Of them, went live", live, least=checked / 2)


def main(banks: Path) -> bool:
    report, careful = Report(), {}
    for name, careless in RUNS:
        result = run(banks / name, careless)
        show(report, name, careless, result)
        if not careless:
            careful[name] = result
    draw_plot(careful, Path("replay.png"))
    return report.passed
