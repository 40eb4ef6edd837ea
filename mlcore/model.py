"""The one interface that every recipe's model answers to."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from mlcore.questions import Example, Point, Question
from mlcore.suggestions import Doubt, HeldOut, Prediction

FILES = ("model.json", "arrays.safetensors")

# Nested dictionaries whose leaves are arrays, sparse matrices or plain JSON. No key holds a slash.
State = dict[str, Any]
# Called every few seconds with the share of the work that is done. It may raise, to cancel.
Progress = Callable[[float], None]


def between(progress: Progress, start: float, end: float) -> Progress:
    """Progress through one stage of the work."""
    return lambda done: progress(start + done * (end - start))


@dataclass
class Findings:
    """What training learnt about the bank. It is the caller's to keep: a loaded model has none."""

    held_out: list[HeldOut] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)  # strongest first
    report: dict[str, Any] = field(default_factory=dict)  # plain JSON; "curve" has a row for each epoch


class Model(ABC):
    """A trained tagger. It never changes: `refresh` makes another."""

    recipe: str
    findings: Findings

    @classmethod
    @abstractmethod
    def train(
        cls, settings: Any, points: Sequence[Point], examples: Sequence[Example], seed: int, progress: Progress
    ) -> Self: ...

    @abstractmethod
    def suggest(self, questions: Sequence[Question], *, top: int = 10, explain: bool = False) -> list[Prediction]:
        """One prediction for each question. With `explain`, suggestions carry evidence and similar questions."""

    def refresh(self, points: Sequence[Point], examples: Sequence[Example]) -> Self:
        """Take in today's whole tree and all its examples without training a network, if the recipe `refreshes`."""
        raise NotImplementedError(f"The {self.recipe} recipe learns only by training.")

    @abstractmethod
    def state(self) -> State: ...

    @classmethod
    @abstractmethod
    def restore(cls, state: State) -> Self: ...

    def save(self, folder: Path) -> None:
        """Write the files named in `FILES`; `recipes.load` reads them."""
        from mlcore import storage  # here, so that the web process loads no NumPy

        storage.write(folder, self.recipe, self.state())
