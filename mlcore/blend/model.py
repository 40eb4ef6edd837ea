"""The recipes `default` and `names`."""

import copy
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from mlcore.blend import suggesting, trial
from mlcore.blend.knowledge import Knowledge
from mlcore.blend.ranker import Ranker
from mlcore.cores import side_by_side
from mlcore.model import Findings, Model, Progress, State, between
from mlcore.questions import Example, Point, Question, confined
from mlcore.suggestions import Prediction
from mlcore.tree import Tree

if TYPE_CHECKING:
    from mlcore.blend.reader import Reader

READER = "mlcore.blend.reader:Reader"  # imported on demand, so that the names recipe loads no torch
CHUNK = 128
MOST_WEIGHED = 3000  # questions that the network is weighed on; otherwise a fifth
FEWEST_RANKED = 20  # complete questions from which the ranker learns


class NamesModel(Model):
    """The memory and the names, under the ranker's prior. It serves a bank that has few tagged questions or none."""

    def __init__(self, knowledge: Knowledge, ranker: Ranker, reader: "Reader | None" = None) -> None:
        self.knowledge, self.ranker, self.reader = knowledge, ranker, reader
        self.findings = Findings()

    @classmethod
    def train(
        cls, settings: Any, points: Sequence[Point], examples: Sequence[Example], seed: int, progress: Progress
    ) -> Self:
        return cls(Knowledge.learn(Tree(points), examples, progress)[0], Ranker.untrained())

    def suggest(self, questions: Sequence[Question], *, top: int = 10, explain: bool = False) -> list[Prediction]:
        def work(some: Sequence[Question]) -> list[Prediction]:
            return suggesting.suggest(self.knowledge, self.ranker, self.reader, some, top, explain)

        pieces = [questions[start : start + CHUNK] for start in range(0, len(questions), CHUNK)]
        return [prediction for done in side_by_side(work, pieces) for prediction in done]

    def refresh(self, points: Sequence[Point], examples: Sequence[Example]) -> Self:
        model, examples = copy.copy(self), confined(examples, points)
        model.knowledge, ridge = Knowledge.learn(Tree(points), examples, lambda done: None)
        model.ranker, model.findings = Ranker.untrained(), Findings()
        if self.reader and sum(example.fully_tagged for example in examples) >= FEWEST_RANKED:
            model.ranker, _ = trial.run(model.knowledge, ridge, 0)
        return model

    def state(self) -> State:
        reader = self.reader.state() if self.reader else None
        return {"knowledge": self.knowledge.state(), "ranker": vars(self.ranker), "reader": reader}

    @classmethod
    def restore(cls, state: State) -> Self:
        reader = resolve_name(READER).restore(state["reader"]) if state["reader"] else None
        return cls(Knowledge.restore(state["knowledge"]), Ranker(**state["ranker"]), reader)


class DefaultModel(NamesModel):
    """The same with the ranker trained, and the network."""

    @classmethod
    def train(
        cls, settings: Any, points: Sequence[Point], examples: Sequence[Example], seed: int, progress: Progress
    ) -> Self:
        knowledge, ridge = Knowledge.learn(Tree(points), examples, between(progress, 0.0, 0.15))
        ranker, tried = trial.run(knowledge, ridge, seed)
        findings = trial.findings(knowledge, ridge, ranker, tried, between(progress, 0.15, 0.3))
        del ridge  # its matrices are the largest things in memory
        reader = resolve_name(READER).untrained(settings, knowledge, examples, seed)
        weighed = tried.first(min(MOST_WEIGHED, len(tried.rows) // 5))
        curve = reader.train(knowledge, examples, weighed, seed, between(progress, 0.3, 1.0))
        model = cls(knowledge, ranker, reader)
        findings.report = {"curve": curve, "device": reader.network.device.type, "network_weight": float(reader.mix[1])}
        model.findings = findings
        return model
