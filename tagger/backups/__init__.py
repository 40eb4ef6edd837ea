"""A whole site in one file, which any later release can restore, on either database.

The file is a zip:

    manifest.json        the format's version, the migrations applied, and each table's columns, rows and last id
    tables/NAME.jsonl    one row a line, as a list in the order of the columns
    files/PATH           everything in the site's storage

Sessions and the secret key are left out, so people sign in again after a restore.
"""

from typing import Any

FORMAT = 1
MANIFEST = "manifest.json"


class BackupError(Exception):
    """The message says what is wrong, in words for the operator."""


def summary(manifest: dict[str, Any]) -> str:
    shown = {"bank": "questionbank_bank", "question": "questionbank_question", "account": "auth_user"}
    counts = {noun: manifest["tables"][table]["rows"] for noun, table in shown.items()} | {"file": manifest["files"]}
    return ", ".join(f"{count:,} {noun}{'' if count == 1 else 's'}" for noun, count in counts.items())
