"""Finding the point that a file means by a path, a name or a code."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import Refused
from questionbank.formats.paths import COMMAS, join_levels, pieces, split_levels, split_tags
from questionbank.formats.record import Path
from questionbank.tree import Tree


class BadTag(Refused):
    """A tag names no point or several."""


def fold(name: str) -> str:
    """A name without its case, width and spacing."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


class Lookup:
    """Gives today's path for each tag. A path that is not in `ids` is that of a point still to be made."""

    def __init__(self, tree: Tree) -> None:
        self.ids: dict[Path, int] = {node.path: node.id for node in tree}
        self._known: set[Path] = set()
        self._former: dict[Path, Path] = {}
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        self._by_other_name: dict[str, list[Path]] = defaultdict(list)
        self._found: dict[Path | str, list[Path]] = {}
        for node in tree:
            self._remember(node.path)
            for parent_id, name in node.former_places:
                parent = tree.get(parent_id) if parent_id else None
                if parent or not parent_id:
                    self._former[(*(parent.path if parent else ()), name)] = node.path
            others = {node.code, *node.aliases, *(name for _parent, name in node.former_places)}
            for other in {fold(other) for other in others if other}:
                self._by_other_name[other].append(node.path)

    def learn(self, tags: Iterable[Path | str]) -> None:
        """Take in a file's whole paths first, so that what a bare name means does not depend on the order of rows."""
        whole: list[Path | str] = []
        written: list[str] = []
        for tag in tags:
            if isinstance(tag, str):
                written += [piece for piece in split_tags(tag) if len(split_levels(piece)) > 1]
            else:
                whole.append(tag)
        # Those without a comma are surest. Then the longest, since a shorter path may be the end of one.
        written.sort(key=lambda piece: (len(pieces(piece, COMMAS)) > 1, -len(split_levels(piece))))
        for tag in whole + written:
            try:
                self.paths(tag)
            except BadTag:
                continue  # reported with the rows that have it

    def paths(self, tag: Path | str) -> list[Path]:
        if tag not in self._found:
            found = self._written(tag) if isinstance(tag, str) else [self._walk(tag, loosely=False)]
            for path in found:
                check_path(path)
            for path in found:
                self._remember(path)
            self._found[tag] = found
        return self._found[tag]

    def _remember(self, path: Path) -> None:
        if path and path not in self._known:
            self._remember(path[:-1])
            self._known.add(path)
            if len(self._known) > limits.POINTS:
                raise too_many_points()
            self._by_name[fold(path[-1])].append(path)

    def _walk(self, names: Path, *, loosely: bool, start: Path = ()) -> Path:
        """Follow the names down the tree, through renames, moves and merges."""
        here = start
        for name in names[: limits.TREE_DEPTH + 1]:
            step = (*here, name)
            if step not in self._known:
                if step in self._former:
                    step = self._former[step]
                elif loosely:
                    step = next((path for path in self._in_tree(name) if path[:-1] == here), step)
            here = step
        return here

    def _named(self, name: str) -> list[Path]:
        return self._by_name.get(key := fold(name)) or self._by_other_name.get(key, [])

    def _in_tree(self, name: str) -> list[Path]:
        """Paths within one file are taken as written, so that an export comes back as it went out."""
        key = fold(name)
        return [path for path in self._by_name.get(key, ()) if path in self.ids] + self._by_other_name.get(key, [])

    def _existing(self, text: str) -> list[Path]:
        """Every known point that the text could mean: by its whole path, or else by the end of one."""
        names = split_levels(text)
        if names and (whole := self._walk(names, loosely=True)) in self._known:
            return [whole]
        if named := (self._named(text) if len(names) == 1 else self._in_tree(text)):
            return named
        if len(names) == 1 and "/" in text:
            names = tuple(name.strip() for name in text.strip("/").split("/"))
        starts = self._in_tree(names[0]) if len(names) > 1 else []
        return [path for start in starts if (path := self._walk(names[1:], loosely=True, start=start)) in self._known]

    def _written(self, text: str) -> list[Path]:
        tags = [text] if self._existing(text) else split_tags(text)
        return [self._one(part) for tag in tags for part in self._at_commas(tag)]

    def _at_commas(self, text: str) -> list[str]:
        """Names hold commas too, so one separates tags only where what follows it can begin a tag."""
        parts = pieces(text, COMMAS)
        if len(parts) > 2 * limits.TAGS:
            raise BadTag(too_many_tags())
        tags, start = [], 0
        while start < len(parts):
            ends = range(len(parts), start, -2)
            end = next((end for end in ends if self._existing("".join(parts[start:end]).strip())), None)
            if end is None or (end < len(parts) and not self._begins_tag(parts, start, end)):
                later = range(start + 1, len(parts), 2)
                end = next((end for end in later if self._begins_tag(parts, start, end)), len(parts))
            tags.append("".join(parts[start:end]).strip())
            start = end + 1
        return [tag for tag in tags if tag]

    def _begins_tag(self, parts: list[str], start: int, comma: int) -> bool:
        before, after = split_levels("".join(parts[start:comma])), split_levels(parts[comma + 1])
        if len(before) == 1 or not before or not after:
            return parts[comma] != "|" or parts.count("|") % 2 == 1 or all(len(part) > 1 for part in parts[::2])
        if len(after) == 1:
            return parts[comma] != "、" and all(map(self._existing, ("".join(parts[start:comma]), after[0])))
        if after[0] == before[0] or self._walk(after[:1], loosely=True) in self._known:
            return True
        return parts[comma] != "、" and not after[0][0].islower() and parts[comma - 1].strip() != ""

    def _one(self, text: str) -> Path:
        found = self._existing(text)
        if len(found) > 1:
            raise BadTag(
                _("“%(tag)s” could be any of: %(paths)s. Write its whole path.")
                % {"tag": text, "paths": "; ".join(join_levels(path) for path in found[:5])}
            )
        return found[0] if found else self._walk(split_levels(text), loosely=True)


def too_many_points() -> Refused:
    return Refused(_("The tree would have more than %(limit)d points.") % {"limit": limits.POINTS})


def too_many_tags() -> str:
    return _("The question has more than %(limit)d tags.") % {"limit": limits.TAGS}


def check_path(path: Path) -> None:
    if not path:
        raise BadTag(_("A knowledge point has no name."))
    if len(path) > limits.TREE_DEPTH:
        raise BadTag(_("A path is more than %(limit)d levels deep.") % {"limit": limits.TREE_DEPTH})
    if max(map(len, path)) > limits.NAME_CHARS:
        raise BadTag(_("A knowledge point's name is longer than %(limit)d characters.") % {"limit": limits.NAME_CHARS})
