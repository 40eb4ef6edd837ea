"""Running a model, and reading what it said in the light of today's tree."""

from collections.abc import Sequence

from mlcore import suggestions as ml
from questionbank.examples import model_question
from questionbank.models import Question
from questionbank.tree import Node, Tree
from tagger.learning import files
from tagger.learning.models import ModelVersion, Prediction

STORED = 6  # suggestions for each question
MOST_EVIDENCE = 60  # words and symbols for each suggestion


def predict(version: ModelVersion, questions: Sequence[Question]) -> list[Prediction]:
    """Unsaved predictions, with evidence and similar questions."""
    results = files.load(version.folder).suggest([model_question(one) for one in questions], top=STORED, explain=True)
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


def _compact(prediction: ml.Prediction) -> ml.Prediction:
    def strongest(evidence: Sequence[ml.Evidence]) -> tuple[ml.Evidence, ...]:
        kept = sorted(evidence, key=lambda span: -span.weight)[:MOST_EVIDENCE]
        return tuple(span._replace(weight=round(span.weight, 2)) for span in kept)

    suggestions = tuple(one._replace(evidence=strongest(one.evidence)) for one in prediction.suggestions)
    return prediction._replace(suggestions=suggestions)
