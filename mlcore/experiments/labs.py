"""The LABS paper's tables 3 and 4 and figures 3 to 9."""

from statistics import fmean

import numpy as np
import torch

from mlcore.bank_files import Bank
from mlcore.experiments import drawing
from mlcore.experiments.runs import Result, Runs, percents, table
from mlcore.networks.base import collate
from mlcore.networks.labs import predicted, simulated
from mlcore.papers import words
from mlcore.papers.labs import LabsModel

VARIANTS = ("basic", "lab", "lbs", "labs")
TREATMENTS = {"embed": "Formula-E", "text": "Formula-T", "drop": "Formula-D"}
MEASURES = [f"{measure}@{k}" for measure in ("P", "R", "F1") for k in (1, 2, 3)]
SAMPLES = 2

Results = dict[tuple[str, str, str], Result]  # by bank, variant and treatment


def study(runs: Runs) -> list[str]:
    results = {
        (bank.name, variant, treatment): runs.get(bank, variant, _samples, formulas=treatment)
        for bank in runs.banks
        for treatment in TREATMENTS
        for variant in VARIANTS
    }
    return [
        *_variants(runs, results),
        *_treatments(runs, results),
        *_convergence(runs, results),
        *_lengths(runs),
        *_inside(runs, results),
    ]


@torch.inference_mode()
def _samples(model: LabsModel, bank: Bank) -> Result:
    """Attention and both label distributions, for the first test questions that are short enough to draw."""
    network, samples = model.network.eval(), []
    fitting = sorted(
        bank.test, key=lambda one: not (one.points <= set(model.points) and 60 < len(one.question.stem) < 200)
    )
    for example in fitting[:SAMPLES]:
        batch = collate([model.encode([example.question])[0].input], network.device)
        tags = torch.tensor([[float(point in example.points) for point in model.points]], device=network.device)
        attention = sum(network.attention(states) for states in network.states(batch))
        stem = [word.text[:24] for word in model.read(example.question) if word.span.field == "stem"]
        samples.append(
            {
                "words": stem,
                "attention": torch.as_tensor(attention).flatten().tolist()[: len(stem)],
                "true": tags[0].nonzero().flatten().tolist(),
                "simulated": simulated(network.confusion(network.parts(batch).sum(1)), tags, model.settings.alpha)[0]
                .exp()
                .tolist(),
                "predicted": predicted(network(batch))[0].exp().tolist(),
            }
        )
    return {"samples": samples}


def _variants(runs: Runs, results: Results) -> list[str]:
    with drawing.figure(runs.out / "labs-variants.png", 1, len(runs.banks), (5, 3)) as axes:
        for own, bank in zip(axes[0], runs.banks, strict=True):
            series = {one: [100 * results[bank.name, one, "embed"][name] for name in MEASURES] for one in VARIANTS}
            drawing.bars(own, bank.name, MEASURES, series)
    rows = [
        [bank, variant, *percents(one, MEASURES)] for (bank, variant, way), one in results.items() if way == "embed"
    ]
    return [table("The four variants, with Formula-E", ["Bank", "Variant", *MEASURES], rows), "![](labs-variants.png)"]


def _treatments(runs: Runs, results: Results) -> list[str]:
    rows = []
    with drawing.figure(runs.out / "labs-formulas.png", 1, len(runs.banks)) as axes:
        for own, bank in zip(axes[0], runs.banks, strict=True):
            series = {
                name: [100 * results[bank.name, one, way]["F1@2"] for one in VARIANTS]
                for way, name in TREATMENTS.items()
            }
            drawing.bars(own, f"{bank.name}: F1@2", VARIANTS, series)
            rows += [[bank.name, name, *(f"{value:.1f}" for value in values)] for name, values in series.items()]
    return [table("F1@2 by treatment of formulas", ["Bank", "Treatment", *VARIANTS], rows), "![](labs-formulas.png)"]


def _convergence(runs: Runs, results: Results) -> list[str]:
    rows = []
    with drawing.figure(runs.out / "labs-learning.png", 2, len(runs.banks)) as axes:
        for (upper, lower), bank in zip(axes.T, runs.banks, strict=True):
            curves = {variant: results[bank.name, variant, "embed"]["curve"] for variant in VARIANTS}
            series = {
                name: ([row["epoch"] for row in curve], [row["held_out"] for row in curve])
                for name, curve in curves.items()
            }
            drawing.lines(upper, f"{bank.name}: held-out average precision", "epoch", series)
            drawing.bars(lower, "epochs to stop", VARIANTS, {"": [len(curve) for curve in curves.values()]})
            rows.append([bank.name, *map(len, curves.values())])
    return [table("Epochs to stop, with Formula-E", ["Bank", *VARIANTS], rows), "![](labs-learning.png)"]


def _lengths(runs: Runs) -> list[str]:
    rows = []
    with drawing.figure(runs.out / "labs-lengths.png", 1, len(runs.banks)) as axes:
        for own, bank in zip(axes[0], runs.banks, strict=True):
            lengths = {
                name: [len(list(words.read(one.question, way))) for one in bank.train]
                for way, name in TREATMENTS.items()
            }
            edges = np.linspace(0, np.percentile(lengths["Formula-T"], 98), 25)
            series = {
                name: (edges[1:].tolist(), np.histogram(values, edges)[0].tolist()) for name, values in lengths.items()
            }
            drawing.lines(own, f"{bank.name}: questions", "tokens", series)
            rows.append([bank.name, *(f"{fmean(values):.1f}" for values in lengths.values())])
    return [table("Mean input length, uncut", ["Bank", *TREATMENTS.values()], rows), "![](labs-lengths.png)"]


def _inside(runs: Runs, results: Results) -> list[str]:
    sections = []
    for bank in runs.banks:
        samples = {variant: results[bank.name, variant, "embed"]["samples"] for variant in VARIANTS}
        count = len(samples["labs"])
        attention, distributions = f"labs-attention-{bank.name}.png", f"labs-distributions-{bank.name}.png"
        with drawing.figure(runs.out / attention, 2 * count, 1, (8, 1.3)) as axes:
            shown = [(variant, number) for number in range(count) for variant in ("lab", "labs")]
            for own, (variant, number) in zip(axes.flat, shown, strict=True):
                sample = samples[variant][number]
                drawing.shaded(own, f"{variant}, sample {number + 1}", sample["words"], sample["attention"])
        with drawing.figure(runs.out / distributions, 2, count, (4, 2.2)) as axes:
            shown = [(variant, number) for variant in ("lbs", "labs") for number in range(count)]
            for own, (variant, number) in zip(axes.flat, shown, strict=True):
                sample = samples[variant][number]
                series = {name: (range(len(sample[name])), sample[name]) for name in ("simulated", "predicted")}
                drawing.lines(own, f"{variant}, sample {number + 1}", "label (dotted: true)", series)
                for label in sample["true"]:
                    own.axvline(label, color="grey", linestyle=":")
        sections += [
            f"## Attention and label distributions on {bank.name}",
            f"![]({attention})",
            f"![]({distributions})",
        ]
    return sections
