from tagger.celery import app
from tagger.learning import schedule


@app.task
def follow_changes() -> None:
    schedule.follow_changes()
