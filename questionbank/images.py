"""The pictures and unconverted formulas that a bank's questions name."""

import re
from collections.abc import Iterable, Mapping

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from questionbank.batches import batched
from questionbank.models import Bank, Image

_NAMED = re.compile(r"\{([0-9a-f]{32}\.[a-z0-9]{1,8})\}")


def store_images(bank: Bank, images: Mapping[str, bytes]) -> None:
    for names in batched(images):
        stored = set(bank.images.filter(name__in=names).values_list("name", flat=True))
        new = [
            Image(
                bank=bank, name=name, file=default_storage.save(f"images/{bank.pk}/{name}", ContentFile(images[name]))
            )
            for name in names
            if name not in stored
        ]
        Image.objects.bulk_create(new, ignore_conflicts=True)


def load_images(bank: Bank, texts: Iterable[str]) -> dict[str, bytes]:
    """The content of each stored image that the texts name."""
    found = {}
    for names in batched({name for text in texts for name in _NAMED.findall(text)}):
        for image in bank.images.filter(name__in=names).order_by("name"):
            with image.file.open("rb") as file:
                found[image.name] = file.read()
    return found
