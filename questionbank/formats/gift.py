r"""Reading GIFT, whether its LaTeX is escaped as Moodle writes it (`\\frac\{1\}\{2\}`) or typed as it is."""

import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase

from django.utils.translation import gettext as _

from mlcore.markup.segments import formulas, split
from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats import html, quiz
from questionbank.formats.files import open_text
from questionbank.formats.held import Held, without_placeholders
from questionbank.formats.record import Record
from questionbank.formats.stored import BLANK

_ESCAPE = re.compile(r"\\[\\{}=~#:n]")
_ESCAPE_IN_MATHS = re.compile(r"\\[\\{}=~#:]|\\n(?![a-z])")
_SURELY_ESCAPED = re.compile(r"\\=|[\^_]\\\{|\\(?:d?frac|sqrt|text|begin|overline|vec|math[a-z]+)\\\{|^\\\\[a-z]{2}")
_SURELY_TYPED = re.compile(r"(?<!\\)[{}=]")
_ANSWERS = re.compile(r"\{\s*(?:[=~#}]|(?i:t|f|true|false)\s*[#}])")
_NOTE = re.compile(r"\[(id|tag):((?:[^\[\]\\]|\\.)*+)\]")
_HEAD = re.compile(r"\s*(?:::(?P<title>.*?)::)?", re.DOTALL)
_FORMAT = re.compile(r"\s*\[(html|moodle|plain|markdown)\]")
_WEIGHT = re.compile(r"\s*%(-?[0-9]+(?:\.[0-9]+)?)%")
_TRUTH = {"T": True, "TRUE": True, "F": False, "FALSE": False}


def read(path: Path) -> Iterator[Record]:
    held = Held()
    return held.release(_records(path, held))


def _records(path: Path, held: Held) -> Iterator[Record]:
    if not any(_ANSWERS.search(text) for _line, _notes, text in _blocks(path)):
        raise UnreadableFile(_("The file is not GIFT: no question has its answers in braces."))
    # In `$\{1, 2\}$` the backslashes are LaTeX's if the file's other formulas are typed plainly.
    typed = any(_SURELY_TYPED.search(latex) for _line, _notes, text in _blocks(path) for latex in formulas(text))
    category: tuple[str, ...] = ()
    for line, comments, text in _blocks(path):
        if text.startswith("$CATEGORY:"):
            category = quiz.category_path(text.removeprefix("$CATEGORY:"))
            continue
        record = _Question(text, typed, held).record()
        notes = [(name, value.replace(r"\]", "]").strip()) for name, value in _NOTE.findall(comments)]
        record.line, record.original, record.id = line, text, dict(notes).get("id", "")
        quiz.set_tags(record, category, [value for name, value in notes if name == "tag"])
        yield record


def _blocks(path: Path) -> Iterator[tuple[int, str, str]]:
    """Each question or category: its first line's number, the comments above it, and its text."""
    lines: list[str] = []
    comments: list[str] = []
    start = size = number = 0
    gap = False
    with open_text(path) as file:
        while raw := file.readline(limits.ROW_CHARS + 1):
            number, size, line = number + 1, size + len(raw), without_placeholders(raw).strip()
            if size > limits.ROW_CHARS:
                raise UnreadableFile(
                    _("The question at line %(line)d is too long. Put an empty line between questions.")
                    % {"line": start if lines else number}
                )
            if not line:
                gap = True
                continue
            # People leave empty lines among the answers, and none before the next title.
            if lines and (
                (gap and line[0] not in "=~#{}")
                or line.startswith(("::", "$CATEGORY:"))
                or lines[0].startswith("$CATEGORY:")
                or (line.startswith("//") and lines[-1].endswith("}"))
            ):
                yield start, " ".join(comments), "\n".join(lines)
                lines, comments, size = [], [], len(raw)
            gap = False
            if line.startswith("//"):
                comments.append(line)
            else:
                start = start if lines else number
                lines.append(line)
    if lines:
        yield start, " ".join(comments), "\n".join(lines)


class _Question:
    """`text` is unescaped. `syntax` is as long, with every character that cannot be GIFT's own blanked out."""

    def __init__(self, source: str, typed: bool, held: Held) -> None:
        self.held = held
        self.html = False
        pieces: list[tuple[str, bool]] = []
        done = 0
        for kind, start, end, _value in split(source):
            latex = source[start:end]
            if kind == "formula" and not _is_answers(source, start, latex):
                pieces += _unescaped(source[done:start], _ESCAPE)
                plain = _SURELY_TYPED.search(latex) or (typed and not _SURELY_ESCAPED.search(latex))
                pieces += (
                    [(latex, False)] if plain else [(t, False) for t, _live in _unescaped(latex, _ESCAPE_IN_MATHS)]
                )
                done = end
        pieces += _unescaped(source[done:], _ESCAPE)
        self.text = "".join(text for text, _live in pieces)
        self.syntax = "".join(text if live else "\0" * len(text) for text, live in pieces)

    def record(self) -> Record:
        record = Record()
        start = 0
        if (head := _HEAD.match(self.syntax)) and head["title"] is not None:
            record.extra["name"], start = self.text[slice(*head.span("title"))].strip(), head.end()
        blocks = list(re.compile(r"\{([^{}]*+)\}").finditer(self.syntax, start))
        answers = [block for block in blocks if _is_answer_block(block[1])] or blocks[-1:]
        if len(answers) > 1 or self.syntax.count("{", start) != self.syntax.count("}", start):
            record.stem = self.text[start:].strip()
            record.problems.append(
                _("A question needs one pair of braces around its answers, and an empty line before the next.")
            )
        elif answers:
            block = answers[0]
            gap = BLANK if self.text[block.end() :].strip() else ""
            record.stem = self._stored(self.text[start : block.start()] + gap + self.text[block.end() :])
            self._answers(record, *block.span(1))
        else:
            record.stem = self._stored(self.text[start:])
        return record

    def _answers(self, record: Record, start: int, end: int) -> None:
        if (general := self.syntax.find("####", start, end)) >= 0:
            record.solution, end = self._stored(self.text[general + 4 : end]), general
        block = self.syntax[start:end].strip()
        if (word := block.partition("#")[0].strip().upper()) in _TRUTH:
            record.options, record.answer = ["True", "False"], "A" if _TRUTH[word] else "B"
            record.solution = quiz.lines(record.solution, *map(self._stored, self.text[start:end].split("#")[1:]))
            return
        numeric = block.startswith("#")
        start = self.syntax.index("#", start) + 1 if numeric else start
        # With one answer a line, a sign in the middle of a line is part of it: `~x = 2`.
        signs = r"(?m)^[=~]|\A\s*[=~]" if len(re.findall(r"(?m)^[=~]", block)) > 1 else "[=~]"
        cuts = [start + sign.end() - 1 for sign in re.finditer(signs, self.syntax[start:end])]
        if not cuts:
            record.answer = _number(self.text[start:end].strip()) if numeric else self._stored(self.text[start:end])
            return
        choices = [self._choice(first, last) for first, last in zip(cuts, [*cuts[1:], end], strict=True)]
        texts = [text for text, _right, _note in choices]
        labels = texts
        if not numeric and any(self.syntax[cut] == "~" for cut in cuts):
            record.options, labels = [self._stored(text) for text in texts], list(ascii_uppercase)
            record.answer = quiz.letters([right for _text, right, _note in choices])
        elif all("->" in text for text in texts):
            sides = (text.partition("->") for text in texts)
            quiz.set_pairs(record, [(self._stored(left), self._stored(right)) for left, _arrow, right in sides])
        else:
            tidy = _number if numeric else self._stored
            record.answer = "; ".join(tidy(text) for text, right, _note in choices if right)
        notes = [f"{label}: {note}" for label, (*_rest, note) in zip(labels, choices, strict=False) if note]
        record.solution = quiz.lines(record.solution, *notes)

    def _choice(self, start: int, end: int) -> tuple[str, bool, str]:
        """An answer's text, whether it earns marks, and its feedback."""
        weight = _WEIGHT.match(self.syntax, start + 1, end)
        right = float(weight[1]) > 0 if weight else self.syntax[start] == "="
        start = weight.end() if weight else start + 1
        if (note := self.syntax.find("#", start, end)) < 0:
            note = end
        return self.text[start:note].strip(), right, self._stored(self.text[note + 1 : end])

    def _stored(self, text: str) -> str:
        if declared := _FORMAT.match(text):
            self.html, text = declared[1] == "html", text[declared.end() :]
        return html.convert(text, self.held) if html.is_html(text) or (self.html and "&" in text) else text.strip()


def _unescaped(text: str, escape: re.Pattern[str]) -> list[tuple[str, bool]]:
    """Runs of text, each with whether GIFT's syntax can be in it."""
    pieces, done = [], 0
    for match in escape.finditer(text):
        pieces += [(text[done : match.start()], True), ("\n" if match[0] == r"\n" else match[0][1], False)]
        done = match.end()
    return [*pieces, (text[done:], True)]


def _is_answers(source: str, start: int, latex: str) -> bool:
    """Whether what looks like a formula is the stretch between two prices, as in `$5? {=$x`."""
    return source[start - 1 : start] == "$" and bool(re.search(r"(?<![\\\w}^_])\{\s*[=~#]|\n[=~]", latex))


def _is_answer_block(block: str) -> bool:
    block = block.strip()
    return block[:1] in "=~#" or block.partition("#")[0].strip().upper() in _TRUTH


def _number(answer: str) -> str:
    value, _colon, tolerance = answer.partition(":")
    return f"{value} ± {tolerance}" if tolerance.strip("0. ") else value
