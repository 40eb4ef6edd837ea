"""How the bank's pages answer a request that is malformed or refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from questionbank.errors import Refused


@contextmanager
def showing_refusals(request: HttpRequest) -> Iterator[None]:
    """Leave the block at a refusal, and put its reason on the next page."""
    try:
        yield
    except Refused as error:
        messages.error(request, str(error))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The form's values, or a refusal that says which is wrong."""
    if not form.is_valid():
        labels = {field.name: f"{field.label}: " for field in form}
        raise Refused(
            " ".join(labels.get(name, "") + " ".join(map(str, errors)) for name, errors in form.errors.items())
        )
    return form.cleaned_data


class IdField(forms.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=2**62, **{"required": False, **options})


def number(text: str | None) -> int:
    """An id or a page number from a URL, or 0."""
    return int(text) if text and text.isdecimal() and len(text) < 16 else 0
