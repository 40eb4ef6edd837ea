"""Every change to questions' current tags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, QuerySet, Value, When
from django.utils.translation import gettext as _

from questionbank.batches import batched
from questionbank.errors import Conflict, Refused
from questionbank.models import Bank, Origin, Question, Rejection, Status, Tag
from questionbank.tree import Tree, current_tree


class StaleTags(Conflict):
    """The question's tags have changed since the caller saw them."""


@dataclass(frozen=True)
class TagState:
    """All that is known of one question's tags. `TagState(**json)` undoes `dataclasses.asdict`."""

    tags: Sequence[tuple[int, str, int | None]]  # point, origin, author
    rejected: list[int]
    complete: bool
    reviewed: bool


def tag_state(question: Question) -> TagState:
    if question.untouched:
        return TagState([], [], complete=False, reviewed=False)
    return TagState(
        tags=list(question.tags.order_by("id").values_list("point_id", "origin", "author_id")),
        rejected=list(question.rejections.values_list("point_id", flat=True)),
        complete=question.complete,
        reviewed=question.reviewed,
    )


def set_tags(
    *, question: Question, point_ids: Iterable[int], author: AbstractBaseUser, seen_version: int | None = None
) -> None:
    """A teacher says that these points, and no others, are the question's."""
    with transaction.atomic():
        tree = current_tree(question.bank)
        tags = [(pk, Origin.TEACHER.value, author.pk) for pk in _known(tree, point_ids)]
        _replace(question, TagState(tags, rejected=[], complete=True, reviewed=True), seen_version)


def restore_tags(*, question: Question, state: TagState, seen_version: int | None = None) -> None:
    """Put back an earlier `tag_state`, following whatever has become of its points."""
    with transaction.atomic():
        tree = current_tree(question.bank)
        tags = {node.id: (node.id, origin, by) for pk, origin, by in state.tags if (node := tree.get(pk))}
        rejected = {node.id for pk in state.rejected if (node := tree.get(pk))} - tags.keys()
        _replace(question, TagState(list(tags.values()), list(rejected), state.complete, state.reviewed), seen_version)


@transaction.atomic
def settle_point(
    *, bank: Bank, point_id: int, confirmed: Iterable[int], rejected: Iterable[int], author: AbstractBaseUser | None
) -> None:
    """A teacher says which questions (by id) carry one point and which do not. Their other points stay open."""
    [point_id] = _known(current_tree(bank), [point_id])
    for carries, question_ids in ((True, confirmed), (False, rejected)):
        for batch in batched(question_ids):
            ids = list(
                Question.objects.filter(bank=bank, id__in=batch).select_for_update().values_list("id", flat=True)
            )
            Tag.objects.filter(question__in=ids, point=point_id).delete()
            Rejection.objects.filter(question__in=ids, point=point_id).delete()
            if carries:
                by = author.pk if author else None
                Tag.objects.bulk_create(
                    Tag(question_id=pk, point_id=point_id, origin=Origin.TEACHER, author_id=by) for pk in ids
                )
            else:
                Rejection.objects.bulk_create(Rejection(question_id=pk, point_id=point_id) for pk in ids)
            restate(Question.objects.filter(id__in=ids), reviewed=True)


@transaction.atomic
def add_machine_tags(*, bank: Bank, points_by_question: Mapping[int, Iterable[int]]) -> list[int]:
    """Tag questions automatically, never against what people have said. Returns the ids of those that gained a tag."""
    tree, changed = current_tree(bank), []
    for batch in batched(points_by_question):
        unsettled = Question.objects.filter(bank=bank, id__in=batch).exclude(status=Status.COMPLETE)
        ids = list(unsettled.select_for_update().values_list("id", flat=True))
        said = {
            *Tag.objects.filter(question__in=ids).values_list("question_id", "point_id"),
            *Rejection.objects.filter(question__in=ids).values_list("question_id", "point_id"),
        }
        new = {(pk, node.id) for pk in ids for point in points_by_question[pk] if (node := tree.in_use(point))} - said
        Tag.objects.bulk_create(Tag(question_id=pk, point_id=point, origin=Origin.MACHINE) for pk, point in sorted(new))
        gained = sorted({pk for pk, _point in new})
        restate(Question.objects.filter(id__in=gained))
        changed += gained
    return changed


@transaction.atomic
def remove_machine_tags(*, questions: QuerySet[Question]) -> int:
    """Take automatic tags back. Returns how many questions had one."""
    ids = list(questions.filter(tags__origin=Origin.MACHINE).distinct().values_list("id", flat=True))
    for batch in batched(ids):
        Tag.objects.filter(question__in=batch, origin=Origin.MACHINE).delete()
        restate(Question.objects.filter(id__in=batch))
    return len(ids)


def restate(questions: QuerySet[Question], *, reopen: bool = False, **fields: bool) -> int:
    """Bring status and version up to date with the tags. `reopen` makes complete questions partial."""
    tags = Tag.objects.filter(question=OuterRef("pk"))
    cases = [
        When(Exists(tags.filter(origin=Origin.MACHINE)), then=Value(Status.AUTOMATIC)),
        When(Exists(tags), then=Value(Status.PARTIAL)),
    ]
    if not reopen:
        cases.insert(0, When(status=Status.COMPLETE, then=Value(Status.COMPLETE)))
    status = Case(*cases, default=Value(Status.UNTAGGED))
    return questions.update(status=status, tags_version=F("tags_version") + 1, **fields)


def status_for(origins: Iterable[str], *, complete: bool) -> Status:
    """The status of a question whose tags have these origins."""
    present = set(origins)
    if complete:
        return Status.COMPLETE
    if Origin.MACHINE in present:
        return Status.AUTOMATIC
    return Status.PARTIAL if present else Status.UNTAGGED


def _known(tree: Tree, point_ids: Iterable[int]) -> list[int]:
    try:
        return list(dict.fromkeys(tree[pk].id for pk in point_ids))
    except KeyError:
        raise Refused(_("That knowledge point is not in this bank's tree.")) from None


def _replace(question: Question, state: TagState, seen_version: int | None) -> None:
    row = Question.objects.filter(pk=question.pk)
    if seen_version is None:
        seen_version = row.select_for_update().values_list("tags_version", flat=True).get()
    status = status_for((origin for _point, origin, _by in state.tags), complete=state.complete)
    if not row.filter(tags_version=seen_version).update(
        status=status, reviewed=state.reviewed, tags_version=seen_version + 1
    ):
        raise StaleTags(_("Someone else has changed this question's tags."))
    if not (question.untouched and question.tags_version == seen_version):
        Tag.objects.filter(question=question).delete()
        Rejection.objects.filter(question=question).delete()
    question.status, question.reviewed, question.tags_version = status, state.reviewed, seen_version + 1
    Tag.objects.bulk_create(
        Tag(question=question, point_id=pk, origin=origin, author_id=by) for pk, origin, by in state.tags
    )
    Rejection.objects.bulk_create(Rejection(question=question, point_id=pk) for pk in state.rejected)
