"""The body of one LaTeX question, as stored text with its choices, answers and solution taken out."""

import re

from django.utils.translation import gettext as _

from mlcore.markup.segments import STYLES, SYMBOLS, split
from questionbank import limits
from questionbank.errors import UnreadableFile
from questionbank.formats import quiz, stored
from questionbank.formats.held import Held
from questionbank.formats.latex_macros import argument
from questionbank.formats.record import Record

_DRAWING = re.compile(r"\\(begin|end)\{(?:tikzpicture|picture|pspicture|asy)\}")
_TOKEN = re.compile(r"\\(begin|end)\s*\{([A-Za-z*]+)\}|\\([A-Za-z]+)\*?[ \t]*|\\\\(?:\[\w{1,9}\])?|\\.|[{}]", re.DOTALL)
_OPENER = re.compile(r"(?:\$\$?|\\[(\[])\s*$")
_CLOSERS = {"inline": re.compile(r"\s*(?:\$|\\\))"), "large": re.compile(r"\s*\$\$"), "display": re.compile(r"\s*\\\]")}
_CHOICES = ("choices", "oneparchoices", "checkboxes", "oneparcheckboxes", "tasks")
_LISTS = ("enumerate", "parts", "subparts", "subsubparts", "itemize")
_ITEMS = ("item", "task", "choice", "CorrectChoice", "correctchoice", "part", "subpart", "subsubpart", "bonuspart")
_TABLES = ("tabular", "tabularx", "tblr")
# Commands and environments that only arrange the page, by the number of arguments that go with them.
_LAYOUT = {
    0: "nopagebreak newpage clearpage pagebreak noindent indent centering hfill vfill medskip bigskip smallskip small"
    " large Large footnotesize normalsize bfseries itshape rm bf it kaishu heiti songti relax droppoints xspace center"
    " flushleft flushright figure table caption textfigure uplevel fullwidth linewidth textwidth displaystyle",
    1: "vspace hspace label fillwithlines fillwithdottedlines makeemptybox minipage multicols examsetup zihao color",
    2: "setlength setcounter addtocounter wrapfigure",
}
_DROPPED = {name: count for count, names in _LAYOUT.items() for name in names.split()}
_UNDERSTOOD = frozenset((*SYMBOLS, "hline", "toprule", "midrule", "bottomrule", "newline"))
_BREAK = "\v"  # a line break that the source asks for, unlike its own newlines
# Chinese has no spaces, so none is left where the source wrapped its lines.
_WRAP = re.compile(r"(?<=[^\x00-\u2e7f\ufdd1]) (?=[^\x00-\u2e7f\ufdd0])|(?<=[，。；：]) | (?=[，。；：])")


def convert(body: str, record: Record, held: Held) -> None:
    converter = _Converter(record, held)
    record.stem = _tidy(converter.text(_hold_formulas(_hold_drawings(body, held), held), 0))
    record.answer = quiz.letters(converter.right) or "; ".join(converter.answers)
    if converter.unknown:
        message = _("These commands are not known, and stay in the text as typed: %(commands)s")
        record.warnings.append(message % {"commands": " ".join(sorted(converter.unknown))})


def _hold_drawings(body: str, held: Held) -> str:
    parts, done, depth = [], 0, 0
    for edge in _DRAWING.finditer(body):
        if edge[1] == "begin" and (depth := depth + 1) == 1:
            parts += [body[done : edge.start()], held.drawing()]
            done = edge.start()
        elif edge[1] == "end" and depth and not (depth := depth - 1):
            done = edge.end()
    return "".join(parts) + body[done:]


def _hold_formulas(body: str, held: Held) -> str:
    parts, done = [], 0
    for kind, start, end, size in split(body):
        if kind != "formula":
            continue
        opener = _OPENER.search(body[max(done, start - 200) : start])
        closer = _CLOSERS[size].match(body, end)
        if not (opener and closer) and size != "display":  # a bare command, which is read with its surroundings
            continue
        first, last = (start - len(opener[0]), closer.end()) if opener and closer else (start, end)
        parts += [body[done:first], held.latex(" ".join(body[start:end].split()), display=size != "inline")]
        done = last
    return "".join(parts) + body[done:]


def _tidy(text: str) -> str:
    paragraphs = (" ".join(part.split()) for part in re.split(rf"{_BREAK}|\n[ \t]*\n", text))
    return "\n".join(_WRAP.sub("", paragraph) for paragraph in paragraphs if paragraph)


class _Converter:
    def __init__(self, record: Record, held: Held) -> None:
        self.record = record
        self.held = held
        self.answers: list[str] = []
        self.right: list[bool] = []
        self.unknown: set[str] = set()
        self.lists = 0  # how many the text being read is inside

    def text(self, source: str, depth: int, in_table: bool = False) -> str:
        if depth > limits.NESTING:
            raise UnreadableFile(_("The LaTeX is nested more than %(limit)d deep.") % {"limit": limits.NESTING})
        parts, done = [], 0
        while token := _TOKEN.search(source, done):
            parts.append(source[done : token.start()])
            text, done = "", token.end()
            if token[1] == "begin":
                inner, done = _environment(source, token)
                text = self._environment(token[2], inner, depth + 1)
            elif token[3]:
                text, done = self._command(token, source, depth + 1)
            elif token[0].startswith("\\\\"):
                text = r" \\ " if in_table else _BREAK
            elif token[0][0] == "\\" and not token[1]:
                text = " " if token[0][1] in ";:!\n" else token[0]
            parts.append(text)
        return "".join(parts) + source[done:]

    def _command(self, token: re.Match[str], source: str, depth: int) -> tuple[str, int]:
        name, end = token[3], token.end()
        if name in _DROPPED:
            end = argument(source, end, optional=True)[1] if name in ("textfigure", "pagebreak") else end
            for _number in range(_DROPPED[name]):
                end = argument(source, end)[1]
            return "", end
        if name in ("paren", "fillin", "answerline"):
            return self._answer(name, source, end, depth)
        if name == "par":
            return _BREAK, end
        if name == "includegraphics":
            address, end = argument(source, argument(source, end, optional=True)[1])
            return self.held.picture(None, address or ""), end
        if name in ("mathord", "mathrm", "mathbb"):  # from \ensuremath or a unit, outside a formula
            inner, end = argument(source, end)
            return self.held.latex((inner or "") if name == "mathord" else rf"\{name}{{{inner}}}"), end
        if name in STYLES:
            inner, end = argument(source, end)
            text = self.text(inner or "", depth).replace(_BREAK, " ")
            return stored.styled("uline" if name == "underline" else name, text or " "), end
        if name in ("multicolumn", "multirow", "cline"):
            for _number in range(1 if name == "cline" else 2):
                end = argument(source, end)[1]
            inner, last = ("", end) if name == "cline" else argument(source, end)
            return "" if name == "cline" else f"{source[token.start() : end]}{{{self.text(inner or '', depth)}}}", last
        if name in _UNDERSTOOD:
            return rf"\{name} ", end
        self.unknown.add(f"\\{name}")
        text = token[0]
        while source[end : end + 1] == "{":
            inner, end = argument(source, end)
            text += f"{{{self.text(inner or '', depth)}}}"
        return text, end

    def _answer(self, name: str, source: str, end: int, depth: int) -> tuple[str, int]:
        r"""`exam` writes `\fillin[answer][width]`, and `exam-zh` writes `\fillin[settings][answer]`."""
        first, end = argument(source, end, optional=True)
        second, end = argument(source, end, optional=True)
        answer = first if second is None or re.fullmatch(r"[0-9.]+ ?(?:in|cm|mm|pt|em|\\\w+)", second) else second
        if answer := _tidy(self.text(answer or "", depth)):
            self.answers.append(answer)
        return "（~~~~）" if name == "paren" else stored.BLANK, end

    def _environment(self, name: str, inner: str, depth: int) -> str:
        start = argument(inner, 0, optional=True)[1]
        if name.startswith("solution") or name in ("analysis", "proof"):
            self.record.solution = quiz.lines(self.record.solution, _tidy(self.text(inner[start:], depth)))
            return ""
        if name in _CHOICES or name in _LISTS:
            return self._list(name, inner[start:], depth)
        if name in _TABLES:
            for _number in range(1 + (name == "tabularx")):
                columns, start = argument(inner, start)
            cells = " ".join(self.text(inner[start:], depth, in_table=True).split())
            width = max(1, len(re.findall("[lcrpX]", re.sub(r"\{[^{}]*\}", "", columns or ""))))
            return f"{_BREAK}\\begin{{tabular}}{{{'c' * width}}} {cells} \\end{{tabular}}{_BREAK}"
        if name not in _DROPPED:
            self.unknown.add(rf"\begin{{{name}}}")
            return rf"\begin{{{name}}}{self.text(inner, depth)}\end{{{name}}}"
        for _number in range(_DROPPED[name]):
            start = argument(inner, start)[1]
        return f"{_BREAK}{self.text(inner[start:], depth)}{_BREAK}"

    def _list(self, name: str, inner: str, depth: int) -> str:
        lead, items = _items(inner)
        lead = "" if re.fullmatch(r"\s*\([0-9]\)\s*", lead) else self.text(lead, depth)  # \begin{tasks}(4)
        self.lists += 1
        texts = []
        for word, item in items:
            start = argument(item, 0, optional=True)[1] if "part" in word else 0  # \part[5] gives its marks
            texts.append(self.text(item[start:], depth))
        self.lists -= 1
        right = [word.lower() == "correctchoice" for word, _item in items]
        if name in _CHOICES and not self.lists and not self.record.options:
            self.record.options, self.right = [_tidy(text) for text in texts], right
            return lead
        if name in _CHOICES and any(right):
            self.answers.append(quiz.letters(right))
        return lead + "".join(f"{_BREAK}{_label(name, n)} {text}" for n, text in enumerate(texts)) + _BREAK


def _label(kind: str, number: int) -> str:
    if kind == "itemize":
        return "•"
    if number < 26 and kind in (*_CHOICES, "parts"):
        return f"({chr(ord('a') + number)})" if kind == "parts" else f"{chr(ord('A') + number)}."
    return f"({number + 1})"


def _environment(source: str, begin: re.Match[str]) -> tuple[str, int]:
    """What is inside the environment that `begin` opens, and where it ends."""
    depth = 1
    for token in _TOKEN.finditer(source, begin.end()):
        if token[2] == begin[2] and not (depth := depth + (1 if token[1] == "begin" else -1)):
            return source[begin.end() : token.start()], token.end()
    raise UnreadableFile(_("%(begin)s is never ended.") % {"begin": begin[0]})


def _items(inner: str) -> tuple[str, list[tuple[str, str]]]:
    """What comes before the first item, and each item's command and text. Those of inner lists are left alone."""
    starts, depth = [], 0
    for token in _TOKEN.finditer(inner):
        depth += (token[1] == "begin") - (token[1] == "end")
        if not depth and token[3] in _ITEMS:
            starts.append(token)
    ends = [*(token.start() for token in starts), len(inner)]
    return inner[: ends[0]], [(token[3], inner[token.end() : end]) for token, end in zip(starts, ends[1:], strict=True)]
