"""Why a model cannot be trained or loaded, in the reader's language."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext, ngettext

from mlcore.errors import ModelError, TooFewExamples
from tagger.jobs.running import JobFailed


def too_few_message(missing: int) -> str:
    return ngettext(
        "Training needs %(count)d more tagged question.", "Training needs %(count)d more tagged questions.", missing
    ) % {"count": missing}


def reason_of(error: ModelError) -> str:
    if isinstance(error, TooFewExamples):
        return too_few_message(error.missing)
    return gettext(error.message) % error.values if error.values else gettext(error.message)


@contextmanager
def reasons_shown() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise JobFailed(reason_of(error)) from error
