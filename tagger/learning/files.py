"""Models' files, kept through Django's storage API so that workers need not share a disk."""

import shutil
import tempfile
import uuid
from functools import lru_cache
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from mlcore import recipes
from mlcore.errors import ModelError
from mlcore.model import Model
from mlcore.storage import FILES


def save(model: Model) -> str:
    """Write the model to a new folder. Nothing refers to the folder until all of it is written."""
    folder = f"models/{uuid.uuid4().hex}"
    with tempfile.TemporaryDirectory() as local:
        model.save(Path(local))
        try:
            for name in FILES:
                with Path(local, name).open("rb") as file:
                    default_storage.save(f"{folder}/{name}", File(file))
        except OSError:
            delete(folder)
            raise
    return folder


@lru_cache(maxsize=2)
def load(folder: str) -> Model:
    with tempfile.TemporaryDirectory() as local:
        for name in FILES:
            try:
                with default_storage.open(f"{folder}/{name}") as stored, Path(local, name).open("wb") as copy:
                    shutil.copyfileobj(stored, copy)
            except FileNotFoundError as error:
                raise ModelError(f"The model's file {name} is missing.") from error
        return recipes.load(Path(local))


def delete(folder: str) -> None:
    for name in FILES:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)
