"""Writing Moodle XML. A question goes in the category of its first point, and carries every point as a tag."""

import base64
import re
from collections.abc import Iterable
from html import escape
from string import ascii_uppercase
from typing import BinaryIO

from django.utils.translation import gettext as _

from mlcore.markup.segments import Segment, split
from questionbank.formats.portable import UNWRITABLE, to_portable
from questionbank.formats.quiz import MACHINE, PATH_SEPARATOR
from questionbank.formats.record import Record

_LETTERS = re.compile(r"[A-Z](?:[ ,，、;]*[A-Z])*")


def write(records: Iterable[Record], out: BinaryIO) -> None:
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
    current = None
    for record in records:
        path = record.tags[0] if record.tags else ()
        if path != current:
            current = path
            names = "/".join(("$course$", "top", *(_category_name(name) for name in path)))
            out.write(f'<question type="category"><category>{_plain(names)}</category></question>\n'.encode())
        out.write(_question(record).encode())
    out.write(b"</quiz>\n")


def _category_name(name: str) -> str:
    # A space keeps a slash at either end of the name apart from the one between levels.
    return re.sub(r"\A(?=/)|(?<=/)\Z", " ", name.replace("/", "//"))


def _question(record: Record) -> str:
    kind, answers, solution = "essay", "", record.solution
    if len(record.options) > 1:
        kind, right = "multichoice", _right_options(record)
        answers = f"<single>{str(len(right) < 2).lower()}</single><shuffleanswers>0</shuffleanswers>"
        answers += "<answernumbering>ABCD</answernumbering>"
        for number, option in enumerate(record.options):
            fraction = round(100 / len(right), 5) if number in right else 0
            answers += _rich("answer", option, record, f' fraction="{fraction:.7g}"')
        if record.answer and not right:
            solution = f"{record.answer}\n{solution}".strip()
    elif [segment.kind for segment in split(record.answer)] == ["text"] and len(record.answer) < 80:
        kind = "shortanswer"
        literal = record.answer.replace("*", r"\*")  # or Moodle takes it for a wildcard
        answers = f'<answer fraction="100">{_plain(literal)}</answer>'
    elif record.answer:
        answers = _rich("graderinfo", record.answer, record)
    stem = record.stem if kind == "multichoice" else "\n".join((record.stem, *record.options))
    tags = [PATH_SEPARATOR.join(path) for path in record.tags]
    tags += [MACHINE + PATH_SEPARATOR.join(path) for path in record.machine_tags]
    name = str(record.extra.get("name") or record.id or record.stem[:60])
    return (
        f'<question type="{kind}"><name>{_plain(name)}</name>{_rich("questiontext", stem, record)}'
        f"{_rich('generalfeedback', solution, record)}<idnumber>{_escape(record.id)}</idnumber>{answers}"
        f"<tags>{''.join(f'<tag>{_plain(tag)}</tag>' for tag in tags)}</tags></question>\n"
    )


def _right_options(record: Record) -> set[int]:
    answer = record.answer.strip()
    if _LETTERS.fullmatch(answer):
        numbers = {ascii_uppercase.index(letter) for letter in answer if letter in ascii_uppercase}
        if max(numbers) < len(record.options):
            return numbers
    return {record.options.index(answer)} if answer and answer in record.options else set()


def _rich(tag: str, text: str, record: Record, attributes: str = "") -> str:
    files = {}

    def picture(segment: Segment) -> str:
        name = segment.value
        label = _("[formula]") if segment.kind == "unconverted" else _("[figure]")
        if name not in record.images:
            return escape(f"{label} {name}".strip())
        content = base64.b64encode(record.images[name]).decode()
        files[name] = f'<file name="{escape(name)}" path="/" encoding="base64">{content}</file>'
        address = f"@@PLUGINFILE@@/{escape(name)}"
        return f'<img src="{address}" alt=""/>' if segment.kind == "image" else f'<a href="{address}">{label}</a>'

    markup = to_portable(text, _formula, picture)
    body = _plain(f"<div>{markup}</div>" if "<" in markup else markup)
    return f'<{tag} format="html"{attributes}>{body}{"".join(files.values())}</{tag}>'


def _formula(latex: str, display: bool) -> str:
    return escape(rf"\[{latex}\]" if display else rf"\({latex}\)", False)


def _plain(text: str) -> str:
    return f"<text>{_escape(text)}</text>"


def _escape(text: str) -> str:
    return escape(UNWRITABLE.sub("\ufffd", text), False)
