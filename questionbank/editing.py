"""Adding, correcting and archiving questions by hand, and changing many at once."""

from collections.abc import Callable
from enum import StrEnum

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from questionbank import signals
from questionbank.batches import batched
from questionbank.browsing import note_columns
from questionbank.duplicates import asked, fingerprint, same_question
from questionbank.errors import Conflict, Refused
from questionbank.formats.checks import tidy
from questionbank.formats.html import convert_records
from questionbank.formats.record import Record
from questionbank.images import store_images
from questionbank.importing.turns import lock_bank
from questionbank.models import Bank, Question, Status
from questionbank.revisions import TEXT_FIELDS, replace_texts, text_row
from questionbank.tags import restate, settle_point

TYPED_IN = "typed in"  # the source of questions that came from no file


class BulkAction(StrEnum):
    TAG = "tag"
    UNTAG = "untag"
    REQUEUE = "requeue"
    ARCHIVE = "archive"
    UNARCHIVE = "unarchive"


def add_question(*, bank: Bank, record: Record) -> Question:
    _check(record)
    mark = fingerprint(record.stem, record.options, record.answer, record.solution)
    store_images(bank, record.images)
    with transaction.atomic():
        lock_bank(bank)
        questions = Question.objects.filter(bank=bank)
        for other in questions.filter(fingerprint__startswith=asked(mark)):
            if same_question(mark, other.fingerprint):
                raise Refused(_("The bank already has this question: %(other)s.") % {"other": other})
        taken = set(questions.filter(source=TYPED_IN).values_list("external_id", flat=True))
        question = Question.objects.create(
            bank=bank,
            source=TYPED_IN,
            external_id=next(str(number) for number in range(1, len(taken) + 2) if str(number) not in taken),
            fingerprint=mark,
            extra=record.extra,
            **{name: getattr(record, name) for name in TEXT_FIELDS},
        )
        _note_columns(bank, record)
        signals.questions_added.send(Bank, bank=bank, questions=Question.objects.filter(pk=question.pk))
    return question


def edit_question(*, question: Question, record: Record, author: AbstractBaseUser, seen_revision: int) -> None:
    """The record gives the whole text and all of the ordinary columns. Tags stay as they are."""
    _check(record)
    bank = question.bank
    store_images(bank, record.images)
    with transaction.atomic():
        lock_bank(bank)
        row = Question.objects.filter(pk=question.pk)
        question.refresh_from_db(from_queryset=row.select_for_update())
        if record.texts() != [question.stem, *question.options, question.answer, question.solution]:
            if question.revision != seen_revision:
                raise Conflict(
                    _("Someone else has changed this question since you opened it. Reload to see their text.")
                )
            record.original = record.original or question.original
            replace_texts({question.pk: text_row(record)}, author=author, by_hand=True)
            question.refresh_from_db()
            signals.questions_edited.send(Bank, bank=bank, questions=row)
        question.extra = record.extra
        question.save(update_fields=["extra"])
        _note_columns(bank, record)


def change_questions(
    *,
    bank: Bank,
    questions: QuerySet[Question],
    action: BulkAction,
    author: AbstractBaseUser | None,
    point_id: int | None = None,
    progress: Callable[[float], None] = lambda share_done: None,
) -> int:
    """Do one thing to many questions, a batch at a time so that teachers can go on saving. Safe to repeat."""
    ids, done = list(questions.values_list("id", flat=True)), 0
    for some in batched(ids):
        progress(done / len(ids))
        done += len(some)
        with transaction.atomic():
            chosen = Question.objects.filter(id__in=some)
            if action in (BulkAction.ARCHIVE, BulkAction.UNARCHIVE):
                chosen.update(archived=action == BulkAction.ARCHIVE)
                signal = signals.questions_withdrawn if action == BulkAction.ARCHIVE else signals.questions_added
                signal.send(Bank, bank=bank, questions=chosen)
                continue
            if action == BulkAction.REQUEUE:
                restate(chosen.filter(status=Status.COMPLETE), reopen=True)
            else:
                confirmed, rejected = (some, []) if action == BulkAction.TAG else ([], some)
                settle_point(bank=bank, point_id=point_id or 0, confirmed=confirmed, rejected=rejected, author=author)
                if rejected:  # with its last tag gone, a question needs another
                    restate(chosen.filter(status=Status.COMPLETE, tags=None), reopen=True)
            signals.tags_changed.send(Bank, bank=bank, questions=chosen, author=author)
    return len(ids)


def _check(record: Record) -> None:
    convert_records([record])
    tidy(record)
    if record.problems:
        raise Refused(" ".join(record.problems))


def _note_columns(bank: Bank, record: Record) -> None:
    bank.refresh_from_db(fields=["columns"])
    note_columns(bank.columns, record.extra)
    bank.save(update_fields=["columns"])
