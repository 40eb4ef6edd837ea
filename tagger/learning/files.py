"""Models' files, kept through Django's storage API so that workers need not share a disk."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import orjson
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from mlcore import recipes
from mlcore.errors import ModelError
from mlcore.model import FILES, Model
from questionbank.models import Bank
from tagger.jobs.models import Job
from tagger.jobs.running import JobFailed

TAUGHT = "taught.json"  # the ids of the questions that a training learnt from


def folder_of(job: Job) -> str:
    """Where this attempt at a job writes its model. No other attempt ever writes there."""
    return f"models/{job.bank_id}/{job.owner}"


def save(model: Model, folder: str, taught: Sequence[int] = ()) -> None:
    """Nothing refers to the folder until all of it is written, and `delete_unused` clears what a failure leaves."""
    try:
        with tempfile.TemporaryDirectory() as local:
            model.save(Path(local))
            Path(local, TAUGHT).write_bytes(orjson.dumps(taught))
            for name in (*FILES, TAUGHT):
                with Path(local, name).open("rb") as file:
                    default_storage.save(f"{folder}/{name}", File(file))
    except Exception as error:  # the disk, safetensors and each kind of storage have errors of their own
        raise JobFailed(_("The model could not be saved. Is the disk full?") + f"\n{error}") from error


@lru_cache(maxsize=2)
def load(folder: str) -> Model:
    with tempfile.TemporaryDirectory() as local:
        for name in FILES:
            with _opened(folder, name) as stored, Path(local, name).open("wb") as copy:
                shutil.copyfileobj(stored, copy)
        return recipes.load(Path(local))


def taught(folder: str) -> set[int]:
    with _opened(folder, TAUGHT) as stored:
        try:
            return set(orjson.loads(stored.read()))
        except (ValueError, TypeError) as error:
            raise _unreadable(TAUGHT) from error


def delete_unused(bank: Bank) -> None:
    """Delete the folders that belong to no version and no running job."""
    with suppress(FileNotFoundError):
        # Read in the order of a folder's life, so that one which passes from a job to a version is seen in either.
        stored = {f"models/{bank.pk}/{name}" for name in default_storage.listdir(f"models/{bank.pk}")[0]}
        stored -= {folder_of(job) for job in bank.jobs.filter(state=Job.State.RUNNING)}
        stored -= set(bank.versions.exclude(folder="").values_list("folder", flat=True))
        for folder in stored:
            for name in default_storage.listdir(folder)[1]:
                default_storage.delete(f"{folder}/{name}")
            default_storage.delete(folder)


def _opened(folder: str, name: str) -> File:
    try:
        return default_storage.open(f"{folder}/{name}")
    except FileNotFoundError as error:
        raise _unreadable(name) from error


def _unreadable(name: str) -> ModelError:
    return ModelError(gettext_noop("The model's file %(name)s is missing or damaged."), name=name)
