"""A bank's tree, read once for each version of it and then served from memory."""

import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from django.db.models import Exists, OuterRef, TextField
from django.db.models.functions import Cast
from orjson import loads

from questionbank import signals
from questionbank.formats.record import Path
from questionbank.models import Bank, Import, ImportChange, Point


@dataclass(slots=True, eq=False)
class Node:
    id: int
    name: str
    code: str
    description: str
    aliases: list[str]
    former_places: list[tuple[int | None, str]]
    retired: bool  # itself, or through a point above it
    parent_id: int | None
    path: Path = ()
    children: list["Node"] = field(default_factory=list)

    def subtree(self) -> Iterator["Node"]:
        """This point and all below it, in outline order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.children))


class Tree:
    """Shared between requests, so never changed. Iterating gives every point, retired too, in outline order."""

    def __init__(self, nodes: Iterable[Node], merged: dict[int, int]) -> None:
        children: dict[int | None, list[Node]] = defaultdict(list)
        for node in nodes:
            children[node.parent_id].append(node)
        self.roots = children[None]
        self.merged = merged
        self.nodes: dict[int, Node] = {}
        for root in self.roots:
            root.path = (root.name,)
            for node in root.subtree():
                self.nodes[node.id] = node
                node.children = children[node.id]
                for child in node.children:
                    child.path = (*node.path, child.name)
                    child.retired |= node.retired

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes.values())

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, point_id: int) -> Node:
        return self.nodes[self.merged.get(point_id, point_id)]

    def get(self, point_id: int) -> Node | None:
        """The point that this id stands for today: a merged point's id gives the one that it was merged into."""
        return self.nodes.get(self.merged.get(point_id, point_id))

    def in_use(self, point_id: int) -> Node | None:
        """Like `get`, but a retired point gives None too."""
        node = self.get(point_id)
        return None if node is None or node.retired else node


def tree_of(bank: Bank) -> Tree:
    """The tree as of when `bank` was fetched, at no cost once it is cached."""
    return _read_tree(bank.pk, bank.tree_version)


def current_tree(bank: Bank) -> Tree:
    """The tree as it is now, for a write or for work that has held `bank` a while."""
    bank.refresh_from_db(fields=["tree_version"])
    return tree_of(bank)


def mark_changed(bank: Bank) -> None:
    bank.tree_version = uuid.uuid4()
    bank.save(update_fields=["tree_version"])
    signals.tree_changed.send(Bank, bank=bank)


@lru_cache(maxsize=8)
def _read_tree(bank_id: int, version: uuid.UUID) -> Tree:
    # An import that changes questions a piece at a time shows its points from the first, since their tags need them.
    changing = Exists(ImportChange.objects.filter(batch=OuterRef("pk")))
    unseen = Import.objects.filter(~changing, bank=bank_id, state__in=Import.HIDDEN).order_by().values("id")
    rows = (
        Point.objects.filter(bank=bank_id)
        .exclude(added_by__in=unseen)
        .order_by("position", "id")
        .values_list("id", "name", "code", "description", "retired", "parent_id", "merged_into_id")
        # Decoding the JSON here takes a fraction of the time that the field's own decoder does.
        .annotate(alias_text=Cast("aliases", TextField()), former_text=Cast("former_places", TextField()))
    )
    nodes, merged = [], {}
    for pk, name, code, description, retired, parent_id, merged_into, aliases, former in rows:
        if merged_into:
            merged[pk] = merged_into
        else:
            nodes.append(Node(pk, name, code, description, loads(aliases), loads(former), retired, parent_id))
    return Tree(nodes, merged)
