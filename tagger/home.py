"""The folder that holds a site's state, and the secret key kept in it."""

import os
import secrets
import tempfile
from pathlib import Path


def prepare_home(default: Path) -> Path:
    home = Path(os.environ.get("KNOWPOINT_HOME") or default).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    if not path.exists():
        # Written aside and linked into place, so that processes starting together agree on one whole key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            try:
                os.link(draft.name, path)
            except FileExistsError:
                return path.read_text()
    return path.read_text()
