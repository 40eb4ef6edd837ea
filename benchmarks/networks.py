"""The papers' networks against their literal equations. `python -m benchmarks.networks BANKS` needs no Django."""

import copy
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.literal import LiteralBdlan, LiteralLabs
from benchmarks.report import Report
from mlcore import recipes
from mlcore.bank_files import Bank
from mlcore.networks import devices, training
from mlcore.networks.base import collate
from mlcore.papers.bdlan import BdlanModel
from mlcore.papers.labs import LabsModel
from mlcore.papers.model import NetworkModel
from mlcore.settings import adjusted
from mlcore.tree import Tree

QUESTIONS = 512
PAPER_LABS = {"hidden": 512, "dimensions": 300, "length": 120, "batch": 64}
PAPER_BDLAN = {"hidden": 300, "dimensions": 300, "length": 500, "batch": 32, "tune": "never"}


def main(banks: Path) -> bool:
    report = Report()
    for name, recipe, model, changes in [
        ("tal-zh", "labs", LabsModel, PAPER_LABS),
        ("tal-en", "labs", LabsModel, PAPER_LABS),
        ("tal-en", "labs", LabsModel, {}),
        ("reuters", "bdlan", BdlanModel, PAPER_BDLAN),
    ]:
        report.heading(f"{recipe} on {name}, {'paper' if changes else 'default'} size, {devices.best()}")
        compare(report, Bank.read(banks / name), model, adjusted(recipes.find(recipe).settings, changes))
    return report.passed


def compare(report: Report, bank: Bank, kind: type[NetworkModel], settings) -> None:
    used = {point for example in bank.train for point in example.points}
    labels = Tree(point for point in bank.points if point.id in used)
    questions, tags = [one.question for one in bank.train[:QUESTIONS]], labels.tags(bank.train[:QUESTIONS])
    model, device = kind(settings, labels.ids.tolist()), devices.best()
    model.prepare(labels.points, questions, 0)
    network = model.network.to(device)
    network.start_at(tags.sum(0) / QUESTIONS)
    inputs, length = model.training_inputs(questions, lambda done: None), model.settings.length
    literal = (LiteralLabs if kind is LabsModel else LiteralBdlan)(copy.deepcopy(network)).to(device)
    optimiser, trainer = torch.optim.Adam(literal.parameters()), training.Trainer(network, settings, 0)

    def padded(start: int) -> tuple[Tensor, Tensor]:
        batch = collate(inputs[start : start + settings.batch], device)
        spare = length - batch.mask.shape[1]
        x = nn.functional.pad(batch.tokens, (0, spare))
        if kind is BdlanModel:
            x = nn.functional.pad(network.reader(batch), (0, 0, 0, spare))
        return x, nn.functional.pad(batch.mask, (0, spare))

    def literal_epoch() -> None:
        for start in range(0, QUESTIONS, settings.batch):
            optimiser.zero_grad()
            truth = torch.from_numpy(tags[start : start + settings.batch].toarray()).to(device)
            literal.loss(*padded(start), truth).mean().backward()
            optimiser.step()

    @torch.inference_mode()
    def literal_scores() -> None:
        for start in range(0, QUESTIONS, settings.batch):
            literal(*padded(start)).cpu()

    if device.type == "cuda":
        gap = training.logits(network, inputs) - training.logits(copy.deepcopy(network).cpu(), inputs)
        report.figure("largest gap between CPU and GPU logits", float(np.abs(gap).max()), most=0.01)
    for name, ours, theirs in [
        ("inference", lambda: training.logits(network, inputs), literal_scores),
        ("training", lambda: trainer.epoch(inputs, tags, lambda done: None), literal_epoch),
    ]:
        fast, slow = rate(ours), rate(theirs)
        report.figure(name, fast, "questions/s")
        report.figure(f"{name}, literal", slow, "questions/s")
        report.figure(f"{name}, times as fast", fast / slow, least=2)


def rate(work: Callable[[], object]) -> float:
    """The better of two runs, since the first also compiles kernels."""
    seconds = []
    for _ in range(2):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return QUESTIONS / min(seconds)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
