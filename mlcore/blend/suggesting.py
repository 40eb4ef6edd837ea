"""From a batch of questions to predictions, through every part of the default tagger."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit

from mlcore import evidence
from mlcore.blend import chapters, guesses, heat, signals
from mlcore.blend.grams import Reading
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.ranker import Ranker
from mlcore.questions import Question
from mlcore.ranking import TICK, best, pick
from mlcore.suggestions import Evidence, Prediction, Suggestion

if TYPE_CHECKING:
    from mlcore.blend.reader import Reader

FAINTEST = 0.001  # a point less likely than this is not worth a line


def suggest(
    knowledge: Knowledge,
    ranker: Ranker,
    reader: "Reader | None",
    questions: Sequence[Question],
    top: int,
    explain: bool,
) -> list[Prediction]:
    reading, ids = Reading(questions, located=explain), knowledge.tree.ids
    vectors = knowledge.vocabulary.vectors(reading.present)
    recall, matches = knowledge.memory.recall(vectors), knowledge.matches(vectors)
    labels, said, _ = signals.gather(knowledge, recall, matches)
    points, log_odds = knowledge.labels[labels], ranker(said)
    inputs = reader.inputs(reading) if reader else []
    if reader:
        terms = reader.terms(inputs, ids[points], log_odds)
        log_odds = terms @ reader.mix
    confidences = expit(log_odds) * knowledge.vocabulary.understands(reading)[:, None]
    found = chapters.likely(knowledge, labels, confidences)

    points, confidences = guesses.added(knowledge, matches, points, confidences, top)
    order = best(confidences, top)
    points, confidences, guessed = pick(points, order), pick(confidences, order), order >= labels.shape[1]
    explanations: Iterator[tuple[tuple[Evidence, ...], tuple[int, ...]]] = repeat(((), ()))
    if explain:
        pulls, tried = np.zeros((len(heat.SUPPLIES), *order.shape)), order.clip(max=labels.shape[1] - 1)
        if labels.size:
            pulls = heat.pulls(ranker, said, tried) * ~guessed
        alike = heat.carriers(knowledge, recall.likeness, points)
        shares = heat.shares(knowledge, reading, vectors, (recall, matches, alike), points, pulls)
        bounds = list(pairwise(reading.starts.tolist()))
        if reader and labels.size:
            pull = reader.pull(terms, tried) * ~guessed
            for (start, end), own, row in zip(bounds, reader.shares(inputs, ids[points]), pull, strict=True):
                count = min(end - start, own.shape[1])
                shares[start : start + count] += own[:, :count].T * heat.per_unit(row, own.clip(0).sum(1))
        shaded = (
            evidence.strongest(reading.field_names[start:end], reading.places[start:end], shares[start:end].T)
            for start, end in bounds
        )
        explanations = zip(chain.from_iterable(shaded), heat.similar(knowledge, alike), strict=True)

    predictions = []
    for chapter, *row in zip(found, ids[points].tolist(), confidences.tolist(), guessed.tolist(), strict=True):
        suggestions = (
            Suggestion(point, value, value >= TICK, guess, *explanation)
            for point, value, guess, explanation in zip(*row, explanations, strict=False)
            if value >= FAINTEST
        )
        predictions.append(Prediction(tuple(suggestions), chapter))
    return predictions
