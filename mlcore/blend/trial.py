"""Every complete question scored as though it were new. That trains the ranker, and shows which tags to doubt."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from mlcore.blend import signals
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.ranker import Ranker
from mlcore.blend.ridge import Ridge, chunks
from mlcore.model import Findings, Progress
from mlcore.ranking import HELD_OUT_TOP, TICK, best, pick
from mlcore.suggestions import Doubt, HeldOut, Suggestion

SAMPLE = 6000  # questions that the ranker learns from
LEAST_DOUBT = 0.25
MOST_DOUBTS = 1000


class Trial(NamedTuple):
    rows: np.ndarray  # positions among the examples; the other arrays are (rows, candidates)
    labels: np.ndarray
    log_odds: np.ndarray
    usable: np.ndarray
    right: np.ndarray

    def first(self, count: int) -> "Trial":
        return Trial(*(array[:count] for array in self))


def candidates(knowledge: Knowledge, ridge: Ridge, rows: np.ndarray) -> tuple[signals.Candidates, np.ndarray]:
    """The left-out questions' candidates, and which are right."""
    parts, right = [], []
    for chunk, vectors, recall in ridge.left_out(rows):
        parts.append(signals.gather(knowledge, recall, knowledge.matches(vectors), ridge.tags[chunk]))
        right.append(pick(ridge.tags[chunk].toarray(), parts[-1].labels))
    return signals.Candidates(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(right)


def run(knowledge: Knowledge, ridge: Ridge, seed: int) -> tuple[Ranker, Trial]:
    """The ranker, and its trial on a random sample."""
    sample = np.random.default_rng(seed).permutation(_complete(ridge))[:SAMPLE]
    found, right = candidates(knowledge, ridge, sample)
    ranker = Ranker.fit(found, right, seed)
    return ranker, _judged(ranker, sample, found, right)


def findings(knowledge: Knowledge, ridge: Ridge, ranker: Ranker, trial: Trial, progress: Progress) -> Findings:
    """The trial's suggestions, and the doubts about all the questions."""
    doubts, rest = list(_doubts(knowledge, ridge, trial)), np.setdiff1d(_complete(ridge), trial.rows)
    for number, rows in enumerate(parts := chunks(rest)):
        doubts += _doubts(knowledge, ridge, _judged(ranker, rows, *candidates(knowledge, ridge, rows)))
        progress(number / len(parts))
    doubts.sort(key=lambda doubt: -doubt.strength)
    return Findings(list(_held_out(knowledge, ridge, trial)), doubts[:MOST_DOUBTS])


def _complete(ridge: Ridge) -> np.ndarray:
    return np.flatnonzero([example.fully_tagged for example in ridge.examples])


def _judged(ranker: Ranker, rows: np.ndarray, found: signals.Candidates, right: np.ndarray) -> Trial:
    return Trial(rows, found.labels, np.where(found.usable, ranker(found.signals), -30), found.usable, right)


def _held_out(knowledge: Knowledge, ridge: Ridge, trial: Trial) -> Iterator[HeldOut]:
    order = best(trial.log_odds, HELD_OUT_TOP)
    points, confidences = (
        knowledge.tree.ids[knowledge.labels[pick(trial.labels, order)]],
        expit(pick(trial.log_odds, order)),
    )
    for row, *own, usable in zip(
        trial.rows, points.tolist(), confidences.tolist(), pick(trial.usable, order).sum(1), strict=True
    ):
        suggestions = [Suggestion(point, value, value >= TICK) for point, value in zip(*own, strict=True)]
        yield HeldOut(ridge.examples[row].id, ridge.examples[row].points, tuple(suggestions[:usable]))


def _doubts(knowledge: Knowledge, ridge: Ridge, trial: Trial) -> Iterator[Doubt]:
    """A tag is doubted as far as it is unlikely while a point that the question lacks is likely."""
    ids, confidences = knowledge.tree.ids[knowledge.labels], expit(trial.log_odds)
    others = confidences * (1 - trial.right)
    tags = ridge.tags[trial.rows].tocoo()
    own = (confidences[tags.row] * (trial.labels[tags.row] == tags.col[:, None])).sum(1)
    strengths = others.max(1)[tags.row] * (1 - own) ** 4
    rivals = ids[pick(trial.labels, others.argmax(1)[:, None])[tags.row, 0]]
    # Nothing can be known of a point from other questions if it has none.
    for tag in np.flatnonzero((strengths >= LEAST_DOUBT) & (knowledge.counts[tags.col] > 1)):
        question = ridge.examples[trial.rows[tags.row[tag]]].id
        yield Doubt(question, int(ids[tags.col[tag]]), int(rivals[tag]), float(strengths[tag]))
