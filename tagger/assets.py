"""A name for one state of the static files."""

import hashlib
from importlib.metadata import version
from pathlib import Path

PACKAGES_WITH_FILES = ("django-htmx", "drf-spectacular-sidecar")


def digest(folder: Path) -> str:
    """From the content and not the dates, so that web processes on several machines agree."""
    found = hashlib.sha256(" ".join(map(version, PACKAGES_WITH_FILES)).encode())
    for path in sorted(folder.rglob("*.*")):
        found.update(path.read_bytes())
    return found.hexdigest()[:10]
