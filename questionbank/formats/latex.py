"""Reading LaTeX papers written with the `exam` or `exam-zh` class."""

import re
from collections.abc import Iterator
from pathlib import Path

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats.files import read_text
from questionbank.formats.held import Held, without_placeholders
from questionbank.formats.latex_macros import Macros, argument, expand, take_definitions, without_comments
from questionbank.formats.latex_question import convert
from questionbank.formats.record import Record

_LANDMARK = re.compile(
    r"\\begin\{(?P<environment>question|problem|exercise)\}|\\(?P<command>(?:bonus)?(?:titled)?question)(?![A-Za-z])"
    r"|\\(?P<section>section)\*?(?=\s*\{)|\\(?P<included>input|include)(?![A-Za-z])"
    r"|\\end\{(?:questions|document)\}"
)


def read(path: Path) -> Iterator[Record]:
    held = Held()
    return held.release(_records(without_placeholders(read_text(path)), held))


def _records(source: str, held: Held) -> Iterator[Record]:
    source, macros = take_definitions(without_comments(source.replace("\f", " ")))
    source = source.partition(r"\end{document}")[0]
    landmark = _LANDMARK.search(source, max(0, source.find(r"\begin{document}")))
    section, number, line, counted = "", 0, 1, 0
    while landmark:
        following = _LANDMARK.search(source, landmark.end())
        body = source[landmark.end() : following.start() if following else len(source)]
        line += source.count("\n", counted, landmark.start()) + source.count("\f", counted, landmark.start())
        counted = landmark.start()
        if landmark["included"]:
            raise UnreadableFile(
                _("Line %(line)d includes another file. Paste that file's text in its place.") % {"line": line}
            )
        if landmark["section"]:
            section = "".join(part.strip() for part in (argument(body, 0)[0] or "").splitlines())
        elif landmark["environment"] or landmark["command"]:
            number += 1
            record = _record(landmark, body.replace("\f", ""), macros, held)
            record.id, record.line = str(number), line
            if section:
                record.extra["section"] = section
            yield record
        landmark = following
    if not number:
        raise UnreadableFile(
            _(r"No questions were found. Each must start with \question, \begin{question} or \begin{problem}.")
        )


def _record(landmark: re.Match[str], body: str, macros: Macros, held: Held) -> Record:
    record = Record()
    if len(body) > limits.ROW_CHARS:
        record.problems.append(_("The question is too long."))
        return record
    record.original = (landmark[0] + body).strip()
    try:
        start = argument(body, 0)[1] if "titled" in landmark[0] else 0
        settings, start = argument(body, start, optional=True)
        if points := re.search(r"(?:^|points\s*=)\s*([0-9.]+)", settings or ""):
            record.extra["points"] = points[1]
        # A solution may follow its question's environment.
        text = body[start:].replace(rf"\end{{{landmark['environment']}}}", "\n\n")
        convert(expand(text, macros), record, held)
    except UnreadableFile as error:
        record.stem = record.original
        record.problems.append(str(error))
    return record
