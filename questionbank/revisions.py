"""Changing what questions say, and keeping what they said."""

from collections.abc import Sequence

from django.contrib.auth.base_user import AbstractBaseUser
from orjson import dumps

from questionbank.batches import update_rows
from questionbank.duplicates import fingerprint
from questionbank.formats.record import Record
from questionbank.models import Question, Revision
from questionbank.models.questions import Text

TEXT_FIELDS = ("stem", "options", "answer", "solution", "original", "needs_formula")


def replace_texts(
    changes: Sequence[tuple[Question, Record | Text]], *, author: AbstractBaseUser | None, by_hand: bool
) -> None:
    """Give each question a new revision. The caller holds the questions' locks."""
    Revision.objects.bulk_create(
        Revision(
            question=question,
            number=question.revision,
            replaced_by_id=author.pk if author else None,
            by_hand=by_hand,
            **{name: getattr(question, name) for name in TEXT_FIELDS},
        )
        for question, _text in changes
    )
    rows = []
    for question, text in changes:
        for name in TEXT_FIELDS:
            setattr(question, name, getattr(text, name))
        question.revision += 1
        question.fingerprint = fingerprint(text.stem, text.options, text.answer, text.solution)
        values = (
            text.stem,
            dumps(text.options).decode(),
            text.answer,
            text.solution,
            text.original,
            text.needs_formula,
        )
        rows.append((*values, question.revision, question.fingerprint, question.pk))
    update_rows(Question, (*TEXT_FIELDS, "revision", "fingerprint"), rows)
