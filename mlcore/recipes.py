"""The ways to train a model, by name. Importing this loads no torch or NumPy, so pages can list them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from mlcore.errors import ModelError, TooFewExamples, gettext_noop
from mlcore.model import Model, Progress
from mlcore.questions import Example, Point, confined
from mlcore.settings import BdlanSettings, LabsSettings, Settings, TrainingSettings, adjusted


@dataclass(frozen=True)
class Recipe:
    summary: str
    model: str  # imported only when it is needed
    settings: Settings
    minimum: int = 20  # complete questions that have a point
    refreshes: bool = False


_LABS = "mlcore.papers.labs:LabsModel"
RECIPES = {
    "default": Recipe(
        gettext_noop("LABS with a memory of the tagged questions, the tree and the points' names"),
        "mlcore.blend.model:DefaultModel",
        TrainingSettings(length=96, hidden=64, dimensions=64, rate=0.007, dropout=0.4, epochs=10),
        refreshes=True,
    ),
    "names": Recipe(
        gettext_noop("Guesses from the points' names and the few questions tagged so far"),
        "mlcore.blend.model:NamesModel",
        Settings(),
        minimum=0,
        refreshes=True,
    ),
    "labs": Recipe(gettext_noop("LABS as published: attention and smoothing"), _LABS, LabsSettings()),
    "lab": Recipe(gettext_noop("LABS with attention only"), _LABS, LabsSettings(smoothing=False)),
    "lbs": Recipe(gettext_noop("LABS with smoothing only"), _LABS, LabsSettings(attention=False)),
    "basic": Recipe(gettext_noop("A plain BiLSTM"), _LABS, LabsSettings(attention=False, smoothing=False)),
    "bdlan": Recipe(
        gettext_noop("BdLAN: a pretrained encoder, a BiLSTM and doc-label attention"),
        "mlcore.papers.bdlan:BdlanModel",
        BdlanSettings(length=128, rate=0.002, dropout=0.2, patience=3),
    ),
}
DEFAULT = "default"


def find(name: str) -> Recipe:
    if name not in RECIPES:
        raise ModelError(
            gettext_noop("There is no recipe called %(name)s. Choose from: %(known)s."),
            name=name,
            known=", ".join(RECIPES),
        )
    return RECIPES[name]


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
    recipe = find(name)
    chosen = adjusted(recipe.settings, settings or {})
    if not points:
        raise ModelError(gettext_noop("The bank has no knowledge points yet."))
    examples = confined(examples, points)
    missing = recipe.minimum - sum(example.fully_tagged for example in examples)
    if missing > 0:
        raise TooFewExamples(missing)
    model: Model = resolve_name(recipe.model).train(chosen, points, examples, seed, progress)
    model.recipe = name
    return model


def load(folder: Path) -> Model:
    from mlcore import storage

    name, state = storage.read(folder)
    model: Model = resolve_name(RECIPES[name].model).restore(state)
    model.recipe = name
    return model
