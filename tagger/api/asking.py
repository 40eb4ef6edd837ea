"""Putting questions to the `ask` worker, and waiting for its answer. The web process never runs a model."""

import logging
import threading
from typing import Any

from django.utils.translation import get_language
from django.utils.translation import gettext as _
from rest_framework.exceptions import Throttled

from questionbank.errors import Refused
from questionbank.models import Bank
from tagger.api.errors import Unavailable
from tagger.jobs.workers import missing_queues

logger = logging.getLogger(__name__)

PATIENCE_SECONDS = 20  # the first answer waits for a model to load
AT_ONCE = 4  # in each web process, whose other threads are kept for the pages
_places = threading.BoundedSemaphore(AT_ONCE)


def ask(bank: Bank, **request: Any) -> dict[str, Any]:
    if "ask" in missing_queues():
        raise Unavailable(_("No worker is running that can answer. The site's admin must start the “ask” worker."))
    if not _places.acquire(blocking=False):
        raise Throttled(1, _("Too many requests for suggestions at once. Put several questions in each."))
    try:
        answer = _round_trip({"bank_id": bank.pk, "language": get_language(), **request})
    finally:
        _places.release()
    if "refused" in answer:
        raise Refused(answer["refused"])
    return answer


def _round_trip(arguments: dict[str, Any]) -> dict[str, Any]:
    from tagger.celery import app  # slow to import, and most requests never need it

    try:
        pending = app.send_task(
            "tagger.api.tasks.answer", kwargs=arguments, queue="ask", expires=PATIENCE_SECONDS, retry=False
        )
        try:
            answer: dict[str, Any] = pending.get(timeout=PATIENCE_SECONDS, interval=0.01)
        finally:
            pending.forget()
    except Exception as error:  # a timeout, the worker's own failure, or any of each broker's errors
        logger.warning("No suggestions came from the ask worker: %r", error)
        raise Unavailable(_("No worker answered. Try again shortly.")) from error
    return answer
