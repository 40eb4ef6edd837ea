"""Changing what questions say, and keeping what they said."""

from collections.abc import Mapping

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import connection
from django.utils import timezone
from orjson import dumps

from questionbank.duplicates import fingerprint
from questionbank.formats.record import Record
from questionbank.models import Question, Revision
from questionbank.models.questions import Text

TEXT_FIELDS = ("stem", "options", "answer", "solution", "original", "needs_formula")

#: The values of `TEXT_FIELDS` as the database takes them, and then the fingerprint.
TextRow = tuple[str, str, str, str, str, bool, str]


def text_row(text: Record | Text, mark: str = "") -> TextRow:
    """`mark` is the text's fingerprint, if that is at hand."""
    mark = mark or fingerprint(text.stem, text.options, text.answer, text.solution)
    return text.stem, dumps(text.options).decode(), text.answer, text.solution, text.original, text.needs_formula, mark


def replace_texts(texts: Mapping[int, TextRow], *, author: AbstractBaseUser | None, by_hand: bool) -> None:
    """Give each of a few hundred questions, by id, a new revision. The caller holds their locks."""
    if not texts:
        return
    fields, table = ", ".join(TEXT_FIELDS), Question._meta.db_table
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {Revision._meta.db_table}"
            f" (question_id, number, replaced_at, replaced_by_id, by_hand, {fields})"
            f" SELECT id, revision, %s, %s, %s, {fields} FROM {table} WHERE id IN ({', '.join(['%s'] * len(texts))})",
            [now, author.pk if author else None, by_hand, *texts],
        )
        assignments = ", ".join(f"{name} = %s" for name in (*TEXT_FIELDS, "fingerprint"))
        cursor.executemany(
            f"UPDATE {table} SET {assignments}, revision = revision + 1 WHERE id = %s",
            [(*row, pk) for pk, row in texts.items()],
        )
