"""The Celery application: three queues, so that nothing waits behind a long training, and beat's schedule."""

import os
from importlib import import_module

from celery import Celery
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagger.settings")

EMBEDDED_BROKER = settings.CELERY_BROKER_URL.startswith("sqla+")
if EMBEDDED_BROKER:
    # As a transport option, this would be passed on to SQLAlchemy, which refuses it.
    import_module("kombu.transport.sqlalchemy").Transport.polling_interval = 0.2

app = Celery("knowpoint", include=["tagger.jobs.tasks", "tagger.learning.tasks"])
app.conf.update(
    broker_url=settings.CELERY_BROKER_URL,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    task_default_queue="io",
    task_ignore_result=True,
    timezone=settings.TIME_ZONE,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_pool_start_method="spawn",  # CUDA does not survive a fork
    worker_prefetch_multiplier=1,
    beat_schedule={
        "sweep": {"task": "tagger.jobs.tasks.sweep", "schedule": 10, "options": {"expires": 10}},
        "learn": {"task": "tagger.learning.tasks.follow_changes", "schedule": 5, "options": {"expires": 5}},
    },
)


def create_queues() -> None:
    """Processes that start together would race to create the embedded broker's tables."""
    if EMBEDDED_BROKER:
        with app.connection() as broker:
            for queue in ("io", "suggest", "train"):
                broker.default_channel.queue_declare(queue)
