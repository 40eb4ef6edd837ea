"""What an admin can ask of a bank's models. The pages, the API and the commands all come through here."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from mlcore import recipes
from mlcore.errors import ModelError
from mlcore.settings import adjusted
from questionbank.errors import Refused
from questionbank.models import Bank
from tagger.jobs.models import Job
from tagger.jobs.service import enqueue_once
from tagger.learning import versions
from tagger.learning.examples import still_needed
from tagger.learning.models import Learning, ModelVersion
from tagger.learning.reasons import reason_of, too_few_message

MOST_SEED = 2**31 - 1
# These name files on the server, which a bank's admin has no business reading.
SERVER_PATHS = {"vectors", "encoder"}


def training_arguments(
    bank: Bank, recipe: str | None, settings: Mapping[str, object] | None, seed: int, live: bool
) -> dict[str, Any]:
    """A training job's arguments, checked. With no recipe, they are the bank's own with any changes."""
    if not 0 <= seed <= MOST_SEED:
        raise Refused(_("The seed must be between 0 and %(most)d.") % {"most": MOST_SEED})
    if not recipe:
        learning = versions.learning_of(bank)
        recipe, settings = learning.recipe, {**learning.settings, **(settings or {})}
    return {"recipe": recipe, "settings": _changes(recipe, settings or {}), "seed": seed, "live": live}


def request_training(
    *,
    bank: Bank,
    user: User,
    recipe: str | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    live: bool = False,
) -> Job:
    """With `live`, the model goes live unchecked. Raises `Refused` with the reason."""
    _require_own_files(bank, user, settings or {})
    arguments = training_arguments(bank, recipe, settings, seed, live)
    if missing := still_needed(bank, arguments["recipe"]):
        raise Refused(too_few_message(missing))
    return enqueue_once("train", bank=bank, user=user, **arguments)


@transaction.atomic
def choose_recipe(*, bank: Bank, user: User, recipe: str, settings: Mapping[str, object]) -> None:
    """Set what scheduled trainings use."""
    _require_own_files(bank, user, settings)
    learning, changes = versions.locked(bank), _changes(recipe, settings)
    if (learning.recipe, learning.settings) != (recipe, changes):
        Learning.objects.filter(bank=bank).update(recipe=recipe, settings=changes, training_due=True)


@transaction.atomic
def roll_back(version: ModelVersion) -> None:
    """Put a stored training live exactly as it was saved. The quick refreshes of the live one are dropped."""
    live = versions.locked(version.bank).live
    version.refresh_from_db()
    if version.refresh or not version.folder:
        raise Refused(_("The files of model %(name)s are no longer kept.") % {"name": version})
    if live == version:
        return
    if live and live.number > version.number:
        version.bank.versions.filter(number=live.number, refresh=0).update(rolled_back=True)
    versions.put_live(version, refresh_due=False)


def _changes(recipe: str, settings: Mapping[str, object]) -> dict[str, Any]:
    """The settings that differ from the recipe's own, each of its proper type."""
    try:
        usual = recipes.find(recipe).settings
        return {
            name: value for name, value in asdict(adjusted(usual, settings)).items() if value != getattr(usual, name)
        }
    except ModelError as error:
        raise Refused(reason_of(error)) from error


def _require_own_files(bank: Bank, user: User, settings: Mapping[str, object]) -> None:
    chosen = versions.learning_of(bank).settings
    named = [name for name in SERVER_PATHS if settings.get(name) and settings[name] != chosen.get(name)]
    if named and not user.is_superuser:
        raise Refused(_("Only the site's admin can set %(name)s.") % {"name": named[0]})
