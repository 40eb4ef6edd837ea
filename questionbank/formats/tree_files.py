"""Files that hold only a tree: an indented outline, a table of paths, or a table of ids and parents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path as FilePath
from typing import Any, BinaryIO

import orjson
from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats import delimited
from questionbank.formats.cells import cell_text
from questionbank.formats.columns import BadCell, as_text, unpacked
from questionbank.formats.files import read_text
from questionbank.formats.headings import Role, guess_roles, in_order, plain
from questionbank.formats.paths import join_levels, split_levels, split_tags
from questionbank.formats.record import Path
from questionbank.formats.registry import FORMATS, ending_of, reader_for
from questionbank.formats.rows import Row

OUTLINES = (".txt", ".md")
READS = (*OUTLINES, *dict.fromkeys(extension for known in FORMATS if known.table for extension in known.reads))
WRITES = (".xlsx", ".csv", ".jsonl", ".txt")

_HEADINGS = {
    "id": "id pointid nodeid 编号 节点id 知识点id",
    "parent": "parent parentid parentcode pid 父节点 父级 父id 父级id 父节点id 父编号 "
    "上级 上级id 上级编号 上级编码 上级知识点 父级编码",
    "name": "name title label 名称 知识点名称 名字",
    "path": "path fullpath knowledgepoint knowledgepoints topic 路径 知识点路径 知识点",
    "code": "code 编码 代码 知识点编码",
    "description": "description definition 描述 说明",
    "aliases": "aliases alias synonyms 别名",
    "retired": "retired",
}
_FIELDS = {heading: name for name, headings in _HEADINGS.items() for heading in headings.split()}
_BULLET = re.compile(r"([\s│|]*(?:[├└][─-]*\s*)?)([•·◦▪●○■]\s*|[-*+]\s+|#+\s+)?")
_NUMBER = re.compile(r"(\d+(?:\.\d+)*)[.、]?\s+")
_CODE = re.compile(
    r"\s+\((?P<round>(?=[\w.-]*\d)[A-Za-z0-9][\w.-]{3,})\)$|\s+\[(?P<square>[A-Za-z0-9][\w.-]*)\]$", re.ASCII
)


@dataclass(slots=True)
class PointRecord:
    path: Path = ()
    code: str = ""
    description: str = ""
    aliases: list[str] = field(default_factory=list)
    retired: bool = False
    row: Row = field(default_factory=lambda: Row({}, 0))  # with its place, and its problem or warnings


def check_tree_file(name: str, size: int) -> None:
    if FilePath(name).suffix.lower() not in READS:
        raise UnreadableFile(
            _("A tree must be in one of these kinds of file: %(extensions)s.") % {"extensions": ", ".join(READS)}
        )
    if size > limits.TREE_FILE_BYTES:
        raise UnreadableFile(
            _("A tree's file can be at most %(limit)d MB.") % {"limit": limits.TREE_FILE_BYTES // limits.MEGABYTE}
        )


def read_tree(path: FilePath) -> list[PointRecord]:
    """A line that is not a point comes with an empty path, and a problem or a warning."""
    check_tree_file(path.name, path.stat().st_size)
    if path.suffix.lower() in OUTLINES:
        return list(_outline(_within_limit(_lines(read_text(path)))))
    rows = _within_limit(row for top in reader_for(path).module.rows(path) for row in _flattened(top))
    return list(_table(rows))


def tree_extension(name: str) -> str:
    """Which of the formats that a tree can be written in the name ends with."""
    return ending_of(name, WRITES)


def write_tree(points: Iterable[PointRecord], name: str, out: BinaryIO) -> None:
    """The points must come in outline order."""
    extension = tree_extension(name)
    if extension == ".txt":
        for point in points:
            code = f" [{point.code}]" if point.code else ""
            out.write(f"{'  ' * (len(point.path) - 1)}- {point.path[-1]}{code}\n".encode())
    elif extension == ".jsonl":
        for point in points:
            fields = {name: getattr(point, name) for name in ("path", "code", "description", "aliases", "retired")}
            out.write(orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE))
    elif extension == ".csv":
        delimited.write_rows(_level_table(list(points)), out)
    else:
        from questionbank.formats import xlsx

        xlsx.write_rows(((cells, {}) for cells in _level_table(list(points))), out)


def _level_table(points: list[PointRecord]) -> Iterator[list[str]]:
    depth = max((len(point.path) for point in points), default=1)
    yield [*(f"level {number + 1}" for number in range(depth)), "code", "description", "aliases", "retired"]
    for point in points:
        aliases = "; ".join(point.aliases)
        aliases = aliases if split_tags(aliases) == point.aliases else cell_text(point.aliases)
        levels = [*point.path, *[""] * (depth - len(point.path))]
        yield [*levels, point.code, point.description, aliases, "true" if point.retired else ""]


def _within_limit(rows: Iterable[Row]) -> list[Row]:
    if len(found := list(islice(rows, limits.POINTS + 1))) > limits.POINTS:
        raise UnreadableFile(_("The tree would have more than %(limit)d points.") % {"limit": limits.POINTS})
    return found


def _lines(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield Row({}, number, text=line.rstrip().replace("\u3000", "  ").expandtabs(4))


def _outline(rows: list[Row]) -> Iterator[PointRecord]:
    starts = [_BULLET.match(row.text or "") for row in rows]
    bulleted = [place for place, start in enumerate(starts) if start and start[2]]
    mostly_bullets = len(bulleted) > len(rows) / 2
    flat = len({len(start[1]) for start in starts if start}) == 1 and not any(
        "#" in (start[2] or "") for start in starts if start
    )
    above: list[tuple[int, str]] = []
    for place, (row, start) in enumerate(zip(rows, starts, strict=True)):
        assert start
        name, depth, code = (row.text or "")[start.end() :], len(start[1]), ""
        if mostly_bullets and not bulleted[0] <= place <= bulleted[-1] and not _heads_list(rows, starts, place):
            row.warnings.append(_("Left out, as a title or a remark: “%(text)s”") % {"text": name[:60]})
            yield PointRecord(row=row)
            continue
        if mark := (start[2] or "").strip():
            depth = len(mark) - 100 if mark[0] == "#" else depth
        elif mostly_bullets:
            depth -= 1
        if match := _CODE.search(name[-limits.NAME_CHARS :]):
            name, code = name.removesuffix(match[0]), match["round"] or match["square"]
        if flat and (number := _NUMBER.match(name)):
            name, code, depth = name[number.end() :], code or number[1], number[1].count(".")
        elif flat and len(path := split_levels(name)) > 1:
            yield PointRecord(path, code, row=row)
            continue
        while above and above[-1][0] >= depth:
            above.pop()
        above.append((depth, name.strip()))
        yield PointRecord(tuple(name for _depth, name in above[: limits.TREE_DEPTH + 1]), code, row=row)


def _heads_list(rows: list[Row], starts: list[re.Match[str] | None], place: int) -> bool:
    """Whether a line without a bullet has bullets indented right under it."""
    here, following = starts[place], starts[place + 1] if place + 1 < len(rows) else None
    return bool(
        here
        and following
        and following[2]
        and len(following[1]) > len(here[1])
        and rows[place + 1].line == rows[place].line + 1
    )


def _flattened(row: Row, above: Path = ()) -> Iterator[Row]:
    """JSON may nest each point's children inside it."""
    children = row.cells.get("children")
    nested = [child for child in children if isinstance(child, dict)] if isinstance(children, list) else []
    if (above or nested) and len(above) <= limits.TREE_DEPTH:
        name = next((str(value) for key, value in row.cells.items() if _FIELDS.get(plain(key)) == "name"), "")
        row.cells = {"path": [*above, name]} | {
            key: value
            for key, value in row.cells.items()
            if _FIELDS.get(plain(key)) in ("code", "description", "aliases")
        }
        yield row
        for child in nested:
            yield from _flattened(Row(child, row.line), (*above, name))
    else:
        yield row


def _table(rows: list[Row]) -> Iterator[PointRecord]:
    headings = list(dict.fromkeys(heading for row in rows for heading in row.cells))[: limits.COLUMNS]
    levels = in_order([heading for heading, role in guess_roles(headings, {}).items() if role == Role.LEVEL])
    columns = {_FIELDS[plain(heading)]: heading for heading in reversed(headings) if plain(heading) in _FIELDS}
    if len(headings) == 1 and not columns and not levels:  # a list of paths with no header
        columns["path"] = headings[0]
        if headings[0] != "column 1":
            rows.insert(0, Row({headings[0]: headings[0]}, max(1, rows[0].line - 1)))
    if not levels and not columns.keys() & {"path", "name", "parent"}:
        raise UnreadableFile(
            _(
                "A tree's table needs a column “path”, or columns “level 1”, “level 2”…, "
                "or columns “id”, “parent” and “name”."
            )
        )

    def cell(row: Row, name: str) -> Any:
        return row.cells.get(columns.get(name, ""))

    points, parents = [], []
    last: Path = ()
    for row in rows:
        point, parent = PointRecord(row=row), ""
        try:
            point.code, point.description = as_text(cell(row, "code")), as_text(cell(row, "description"))
            aliases = unpacked(cell(row, "aliases"))
            point.aliases = list(map(as_text, aliases)) if isinstance(aliases, list) else split_tags(as_text(aliases))
            point.retired = as_text(cell(row, "retired")).casefold() == "true"
            own = as_text(cell(row, "id")) or point.code
            name = as_text(cell(row, "name"))
            if levels:
                last = _filled_down([as_text(row.cells.get(heading)) for heading in levels], last)
                leaf = name or as_text(cell(row, "path"))
                point.path = (*last, leaf) if leaf and leaf not in last[-1:] else last
            elif "parent" in columns:
                name, parent = name or as_text(cell(row, "path")) or own, as_text(cell(row, "parent"))
                point.path, point.code = (name,), point.code or own
            else:
                path = unpacked(cell(row, "path") or name)
                point.path = tuple(map(as_text, path)) if isinstance(path, list) else split_levels(as_text(path))
        except BadCell as error:
            row.problem, own = str(error), ""
        points.append(point)
        parents.append((own or join_levels(point.path), parent))
    if "parent" in columns and not levels:
        _link(points, parents)
    yield from points


def _filled_down(names: list[str], last: Path) -> Path:
    """Empty cells before a row's first name mean the same as in the row above."""
    while names and not names[-1]:
        names.pop()
    first = next((place for place, name in enumerate(names) if name), 0)
    return (*last[:first], *names[first:]) if len(last) >= first else tuple(names)


def _link(points: list[PointRecord], ids_and_parents: list[tuple[str, str]]) -> None:
    """Turn each point's name into its path."""
    names = [point.path for point in points]
    places: dict[str, int] = {}
    for place, (own, _parent) in enumerate(ids_and_parents):
        if places.setdefault(own, place) != place:
            points[place].row.problem = _("The id “%(id)s” is used twice.") % {"id": own[:60]}
    for place, point in enumerate(points):
        seen, parent = {place}, ids_and_parents[place][1]
        while parent and len(point.path) <= limits.TREE_DEPTH and not point.row.problem:
            if parent not in places:
                if parent.casefold() not in ("0", "-1", "null", "none", "root", "-"):
                    point.row.problem = _("No row has the parent's id “%(id)s”.") % {"id": parent[:60]}
                break
            if places[parent] in seen:
                point.row.problem = _("Its parents go round in a circle.")
            seen.add(places[parent])
            point.path, parent = names[places[parent]] + point.path, ids_and_parents[places[parent]][1]
