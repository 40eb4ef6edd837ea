r"""Mend a formula's structure for display. What is stored never changes.

A repair is made only where the meaning is plain: `\frac{1}{x` stays broken, so that someone sees it and retypes it.
"""

import re
from dataclasses import dataclass, field

from mlcore.markup.lexer import ARGUMENTS, SAME, SILENT, SIZED, TOKEN
from mlcore.markup.respell import Token, respell


@dataclass(slots=True)
class Piece:
    r"""LaTeX that came from `start:end`. If it is `drawn`, it puts ink on the page and `\color` may precede it."""

    text: str
    start: int
    end: int
    drawn: bool = False


@dataclass(slots=True)
class _Group:
    kind: str  # top, argument, option, braces or environment
    prose: bool = False
    opener: int = 0  # index of its first piece
    in_text: bool = False  # it began as prose, so a dollar sign enters or leaves maths
    lefts: int = 0  # \left delimiters that are still open
    wanted: int = 0  # arguments that the last command still needs
    command: str = ""
    hints: set[str] = field(default_factory=set)  # signs that these braces are a set's


_PROSE = frozenset((r"\text", r"\textrm", r"\textbf", r"\textit", r"\textnormal", r"\fbox"))
_IN_PROSE = {"_": r"\_", "^": r"\textasciicircum", "&": r"\&", r"\backslash": r"\textbackslash", "$": r"\$"}
_UNDRAWN = SILENT | {"^", "_", "'", "&", "\\\\", "$", r"\over", r"\choose", r"\atop", r"\cr", r"\not"}
_BEFORE_SET = frozenset(("", "=", r"\in", r"\notin", r"\cup", r"\cap", r"\subseteq", r"\subset"))
_RUN_ON = frozenset((r"\x", r"\y", r"\z"))  # a row break that lost a backslash, and the next row's first letter
_SOUND = re.compile(r"[0-9A-Za-z+=().,:<>/-]*")  # as half of all formulas are, with nothing to mend
_WORD = re.compile(r"\\[A-Za-z]+")


def repair(latex: str) -> list[Piece]:
    """The formula as KaTeX can read it, with every argument of a known command in braces where it can be."""
    if _SOUND.fullmatch(latex):
        return [Piece(token[0], *token.span(), True) for token in TOKEN.finditer(latex)]
    return _Mender(respell(latex)).mend()


def repaired(latex: str) -> str:
    return latex if _SOUND.fullmatch(latex) else join(repair(latex))


def join(pieces: list[Piece], mark: str = "") -> str:
    """The pieces as one formula, with `mark` before each drawn one."""
    parts = []
    after_word = False
    for piece in pieces:
        if not piece.text:
            continue
        if after_word and piece.text[0].isalpha():
            parts.append(" ")
        parts.append(mark + piece.text if piece.drawn else piece.text)
        after_word = piece.text[0] == "\\" and piece.text[-1].isalpha()
    return "".join(parts)


class _Mender:
    def __init__(self, tokens: list[Token]) -> None:
        self.waiting = tokens[::-1]
        self.pieces: list[Piece] = []
        self.groups = [_Group("top")]
        self.previous = ""  # the last token that was not white space
        self.spaced = True  # whether white space has come since
        self.lost_rows = all(token.text != "\\\\" for token in tokens)

    def mend(self) -> list[Piece]:
        while self.waiting:
            token = self.waiting.pop()
            if token.text.isspace():
                self._space(token)
            else:
                self._token(token)
                self.previous, self.spaced = token.text, False
        for group in reversed(self.groups):
            self._close_lefts(group)
            if group.kind == "braces":
                self._show_brace(group.opener)
        return self.pieces

    def _add(self, text: str, token: Token, drawn: bool = False) -> None:
        self.pieces.append(Piece(text, token.start, token.end, drawn))

    def _space(self, token: Token) -> None:
        """An exporter that turned backslashes into spaces leaves a wide gap where a row ended."""
        wide = len(token.text) > (1 if self.previous == "," else 2) and "\n" not in token.text
        following = self.waiting[-1].text if self.waiting else r"\end"
        inside = self.groups[-1].kind == "environment" and not following.startswith(r"\end")
        if wide and inside and self.lost_rows and self.previous != "&" and not self.previous.startswith(r"\begin"):
            self._close_lefts(self.groups[-1])
            self._add("\\\\", token)
        self._add(" ", token)
        self.spaced = True

    def _token(self, token: Token) -> None:
        group, text = self.groups[-1], token.text
        if text == "{":
            self._open(token)
        elif text == "}":
            self._close(token)
        elif text == "[" and group.wanted and (self.previous == r"\sqrt" or self.previous.startswith(r"\x")):
            self.groups.append(_Group("option"))
            self._add(text, token)
        elif text == "]" and group.kind == "option":
            self.groups.pop()
            self._add(text, token)
        elif text == "$" and group.kind == "argument" and group.in_text:  # maths inside \text
            group.prose = not group.prose
            self._add(text, token)
        elif group.prose:
            self._add(_IN_PROSE.get(text, text), token, text not in _UNDRAWN)
        elif text[0] == "\\" and SIZED.fullmatch(text):
            self._delimiter(token)
        elif text.startswith(r"\begin{"):
            self._add(text, token, not group.wanted)
            group.wanted = 0
            self.groups.append(_Group("environment"))
        elif group.kind == "environment" and text in _RUN_ON:
            self.waiting += [Token(text[1], token.start + 1, token.end), token._replace(text="\\\\")]
        elif text.startswith(r"\end{"):
            if group.kind == "environment":
                self._close_lefts(self.groups.pop())
            self._add(text, token)
        else:
            self._symbol(token)

    def _symbol(self, token: Token) -> None:
        group, text = self.groups[-1], token.text
        if text == "$" or (text == "&" and group.kind != "environment"):
            text = "\\" + text
        elif text in ("&", "\\\\"):
            self._close_lefts(group)
        elif text in (",", "，") or SAME.get(text, text) == "|":
            group.hints.add("listed")
        if group.wanted and text not in ARGUMENTS and text not in _UNDRAWN:
            group.wanted -= 1
            if text[0].isdigit() and len(text) > 1:  # x^23 and \frac12 take one digit
                self.waiting.append(Token(text[1:], token.start + 1, token.end))
                text, token = text[0], token._replace(end=token.start + 1)
            self._add("{", token)
            self._add(text, token, True)
            self._add("}", token)
            return
        bound = group.wanted or self.previous == r"\not" or text.startswith("\\\\")
        self._add(text, token, not bound and text not in _UNDRAWN)
        group.wanted, group.command = ARGUMENTS.get(text, 0), text
        if text.startswith((r"\textcolor", r"\colorbox")):
            group.wanted = 1

    def _delimiter(self, token: Token) -> None:
        while self.waiting and self.waiting[-1].text.isspace():
            self.waiting.pop()
        group, size = self.groups[-1], token.text
        fence = self.waiting.pop() if self.waiting else token._replace(text=".")
        shape = {"{": r"\{", "}": r"\}", "（": "(", "）": ")", "｜": "|"}.get(fence.text, fence.text)
        if size in (r"\right", r"\middle") and not group.lefts:
            size, shape = "", "" if shape == "." else shape
        group.lefts += (size == r"\left") - (size == r"\right")
        self.pieces.append(Piece(size + shape, token.start, fence.end, bool(shape) and not group.wanted))
        group.wanted = 0

    def _open(self, token: Token) -> None:
        outer = self.groups[-1]
        group = _Group("braces", outer.prose, len(self.pieces))
        if outer.wanted:
            outer.wanted -= 1
            group.kind, group.prose = "argument", outer.prose or outer.command in _PROSE
            group.in_text = group.prose
        elif not outer.prose:
            if self.previous in _BEFORE_SET:
                group.hints.add("placed")
            tight = bool(self.waiting) and not self.waiting[-1].text.isspace()
            if self.spaced and tight and (self.previous in _BEFORE_SET or self.previous[0] not in "\\}"):
                group.hints.add("gap")
        self.groups.append(group)
        self._add("{", token)

    def _close(self, token: Token) -> None:
        r"""Braces are shown where they hold a set: `A={1,2}`, or ` {a }` left by an exporter from `\{a\}`."""
        group = self.groups[-1]
        if group.kind not in ("argument", "braces"):
            self._add(r"\}", token, True)
            return
        self._close_lefts(self.groups.pop())
        self._add("}", token)
        gaps = "gap" in group.hints and self.spaced and not _WORD.fullmatch(self.previous)
        if gaps or group.hints >= {"placed", "listed"}:
            self._show_brace(group.opener)
            self._show_brace(-1)

    def _show_brace(self, index: int) -> None:
        piece = self.pieces[index]
        piece.text, piece.drawn = "\\" + piece.text, True

    def _close_lefts(self, group: _Group) -> None:
        if group.lefts:
            end = self.pieces[-1].end
            self.pieces += [Piece(r"\right.", end, end) for _ in range(group.lefts)]
            group.lefts = 0
