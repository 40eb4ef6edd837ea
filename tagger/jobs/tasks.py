from typing import Any

from celery import signals

from tagger.celery import EMBEDDED_BROKER, app
from tagger.jobs import running, service, workers


@app.task
def work(job_id: int) -> None:
    if job := running.claim(job_id):
        running.perform(job)


@app.task
def sweep() -> None:
    service.recover()
    service.forget_routine()
    if EMBEDDED_BROKER:
        _delete_delivered_messages()


@signals.worker_ready.connect
def _worker_ready(**signal: Any) -> None:
    workers.stay_present(app.amqp.queues.consume_from)


@signals.beat_init.connect
def _beat_ready(**signal: Any) -> None:
    workers.stay_present(["beat"])


def _delete_delivered_messages() -> None:
    """The SQL transport only hides a message once it is delivered, so its table would grow for ever."""
    with app.pool.acquire(block=True) as connection:
        channel = connection.default_channel
        channel.session.query(channel.message_cls).filter_by(visible=False).delete()
        channel.session.commit()
