from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "tagger.review"

    def ready(self) -> None:
        from questionbank import signals
        from tagger.learning.signals import went_live
        from tagger.review import entries

        signals.questions_added.connect(entries.requeue)
        signals.questions_edited.connect(entries.requeue)
        signals.tags_changed.connect(entries.requeue)
        signals.questions_withdrawn.connect(entries.withdraw)
        signals.points_merged.connect(entries.forget_points)
        signals.points_withdrawn.connect(entries.forget_points)
        went_live.connect(entries.follow_model)
