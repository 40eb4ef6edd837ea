"""Which workers are running. Each says so in the database, since the embedded broker cannot be asked."""

import logging
import threading
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.db import Error, connection
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tagger.jobs.models import Presence

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 10
SILENCE = timedelta(seconds=3.5 * HEARTBEAT_SECONDS)
DUTIES = {
    "io": _("imports and exports"),
    "suggest": _("suggestions"),
    "train": _("training"),
    "ask": _("the API's suggestions"),
    "beat": _("the schedule"),
}


def missing_queues() -> list[str]:
    """The queues that no worker serves, and `beat` if that is not running."""
    present = set(Presence.objects.filter(seen__gte=timezone.now() - SILENCE).values_list("queue", flat=True))
    return [queue for queue in DUTIES if queue not in present]


def stay_present(queues: Iterable[str]) -> None:
    """Say, for as long as this process lives, that it serves these queues."""
    names = sorted(queues)

    def report() -> None:
        rows = [Presence(queue=name, seen=timezone.now()) for name in names]
        Presence.objects.bulk_create(rows, update_conflicts=True, unique_fields=["queue"], update_fields=["seen"])

    heartbeat(report, at_once=True)


def heartbeat(write: Callable[[], object], *, at_once: bool = False) -> threading.Event:
    """Repeat a write in a thread of its own, until the event that is returned is set."""
    stopped = threading.Event()

    def beat() -> None:
        pause = 0 if at_once else HEARTBEAT_SECONDS
        while not stopped.wait(pause):
            pause = HEARTBEAT_SECONDS
            try:
                write()
            except Error as error:
                logger.warning("A heartbeat was missed: %s", error)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    return stopped
