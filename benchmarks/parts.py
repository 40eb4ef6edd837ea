"""What each part of the default tagger adds: the ranker is trained again without it, and scored on `test`.

The last row of each bank adds a pretrained encoder, which is downloaded.
"""

from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

from benchmarks.report import Report
from benchmarks.tagger import BANKS, trained
from mlcore import metrics
from mlcore.bank_files import Bank
from mlcore.blend import ridge, signals, trial
from mlcore.blend.grams import Reading
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.ranker import Ranker
from mlcore.networks import training
from mlcore.papers import encoders
from mlcore.ranking import best, pick
from mlcore.tree import Tree


def main(banks: Path) -> bool:
    report, results = Report(), defaultdict(list)
    for name in BANKS:
        bank, model = trained(banks / name)
        report.heading(f"{name}, where the network's weight is {model.reader.mix[1]:.2f}")
        for variant, result in {"the default": bank.score(model), **variants(bank, model)}.items():
            results[variant].append(result)
            show(report, variant, [result])
    report.heading("Mean of the three")
    for variant, each in results.items():
        show(report, variant, each)
    return report.passed


def show(report: Report, variant: str, results: list[dict[str, float]]) -> None:
    for measure in ("P@1", "R@5"):
        report.figure(f"{variant}: {measure}", 100 * fmean(result[measure] for result in results), "%")


def variants(bank: Bank, model) -> dict[str, dict[str, float]]:
    knowledge, fitted = Knowledge.learn(Tree(bank.points), bank.train, lambda done: None)
    learnt, right = trial.candidates(knowledge, fitted, np.arange(len(bank.train)))
    reading = Reading([one.question for one in bank.test])
    vectors, ids = knowledge.vocabulary.vectors(reading.present), knowledge.tree.ids[knowledge.labels]
    asked = signals.gather(knowledge, knowledge.memory.recall(vectors), knowledge.matches(vectors))
    inputs, points = model.reader.inputs(reading), ids[asked.labels]

    def scored(scores: np.ndarray, points: np.ndarray = points) -> dict[str, float]:
        ranked = pick(points, best(scores, 5)).tolist()
        return metrics.at_ranks(
            [metrics.Outcome(one.points, own, set()) for one, own in zip(bank.test, ranked, strict=True)]
        )

    def ranked(train: np.ndarray, test: np.ndarray) -> dict[str, float]:
        log_odds = Ranker.fit(learnt._replace(signals=train), right, 0)(test)
        return scored(model.reader.terms(inputs, points, log_odds) @ model.reader.mix)

    alone = training.logits(model.reader.network, inputs)
    results = {
        "the memory alone": scored(asked.signals[..., signals.SLICES["memory"]][..., 1]),
        "the network alone": scored(alone, np.broadcast_to(ids, alone.shape)),
        "without the network": scored(model.ranker(asked.signals)),
    }
    for part in [part for part in signals.PARTS if part != "memory"]:
        kept = np.ones(signals.COUNT, np.float32)
        kept[signals.SLICES[part]] = 0
        results[f"without {part}"] = ranked(learnt.signals * kept, asked.signals * kept)
    added = zip((learnt, asked), encoder_scores(bank, fitted.tags.toarray()), strict=True)
    results["with an encoder"] = ranked(
        *(
            np.dstack([one.signals, own := pick(scores, one.labels), np.log(own.clip(0) + 0.01)])
            for one, scores in added
        )
    )
    return results


def encoder_scores(bank: Bank, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A second memory, over a frozen encoder's mean states: its leave-one-out scores, and its scores on `test`."""
    questions, count = [one.question for one in bank.train + bank.test], len(bank.train)
    encoder, tokenizer = encoders.fetch(encoders.for_bank(questions))

    def mean_state(batch, _):
        states = encoder(input_ids=batch.tokens, attention_mask=batch.mask.long()).last_hidden_state
        return torch.nn.functional.normalize((states * batch.mask[..., None]).sum(1))

    inputs = [one.input for one in encoders.encode(tokenizer, questions, 128)]
    vectors = np.array(training.in_order(training.apply(encoder, inputs, mean_state)))
    vectors -= vectors[:count].mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    kernel = np.exp(2 * (vectors @ vectors[:count].T - 1))
    inverse = np.linalg.inv(kernel[:count] + ridge.PENALTY * np.eye(count, dtype=np.float32))
    weights = inverse @ tags
    return tags - weights / inverse.diagonal()[:, None], kernel[count:] @ weights
