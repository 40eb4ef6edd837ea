"""Reading Moodle XML."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from urllib.parse import unquote

from django.utils.translation import gettext as _
from lxml import etree

from questionbank.errors import UnreadableFile
from questionbank.formats import html, quiz
from questionbank.formats.held import Held, decode_base64, without_placeholders
from questionbank.formats.record import Record
from questionbank.formats.stored import BLANK
from questionbank.formats.xml_parts import file_chunks, parts

_CHOICES = ("multichoice", "multichoiceset", "oumultiresponse", "truefalse", "calculatedmulti", "ordering")
_COMPLETE = (*_CHOICES, "shortanswer", "numerical", "essay", "description", "matching", "match", "cloze", "multianswer")
_CLOZE = re.compile(r"\{[0-9]*:([A-Z_]{2,20}):((?:[^{}\\]|\\.|\{(?:[^{}\\]|\\.)*+\})*+)\}")
_CLOZE_CHOICE = re.compile(r"(?P<right>=|%100%)?(?:%-?[0-9.]+%)?(?P<text>(?:[^#\\]|\\.)*)", re.DOTALL)
_STACK_INPUT = re.compile(r"\[\[(?:(input)|validation|feedback):\w+\]\]")


def read(path: Path) -> Iterator[Record]:
    held = Held()
    return held.release(_records(path, held))


def _records(path: Path, held: Held) -> Iterator[Record]:
    category: tuple[str, ...] = ()
    found = False
    for question in parts(file_chunks(path), ["question"], "quiz"):
        found = True
        if question.get("type") == "category":
            category = quiz.category_path("".join(question.xpath("category//text()")))
            continue
        record = _record(question, held)
        quiz.set_tags(record, category, question.xpath("tags/tag/text/text()", smart_strings=False))
        yield record
    if not found:
        raise UnreadableFile(_("This XML holds no Moodle questions and is not a QTI 2.1 item."))


def _record(question: etree._Element, held: Held) -> Record:
    kind = question.get("type", "")
    record = Record(line=question.sourceline, id=question.findtext("idnumber", "").strip())
    record.stem = _text(question.find("questiontext"), held)
    record.solution = _text(question.find("generalfeedback"), held)
    record.extra = {"name": question.findtext("name/text", "").strip(), "type": kind}
    if picture := question.findtext("image_base64"):  # as Moodle 1.9 wrote it
        record.stem += held.picture(decode_base64(picture), question.findtext("image", ""))
    _answers(question, record, held)
    if kind in ("cloze", "multianswer"):
        _cloze(record)
    elif kind == "stack":
        record.stem = _STACK_INPUT.sub(lambda tag: BLANK if tag[1] else "", record.stem).strip()
        record.answer = "; ".join(question.xpath("input/tans/text()"))
    if kind not in _COMPLETE or kind == "calculatedmulti":
        record.warnings.append(
            _("This is a “%(type)s” question. Its text is imported, but not its variables or how it is marked.")
            % {"type": kind}
        )
    for file in question.iter("file", "image_base64"):
        file.text = None
    record.original = etree.tostring(question, encoding="unicode", with_tail=False)
    return record


def _answers(question: etree._Element, record: Record, held: Held) -> None:
    answers = question.findall("answer")
    texts = [_text(answer, held) for answer in answers]
    marks = [_fraction(answer) for answer in answers]
    best = max(marks, default=0)
    feedback = [_text(answer.find("feedback"), held) for answer in answers]
    if question.get("type") in _CHOICES:
        several = question.findtext("single", "true").strip() in ("false", "0") or best < 100
        record.options = texts
        record.answer = quiz.letters([mark > 0 and (several or mark == best) for mark in marks])
        labels: list[str] = list(ascii_uppercase)
    else:
        right = [text.replace(r"\*", "*") for text, mark in zip(texts, marks, strict=True) if text and mark == best > 0]
        record.answer = "; ".join(right) or _text(question.find("graderinfo"), held)
        record.options = [_text(choice, held) for choice in question.xpath("selectoption | dragbox | drag")]
        labels = texts
    notes = [f"{label}: {note}" for label, note in zip(labels, feedback, strict=False) if note]
    record.solution = quiz.lines(record.solution, *notes, *(_text(hint, held) for hint in question.iterfind("hint")))
    if pairs := question.findall("subquestion"):
        quiz.set_pairs(record, [(_text(pair, held), _text(pair.find("answer"), held)) for pair in pairs])


def _fraction(answer: etree._Element) -> float:
    try:
        return float(answer.get("fraction", "0").replace(",", "."))
    except ValueError:
        return 0


def _cloze(record: Record) -> None:
    """Take the answers out of the gaps of an embedded-answers question, and leave each gap's choices after it."""
    answers = []

    def gap(match: re.Match[str]) -> str:
        choices = [found for part in re.split(r"(?<!\\)~", match[2]) if (found := _CLOZE_CHOICE.match(part))]
        texts = [re.sub(r"\\([#~/\"])", r"\1", choice["text"]).strip() for choice in choices]
        right = [text for text, choice in zip(texts, choices, strict=True) if choice["right"]]
        answers.append(" / ".join(right))
        return BLANK + (
            f" ({' / '.join(filter(None, texts))})" if match[1].startswith("M") and match[1] != "MW" else ""
        )

    record.stem = _CLOZE.sub(gap, record.stem)
    record.answer = "; ".join(answers)


def _text(holder: etree._Element | None, held: Held) -> str:
    if holder is None or (element := holder.find("text")) is None:
        return ""

    def attached(address: str) -> bytes | None:
        wanted = unquote(address.removeprefix("@@PLUGINFILE@@").partition("?")[0])
        files = (file for file in holder.iterfind("file") if file.get("path", "/") + file.get("name", "") == wanted)
        return next((decode_base64(file.text or "") for file in files), None)

    if len(element):  # HTML written without CDATA
        return html.convert_element(element, held, attached)
    text = element.text or ""
    if html.is_html(text) or (holder.get("format") == "html" and "&" in text):
        return html.convert(text, held, attached)
    return without_placeholders(text).strip()
