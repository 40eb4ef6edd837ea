"""Running a model, and reading what it said in the light of today's tree."""

from collections.abc import Sequence
from typing import Any

from mlcore import questions as asked
from mlcore import suggestions as ml
from mlcore.model import Model
from questionbank.examples import model_question
from questionbank.models import Question
from questionbank.tree import Node, Tree
from tagger.learning.models import ModelVersion, Prediction

STORED = 6  # suggestions for each question
MOST_EVIDENCE = 60  # words and symbols for each suggestion


def predict(version: ModelVersion, model: Model, questions: Sequence[Question]) -> list[Prediction]:
    """Unsaved predictions, with evidence and similar questions."""
    results = model.suggest([model_question(one) for one in questions], top=STORED, explain=True)
    return [
        Prediction(question=question, version=version, revision=question.revision, content=_compact(result))
        for question, result in zip(questions, results, strict=True)
    ]


def in_use(suggestions: Sequence[ml.Suggestion], tree: Tree) -> dict[Node, ml.Suggestion]:
    """The suggestions by today's points, best first: merges are followed, and retired points left out."""
    found: dict[Node, ml.Suggestion] = {}
    for suggestion in suggestions:
        if node := tree.in_use(suggestion.point):
            found.setdefault(node, suggestion)
    return found


def suggest_plain(
    model: Model, tree: Tree, questions: Sequence[asked.Question], *, top: int, explain: bool
) -> list[list[dict[str, Any]]]:
    """Each question's suggestions as JSON, by today's points."""
    # Points that have left the tree since the model was trained must not shorten the list.
    spare = min(top, len(tree.merged) + sum(node.retired for node in tree))
    return [
        [plain(node, one, explain) for node, one in list(in_use(prediction.suggestions, tree).items())[:top]]
        for prediction in model.suggest(questions, top=top + spare, explain=explain)
    ]


def plain(node: Node, suggestion: ml.Suggestion, explain: bool) -> dict[str, Any]:
    confidence = round(suggestion.confidence, 6)
    json = {"point": node.id, "path": node.path, "confidence": confidence, "ticked": suggestion.ticked}
    if suggestion.guess:
        json["guess"] = True
    if explain:
        json["evidence"] = [span._asdict() for span in suggestion.evidence]
    return json


def _compact(prediction: ml.Prediction) -> ml.Prediction:
    def strongest(evidence: Sequence[ml.Evidence]) -> tuple[ml.Evidence, ...]:
        kept = sorted(evidence, key=lambda span: -span.weight)[:MOST_EVIDENCE]
        return tuple(span._replace(weight=round(span.weight, 2)) for span in kept)

    suggestions = tuple(
        # An inherited question, whose id is negative, is another bank's.
        one._replace(evidence=strongest(one.evidence), similar=tuple(pk for pk in one.similar if pk > 0))
        for one in prediction.suggestions
    )
    return prediction._replace(suggestions=suggestions)
