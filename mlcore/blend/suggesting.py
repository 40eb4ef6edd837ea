"""From a batch of questions to predictions, through every part of the default tagger."""

from collections.abc import Sequence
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
from mlcore.suggestions import Prediction, Suggestion

if TYPE_CHECKING:
    from mlcore.blend.reader import Reader

FAINTEST = 0.001  # a point less likely than this is not worth a line
# The signals that each traced part supplies. The tree's are sums of the memory's scores.
SUPPLIES = {"memory": ("memory", "tree", "namesakes"), "neighbours": ("neighbours",), "names": ("names",)}


def suggest(
    knowledge: Knowledge,
    ranker: Ranker,
    reader: "Reader | None",
    questions: Sequence[Question],
    top: int,
    explain: bool,
) -> list[Prediction]:
    reading, ids = Reading(questions), knowledge.tree.ids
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
    rows = [
        [
            Suggestion(point, value, value >= TICK, guess)
            for point, value, guess in zip(*row, strict=True)
            if value >= FAINTEST
        ]
        for row in zip(ids[points].tolist(), confidences.tolist(), guessed.tolist(), strict=True)
    ]
    if explain:
        pulls = np.zeros((*order.shape, len(heat.PARTS) + 1))
        if labels.size:
            tried = order.clip(max=labels.shape[1] - 1)
            pulls[..., :-1] = _pulls(ranker, said, tried)
            if reader:
                heard = terms[..., 1] - np.logaddexp(0, -terms[..., 0])
                pulls[..., -1] = reader.mix[1] * pick(heard - heard.mean(1, keepdims=True), tried)
        pulls[guessed] = 0
        read = reader.shares(inputs, ids[points]) if reader else None
        for number, traces in enumerate(heat.trace(knowledge, reading, vectors, recall.likeness, points)):
            shares = heat.blend(traces.shares, read[number] if read else None, pulls[number])
            each = zip(rows[number], evidence.strongest(reading.spans[number], shares), traces.similar, strict=False)
            rows[number] = [Suggestion(*one[:4], spans, similar) for one, spans, similar in each]
    return [Prediction(tuple(row), chapter) for row, chapter in zip(rows, found, strict=True)]


def _pulls(ranker: Ranker, said: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """(questions, chosen, parts): the log-odds lost if a part said of the candidate only what it says on average."""
    own, usual = pick(said, chosen), said.mean(1, keepdims=True)
    silenced = np.zeros((len(heat.PARTS), said.shape[2]), bool)
    for row, part in zip(silenced, heat.PARTS, strict=True):
        for supplied in SUPPLIES[part]:
            row[signals.SLICES[supplied]] = True
    return ranker(own)[..., None] - ranker(np.where(silenced, usual[:, :, None], own[:, :, None]))
