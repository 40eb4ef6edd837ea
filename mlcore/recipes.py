"""The ways to train a model, by name. Importing this loads no torch, so pages can list them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from mlcore import storage
from mlcore.errors import ModelError, TooFewExamples
from mlcore.model import Model, Progress
from mlcore.questions import Example, Point
from mlcore.settings import LabsSettings, Settings, adjusted


@dataclass(frozen=True)
class Recipe:
    summary: str
    model: str  # imported only when it is needed
    settings: Settings
    minimum: int = 20  # complete questions that have a point
    refreshes: bool = False


_LABS = "mlcore.papers.labs:LabsModel"
RECIPES = {
    "names": Recipe(
        "Guesses from the points' names and the few questions tagged so far",
        "mlcore.blend.model:NamesModel",
        Settings(),
        minimum=0,
        refreshes=True,
    ),
    "labs": Recipe("LABS as published: attention and smoothing", _LABS, LabsSettings()),
    "lab": Recipe("LABS with attention only", _LABS, LabsSettings(smoothing=False)),
    "lbs": Recipe("LABS with smoothing only", _LABS, LabsSettings(attention=False)),
    "basic": Recipe("A plain BiLSTM", _LABS, LabsSettings(attention=False, smoothing=False)),
}
DEFAULT = "labs"


def train(
    name: str,
    points: Sequence[Point],
    examples: Sequence[Example],
    *,
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
    progress: Progress = lambda done: None,
) -> Model:
    """Train a model that suggests among `points`. Tags of any other point are ignored."""
    if name not in RECIPES:
        raise ModelError(f"There is no recipe called {name}. Choose from: {', '.join(RECIPES)}.")
    recipe = RECIPES[name]
    chosen = adjusted(recipe.settings, settings or {})
    if not points:
        raise ModelError("The bank has no knowledge points yet.")
    known = {point.id for point in points}
    examples = [replace(example, points=example.points & known) for example in examples]
    missing = recipe.minimum - sum(example.complete and bool(example.points) for example in examples)
    if missing > 0:
        raise TooFewExamples(missing)
    model: Model = resolve_name(recipe.model).train(chosen, points, examples, seed, progress)
    model.recipe = name
    return model


def load(folder: Path) -> Model:
    name, state = storage.read(folder)
    model: Model = resolve_name(RECIPES[name].model).restore(state)
    model.recipe = name
    return model
