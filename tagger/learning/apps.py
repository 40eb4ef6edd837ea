from typing import Any

from django.apps import AppConfig


class LearningConfig(AppConfig):
    name = "tagger.learning"

    def ready(self) -> None:
        from questionbank import signals
        from tagger.learning.examples import inherit

        signals.bank_copied.connect(inherit)
        for signal in (signals.questions_added, signals.questions_edited, signals.questions_withdrawn):
            signal.connect(_note_change_of_questions)
        for signal in (signals.tags_changed, signals.tree_changed):
            signal.connect(_note_change)


def _note_change(**arguments: Any) -> None:
    from tagger.learning.schedule import note_change

    note_change(arguments["bank"])


def _note_change_of_questions(**arguments: Any) -> None:
    """Untagged questions teach nothing."""
    if arguments["questions"].filter(tags__isnull=False).exists():
        _note_change(**arguments)
