"""The Celery application: four queues, so that nothing waits behind a long training, and beat's schedule."""

import os
from importlib import import_module
from typing import Any

from celery import Celery
from celery.signals import celeryd_init
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagger.settings")

QUEUES = ("io", "suggest", "train", "ask")
EMBEDDED_BROKER = settings.CELERY_BROKER_URL.startswith("sqla+")

app = Celery("knowpoint", include=["tagger.api.tasks", "tagger.jobs.tasks", "tagger.learning.tasks"])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"max_retries": 0},  # no page waits for a broker that is down: the sweep sends again
    # Only the API's answers pass through here: a job's result is on its row.
    result_backend=settings.CELERY_BROKER_URL.replace("sqla+", "db+", 1),
    result_backend_transport_options={"retry_policy": {"max_retries": 0}},
    result_expires=60,
    task_default_queue="io",
    task_ignore_result=True,
    timezone=settings.TIME_ZONE,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_pool_start_method="spawn",  # CUDA does not survive a fork
    worker_prefetch_multiplier=1,
    beat_schedule={
        "sweep": {"task": "tagger.jobs.tasks.sweep", "schedule": 3, "options": {"expires": 10}},
        "learn": {"task": "tagger.learning.tasks.follow_changes", "schedule": 3, "options": {"expires": 10}},
    },
)


@celeryd_init.connect
def _set_polling(options: dict[str, Any], **_: Any) -> None:
    if EMBEDDED_BROKER:
        # As a transport option, this would be passed on to SQLAlchemy, which refuses it.
        seconds = 0.05 if "ask" in (options["queues"] or QUEUES) else 0.2
        import_module("kombu.transport.sqlalchemy").Transport.polling_interval = seconds


def create_queues() -> None:
    """Processes that start together would race to create the embedded broker's tables."""
    if EMBEDDED_BROKER:
        with app.connection() as broker:
            for queue in QUEUES:
                broker.default_channel.queue_declare(queue)
