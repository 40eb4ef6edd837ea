"""A saved model: one JSON file and one safetensors file, with a format version and a checksum. Nothing is pickled."""

import hashlib
import json
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

from mlcore.errors import ModelError, gettext_noop
from mlcore.model import FILES, State

FORMAT = 1
MANIFEST, ARRAYS = FILES
_SPARSE = "sparse shape"


def write(folder: Path, recipe: str, state: State) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays: dict[str, np.ndarray] = {}
    plain = _take_arrays(state, "", arrays)
    save_file(arrays, folder / ARRAYS)
    manifest = {"format": FORMAT, "recipe": recipe, "sha256": _checksum(folder, plain), "state": plain}
    (folder / MANIFEST).write_text(json.dumps(manifest), encoding="ascii")


def read(folder: Path) -> tuple[str, State]:
    """The name of the recipe, and the state that was written."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(gettext_noop("This model was saved by a newer Knowpoint. Upgrade to use it."))
        recipe, state = manifest["recipe"], manifest["state"]
        if _checksum(folder, state) != manifest["sha256"]:
            raise ValueError("the checksum differs")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(gettext_noop("The model's files are missing or damaged: %(cause)s"), cause=error) from error
    for path, array in load_file(folder / ARRAYS).items():
        *parents, name = path.split("/")
        reduce(getitem, parents, state)[name] = array
    return recipe, _with_sparse(state)


def _with_sparse(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    if _SPARSE in part:
        return sparse.csr_array((part["data"], part["indices"], part["indptr"]), shape=part[_SPARSE])
    return {name: _with_sparse(value) for name, value in part.items()}


def _take_arrays(state: Mapping[str, Any], prefix: str, arrays: dict[str, np.ndarray]) -> State:
    plain = {}
    for name, value in state.items():
        if isinstance(value, np.ndarray):
            arrays[prefix + name] = np.asarray(value, order="C")
        elif isinstance(value, sparse.csr_array):
            parts = {"data": value.data, "indices": value.indices, "indptr": value.indptr, _SPARSE: value.shape}
            plain[name] = _take_arrays(parts, f"{prefix}{name}/", arrays)
        else:
            plain[name] = _take_arrays(value, f"{prefix}{name}/", arrays) if isinstance(value, dict) else value
    return plain


def _checksum(folder: Path, plain: State) -> str:
    with (folder / ARRAYS).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(json.dumps(plain).encode())
    return digest.hexdigest()
