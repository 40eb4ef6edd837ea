"""Making a model version: a full training with its check, or a quick refresh. Neither is saved here."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mlcore import recipes
from mlcore.errors import ModelError
from mlcore.model import Findings, Model, Progress, between
from mlcore.questions import Example, Point
from mlcore.suggestions import Doubt
from questionbank.models import Bank
from tagger.learning import check, figures, files, versions
from tagger.learning.examples import material
from tagger.learning.models import ModelVersion, Verdict

# A winner that missed fewer of the questions than this takes them in by a refresh, and not by a second training.
SMALL_SHARE = 0.05


@dataclass
class Candidate:
    model: Model
    findings: Findings
    taught: Sequence[Example]  # what its network was trained on


def train(version: ModelVersion, progress: Progress) -> list[Doubt]:
    """Train and store the model that the version describes, and fill the version in.

    Unless it has a verdict already, it is checked against the live model. Returns the tags that it doubts.
    """
    started = time.monotonic()
    points, examples = material(version.bank)
    if version.verdict:
        made = _candidate(version, points, examples, progress)
    else:
        made = _checked(version, points, examples, progress)
    files.save(made.model, version.folder, taught=[example.id for example in made.taught])
    version.examples = len(examples if recipes.find(version.recipe).refreshes else made.taught)
    version.points, version.seconds = len(points), time.monotonic() - started
    return made.findings.doubts


def refresh(parent: ModelVersion, model: Model, folder: str) -> ModelVersion:
    """Store a child of the version that knows today's tree and tags."""
    started = time.monotonic()
    points, examples = material(parent.bank)
    files.save(model.refresh(points, examples), folder)
    inherited: dict[str, Any] = {
        name: getattr(parent, name) for name in ("bank", "number", "recipe", "settings", "seed")
    }
    seconds = time.monotonic() - started
    return ModelVersion(folder=folder, examples=len(examples), points=len(points), seconds=seconds, **inherited)


def _candidate(
    version: ModelVersion, points: Sequence[Point], examples: Sequence[Example], progress: Progress
) -> Candidate:
    model = recipes.train(
        version.recipe, points, examples, seed=version.seed, settings=version.settings, progress=progress
    )
    version.figures = figures.measure(model.findings)
    return Candidate(model, model.findings, examples)


def _checked(
    version: ModelVersion, points: Sequence[Point], examples: Sequence[Example], progress: Progress
) -> Candidate:
    rival = _rival(version.bank)
    if rival is None:
        version.verdict = Verdict.NO_RIVAL
        return _candidate(version, points, examples, progress)
    live, live_model, taught = rival
    recipe = recipes.find(version.recipe)
    spare = sum(one.fully_tagged for one in examples) - recipe.minimum
    held = check.hold_out(examples, taught, spare=spare, seed=version.seed)
    if not held:
        made = _candidate(version, points, examples, progress)
        version.verdict = check.verdict(version, live, None)
        return made

    held_ids = {one.id for one in held}
    rest = [one for one in examples if one.id not in held_ids]
    twice = not recipe.refreshes or len(held) > SMALL_SHARE * len(examples)
    made = _candidate(version, points, rest, between(progress, 0, 0.45 if twice else 0.9))
    if recipes.find(live.recipe).refreshes:
        live_model = live_model.refresh(points, rest)  # its memory may hold the held-out questions
    comparison = check.compare(version.bank, held, live=live_model, new=made.model)
    del live_model
    version.comparison = {"rival": str(live), **comparison._asdict()}
    version.verdict = check.verdict(version, live, comparison)
    if twice and version.passed:
        return _candidate(version, points, examples, between(progress, 0.5, 1))
    if recipe.refreshes:
        made.model = made.model.refresh(points, examples)
    return made


def _rival(bank: Bank) -> tuple[ModelVersion, Model, set[int]] | None:
    """The live version, its model and the questions that its network was trained on, if they can be read."""
    try:
        serving = versions.serving(bank)
        return serving and (*serving, files.taught(serving[0].trained().folder))
    except ModelError:
        return None
