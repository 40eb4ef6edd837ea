"""Changing a tree. Each change is one transaction, and one line in the tree's log."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from questionbank import limits, signals
from questionbank.batches import any_of, update_rows
from questionbank.browsing import Selection
from questionbank.errors import Refused
from questionbank.importing import turns
from questionbank.lookup import check_path, too_many_points
from questionbank.models import Bank, Origin, Point, Question, Rejection, Status, Tag, TreeChange
from questionbank.tags import restate
from questionbank.tree import Node, Tree, mark_changed, tree_of

Action = TreeChange.Action
Author = AbstractBaseUser | None


class Impact(NamedTuple):
    points: int
    questions: int


def impact(bank: Bank, node: Node) -> Impact:
    """What a change to this point touches: itself, the points below it, and the questions tagged with any of them."""
    return Impact(sum(1 for _node in node.subtree()), Selection(point=node.id).questions(bank).count())


def add_point(*, bank: Bank, author: Author, name: str, parent_id: int | None = None) -> int:
    with _change(bank, author, Action.ADD) as (tree, log):
        parent = _node(tree, parent_id) if parent_id else None
        if len(tree) >= limits.POINTS:
            raise too_many_points()
        name = _free_name(tree, parent, name)
        point = Point.objects.create(bank=bank, parent_id=parent_id, name=name, position=_last_position(bank))
        log.path_after, log.points = [*_path(parent), name], 1
    return point.pk


def edit_point(
    *, bank: Bank, author: Author, point_id: int, name: str, code: str, description: str, aliases: Sequence[str]
) -> None:
    with _change(bank, author, Action.EDIT, point_id) as (tree, log):
        node = tree[point_id]
        name = _free_name(tree, tree.get(node.parent_id or 0), name, node)
        Point.objects.filter(pk=node.id).update(
            name=name,
            code=code.strip(),
            description=description.strip(),
            aliases=list(dict.fromkeys(filter(None, map(str.strip, aliases)))),
            former_places=node.former_places if name == node.name else _places(node),
        )
        log.path_after = [*node.path[:-1], name]


def move_point(*, bank: Bank, author: Author, point_id: int, parent_id: int | None) -> None:
    with _change(bank, author, Action.MOVE, point_id) as (tree, log):
        node, parent = tree[point_id], _node(tree, parent_id) if parent_id else None
        check_move(tree, node, parent)
        _reparent(bank, node, parent)
        log.path_after = [*_path(parent), node.name]
        if parent and parent.retired:
            _withdraw(bank, node)


def check_move(tree: Tree, node: Node, parent: Node | None) -> None:
    if parent and parent.path[: len(node.path)] == node.path:
        raise Refused(_("A point cannot go under itself or one of its own points."))
    _free_name(tree, parent, node.name, node)
    check_path((*_path(parent), *_deepest(node)))


def reorder_point(*, bank: Bank, author: Author, point_id: int, steps: int) -> None:
    """Move a point down among its siblings by so many places, or up if negative."""
    with _change(bank, author, Action.REORDER, point_id) as (tree, log):
        node = tree[point_id]
        order = list(_children(tree, tree.get(node.parent_id or 0)))
        order.insert(max(0, order.index(node) + steps), order.pop(order.index(node)))
        update_rows(Point, ["position"], [(position, one.id) for position, one in enumerate(order)])
        log.points, log.questions = 1, 0


def merge_point(*, bank: Bank, author: Author, point_id: int, into_id: int) -> None:
    """The other point takes over this one's tags, children and names. Children of the same name merge too."""
    with _change(bank, author, Action.MERGE, point_id) as (tree, log):
        node, into = tree[point_id], _node(tree, into_id)
        check_merge(node, into)
        merged: dict[int, int] = {}
        touched: set[int] = set()
        _merge(bank, node, into, merged, touched)
        log.path_after = list(into.path)
        mark_changed(bank)
        signals.points_merged.send(Bank, bank=bank, merged=merged)
        _announce(bank, author, touched)


def check_merge(node: Node, into: Node) -> None:
    if into.path[: len(node.path)] == node.path:
        raise Refused(_("A point cannot be merged into itself or one of its own points."))
    if into.retired:
        raise Refused(_("A point cannot be merged into a retired one."))
    check_path((*into.path, *_deepest(node)[1:]))


def retire_point(*, bank: Bank, author: Author, point_id: int) -> None:
    with _change(bank, author, Action.RETIRE, point_id) as (tree, _log):
        Point.objects.filter(pk=tree[point_id].id).update(retired=True)
        _withdraw(bank, tree[point_id])


def restore_point(*, bank: Bank, author: Author, point_id: int) -> None:
    with _change(bank, author, Action.RESTORE, point_id) as (tree, _log):
        node = tree[point_id]
        if node.parent_id and tree[node.parent_id].retired:
            raise Refused(_("Restore the point above it first."))
        Point.objects.filter(pk=node.id).update(retired=False)


def settled_on(bank: Bank, node: Node) -> QuerySet[Question]:
    """The finished questions that carry this very point, which `requeue_point` sends back."""
    return Question.objects.of(bank).filter(
        status=Status.COMPLETE, id__in=Tag.objects.filter(point=node.id).values("question")
    )


def requeue_point(*, bank: Bank, author: Author, point_id: int) -> None:
    """Send a point's questions back for review, with their tags, as after splitting it."""
    with _change(bank, author, Action.REQUEUE, point_id) as (tree, log):
        ids = list(settled_on(bank, tree[point_id]).values_list("id", flat=True))
        restate(Question.objects.filter(id__in=any_of(ids)), reopen=True)
        _announce(bank, author, ids)
        log.points, log.questions = 1, len(ids)


def copy_tree(*, bank: Bank, author: Author, original: Bank) -> None:
    """Start a bank that has no points from another's tree, and whatever is built on it."""
    with _change(bank, author, Action.IMPORT) as (tree, log):
        if len(tree):
            raise Refused(_("Only a bank with no knowledge points can start from another's."))
        nodes, ids = list(tree_of(original)), dict[int, int]()
        retired = set(original.points.filter(retired=True).values_list("id", flat=True))
        for depth in range(1, limits.TREE_DEPTH + 1):
            level = [(position, node) for position, node in enumerate(nodes) if len(node.path) == depth]
            made = Point.objects.bulk_create(
                Point(
                    bank=bank,
                    parent_id=ids.get(node.parent_id or 0),
                    position=position,
                    retired=node.id in retired,
                    **{name: getattr(node, name) for name in ("name", "code", "description", "aliases")},
                )
                for position, node in level
            )
            ids.update((node.id, point.pk) for (_position, node), point in zip(level, made, strict=True))
        ids.update((old, ids[new]) for old, new in tree_of(original).merged.items() if new in ids)
        log.path_after, log.points = [original.name], len(nodes)
        mark_changed(bank)
        signals.bank_copied.send(Bank, bank=bank, original=original, point_ids=ids)


@contextmanager
def _change(bank: Bank, author: Author, action: str, point_id: int | None = None) -> Iterator[tuple[Tree, TreeChange]]:
    turns.clear_abandoned(bank)
    with transaction.atomic():
        turns.lock_bank(bank)
        turns.require_no_import(bank)
        tree, version = tree_of(bank), bank.tree_version
        log = TreeChange(bank=bank, author_id=author.pk if author else None, action=action)
        if point_id is not None:
            node = _node(tree, point_id)
            log.path_before, (log.points, log.questions) = list(node.path), impact(bank, node)
        yield tree, log
        log.save()
        if bank.tree_version == version:
            mark_changed(bank)


def _node(tree: Tree, point_id: int) -> Node:
    # Not through a merge: whoever asks was looking at a tree that has changed since.
    if point_id not in tree.nodes:
        raise Refused(_("That knowledge point is not in this bank's tree."))
    return tree.nodes[point_id]


def _path(node: Node | None) -> tuple[str, ...]:
    return node.path if node else ()


def _children(tree: Tree, node: Node | None) -> list[Node]:
    return node.children if node else tree.roots


def _deepest(node: Node) -> tuple[str, ...]:
    return max((below.path for below in node.subtree()), key=len)[len(node.path) - 1 :]


def _free_name(tree: Tree, parent: Node | None, name: str, node: Node | None = None) -> str:
    if not (name := name.strip()):
        raise Refused(_("A knowledge point has no name."))
    check_path((*_path(parent), name))
    if any(other.name == name and other is not node for other in _children(tree, parent)):
        raise Refused(
            _("There is already a point called “%(name)s” there. Merge them, or choose another name.") % {"name": name}
        )
    return name


def _last_position(bank: Bank) -> int:
    return (bank.points.aggregate(last=Max("position"))["last"] or 0) + 1


def _places(node: Node) -> list[tuple[int | None, str]]:
    return [*node.former_places, (node.parent_id, node.name)]


def _reparent(bank: Bank, node: Node, parent: Node | None) -> None:
    Point.objects.filter(pk=node.id).update(
        parent=parent and parent.id, position=_last_position(bank), former_places=_places(node)
    )


def _withdraw(bank: Bank, node: Node) -> None:
    mark_changed(bank)
    signals.points_withdrawn.send(Bank, bank=bank, point_ids=[below.id for below in node.subtree()])


def _announce(bank: Bank, author: Author, question_ids: Collection[int]) -> None:
    if question_ids:
        questions = Question.objects.filter(id__in=any_of(question_ids))
        signals.tags_changed.send(Bank, bank=bank, questions=questions, author=author)


def _merge(bank: Bank, node: Node, into: Node, merged: dict[int, int], touched: set[int]) -> None:
    merged[node.id] = into.id
    Point.objects.filter(merged_into=node.id).update(merged_into=into.id)
    Point.objects.filter(pk=node.id).update(merged_into=into.id)
    survivor = Point.objects.get(pk=into.id)
    names = [*survivor.aliases, node.name, node.code if survivor.code else "", *node.aliases]
    survivor.aliases = [name for name in dict.fromkeys(names) if name and name != survivor.name]
    survivor.code, survivor.description = survivor.code or node.code, survivor.description or node.description
    survivor.former_places += _places(node)
    survivor.save()

    touched.update(_move_tags(node.id, into.id))

    namesakes = {child.name: child for child in into.children if child.id not in merged}
    for child in node.children:
        if child.name in namesakes:
            _merge(bank, child, namesakes[child.name], merged, touched)
        else:
            _reparent(bank, child, into)


def _move_tags(point_id: int, into_id: int) -> set[int]:
    """Returns the questions that had the point."""
    moving, staying = Tag.objects.filter(point=point_id), Tag.objects.filter(point=into_id)
    refused = Rejection.objects.filter(point=into_id)
    had = set(moving.values_list("question", flat=True))
    clashing = had & {*staying.values_list("question", flat=True), *refused.values_list("question", flat=True)}
    one, other = (tags.filter(question__in=any_of(clashing)) for tags in (moving, staying))
    # Of two tags on one question, the one with the better authority is kept.
    for origin in (Origin.TEACHER, Origin.IMPORTED, Origin.MACHINE):
        one.filter(question__in=other.filter(origin=origin).values("question")).delete()
        other.filter(question__in=one.filter(origin=origin).values("question")).delete()
    one.filter(origin=Origin.MACHINE, question__in=refused.values("question")).delete()
    refused.filter(question__in=one.values("question")).delete()
    moving.update(point=into_id)
    Rejection.objects.filter(point=point_id).delete()  # "not this part" does not say "not the whole"
    # The rest keep their status, and a screen that shows the old point still saves rightly.
    restate(Question.objects.filter(id__in=any_of(clashing)))
    return had
