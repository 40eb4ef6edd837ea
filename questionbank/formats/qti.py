"""Reading QTI 2.1 and 2.2 items, one to a file or many in a zip."""

import posixpath
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from django.utils.translation import gettext as _
from lxml import etree

from questionbank.errors import UnreadableFile
from questionbank.formats import html, quiz
from questionbank.formats.files import open_archive
from questionbank.formats.held import Held
from questionbank.formats.record import Record
from questionbank.formats.xml_parts import file_chunks, local_name, member_chunks, parts, read_member

_LISTS = ("choiceInteraction", "orderInteraction", "inlineChoiceInteraction")
_CHOICES = ("simpleChoice", "inlineChoice", "simpleAssociableChoice", "gapText", "gapImg", "hottext")
_FEEDBACK = ("modalFeedback", "feedbackBlock", "feedbackInline")
_AS_HTML = {
    **dict.fromkeys(("prompt", "simpleChoice", "simpleAssociableChoice", "gapText", "rubricBlock"), "p"),
    **dict.fromkeys(("textEntryInteraction", "gap"), "input"),
    "hottext": "u",
}


def read(path: Path) -> Iterator[Record]:
    held = Held()
    found = False
    for record in held.release(_package(path, held) if path.suffix.lower() == ".zip" else _single(path, held)):
        found = True
        yield record
    if not found:
        raise UnreadableFile(_("The file holds no QTI 2.1 items. QTI 1.2 and 3.0 cannot be read: export as QTI 2.1."))


def _single(path: Path, held: Held) -> Iterator[Record]:
    for item in parts(file_chunks(path), ["assessmentItem"]):
        yield _record(item, held, None)


def _package(path: Path, held: Held) -> Iterator[Record]:
    with open_archive(path) as archive:
        for name in archive.namelist():
            if not name.lower().endswith(".xml") or name.startswith("__MACOSX/"):
                continue
            try:
                for item in parts(member_chunks(archive, name), ["assessmentItem"]):
                    record = _record(item, held, partial(_packaged, archive, name))
                    record.sheet = name
                    yield record
            except UnreadableFile as error:
                yield Record(sheet=name, line=1, problems=[str(error)])


def _packaged(archive: zipfile.ZipFile, item: str, address: str) -> bytes | None:
    return read_member(archive, posixpath.normpath(posixpath.join(posixpath.dirname(item), unquote(address))))


def _record(item: etree._Element, held: Held, files: html.Files | None) -> Record:
    record = Record(id=item.get("identifier", ""), line=item.sourceline)
    record.original = etree.tostring(item, encoding="unicode", with_tail=False)
    if title := item.get("title"):
        record.extra["name"] = title
    if item.find("{*}templateDeclaration") is not None:
        record.warnings.append(_("This item draws its numbers at random. Their names are imported in their place."))

    def stored(element: etree._Element) -> str:
        return html.convert_element(element, held, files)

    for element in _all(item, "printedVariable"):
        element.text = element.get("identifier")
    notes = [_take(element) for element in _all(item, *_FEEDBACK)]
    record.solution = quiz.lines(*map(stored, notes))
    labels = {choice.get("identifier"): stored(choice) for choice in _all(item, *_CHOICES)}
    lists = _all(item, *_LISTS)
    if len(lists) == 1:
        for number, choice in enumerate(_all(lists[0], *_CHOICES)):
            record.options.append(labels[choice.get("identifier")])
            labels[choice.get("identifier")] = quiz.letters([False] * number + [True])
            _take(choice)
    record.answer = "; ".join(
        filter(None, (_answer(d, labels, len(lists) == 1) for d in _all(item, "responseDeclaration")))
    )
    for interaction in _all(item, "inlineChoiceInteraction"):
        _inline_choices(interaction)
    for element in _all(item, *_AS_HTML):
        element.tag = _AS_HTML[local_name(element)]
    record.stem = quiz.lines(*map(stored, _all(item, "itemBody")))
    return record


def _answer(declaration: etree._Element, labels: dict[str, str], lettered: bool) -> str:
    values = [(value.text or "").strip() for value in declaration.iterfind("{*}correctResponse/{*}value")]
    if not values:
        entries = declaration.iterfind("{*}mapping/{*}mapEntry")
        values = [e.get("mapKey", "") for e in entries if e.get("mappedValue", "0").strip("0.")[:1] not in "-"]
    kind = declaration.get("baseType")
    if kind in ("identifier", "pair", "directedPair"):
        values = [" – ".join(labels.get(name, name) for name in value.split()) for value in values]
    return ("" if lettered and kind == "identifier" else ", ").join(values)


def _inline_choices(interaction: etree._Element) -> None:
    """A drop-down list becomes a blank, followed by any choices that were not made options."""
    choices = list(interaction)
    interaction.text = None
    interaction.insert(0, blank := etree.Element("input"))
    for before in (blank, *choices) if choices else ():
        before.tail = " (" if before is blank else ")" if before is choices[-1] else " / "


def _all(root: etree._Element, *names: str) -> list[etree._Element]:
    return list(root.iter(*(f"{{*}}{name}" for name in names)))


def _take(element: etree._Element) -> etree._Element:
    """Remove an element from its parent, and leave the text after it."""
    stand_in = etree.Element("span")
    stand_in.tail, element.tail = element.tail, None
    parent = element.getparent()
    if local_name(element) == "inlineChoice":
        parent.remove(element)
    else:
        parent.replace(element, stand_in)
    return element
