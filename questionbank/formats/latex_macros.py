"""A LaTeX source with its comments gone and its own commands expanded. Nothing is run and no other file is read."""

import re

from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.errors import UnreadableFile

ROUNDS = 12  # of commands defined in terms of others
GROWTH = 20  # times the text's length

_COMMENT = re.compile(r"(\\.)|%[^\n]*(?:\n[ \t]*)?", re.DOTALL)
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|(?P<operator>DeclareMathOperator))\*? *\{? *\\(?P<name>[A-Za-z]+) *\}?"
    r" *(?:\[(?P<count>[0-9])\])?(?:\[(?P<default>[^\[\]]{0,100})\])?\s*(?=\{)"
    r"|\\def *\\(?P<defined>[A-Za-z]+)(?P<parameters>(?:#[1-9])*) *(?=\{)"
)
_COMMAND = re.compile(r"\\([A-Za-z]+)|\\.", re.DOTALL)
_BRACKET = re.compile(r"\\.|[{}\[\]]", re.DOTALL)
_NEXT = re.compile(r"\s*(\\[A-Za-z]+|\S)")

#: A command's number of arguments, the default of an optional first one, and its body.
Macros = dict[str, tuple[int, str | None, str]]

# What exam-zh and siunitx define, as far as questions use it.
_BUILT_IN: Macros = {
    "iu": (0, None, r"\mathrm{i}"),
    "eu": (0, None, r"\mathrm{e}"),
    "uppi": (0, None, r"\pi"),
    "score": (1, None, ""),
    "ensuremath": (1, None, r"\mathord{#1}"),
    "ang": (1, None, r"\mathord{#1^\circ}"),
    "num": (2, "", "#2"),
    **dict.fromkeys(("unit", "si"), (2, "", r"\mathrm{#2}")),
    **dict.fromkeys(("qty", "SI", "qtyproduct"), (3, "", r"\mathord{#2\,\mathrm{#3}}")),
}


def without_comments(source: str) -> str:
    """A comment takes its newline with it, as in TeX. It leaves a form feed, so that lines can still be counted."""
    return _COMMENT.sub(lambda match: match[1] or "\f" * match[0].count("\n"), source)


def argument(text: str, position: int, optional: bool = False) -> tuple[str | None, int]:
    """The argument at `position` without its brackets, and where it ends. None if it is absent or never closed."""
    first = _NEXT.match(text, position)
    if not first or (optional and first[1] != "["):
        return None, position
    if not optional and first[1] != "{":
        return first[1], first.end()
    braces, squares = int(not optional), int(optional)
    for bracket in _BRACKET.finditer(text, first.end(), first.end() + limits.QUESTION_CHARS):
        braces += (bracket[0] == "{") - (bracket[0] == "}")
        squares -= bracket[0] == "]" and not braces
        if braces > limits.NESTING:
            break
        if not braces and squares <= 0:
            return text[first.end() : bracket.start()], bracket.end()
    raise UnreadableFile(
        _("A bracket is never closed, or is nested too deep, in “%(text)s”.") % {"text": text[position : position + 60]}
    )


def take_definitions(source: str) -> tuple[str, Macros]:
    macros, kept, done = dict(_BUILT_IN), [], 0
    while found := _DEFINITION.search(source, done):
        body, end = argument(source, found.end())
        count = int(found["count"] or 0) or len(found["parameters"] or "") // 2
        body = rf"\operatorname{{{body}}}" if found["operator"] else body or ""
        macros[found["name"] or found["defined"]] = count, found["default"], body
        kept += [source[done : found.start()], "\f" * len(re.findall("[\n\f]", source[found.start() : end]))]
        done = end
    return "".join(kept) + source[done:], macros


def expand(text: str, macros: Macros) -> str:
    most = min(limits.ROW_CHARS, GROWTH * len(text) + 10_000)
    for _round in range(ROUNDS):
        parts, done, position, size = [], 0, 0, 0
        while (command := _COMMAND.search(text, position)) and size <= most:
            position = command.end()
            if command[1] not in macros:
                continue
            count, default, body = macros[command[1]]
            values = {}
            for number in range(1, count + 1):
                given, position = argument(text, position, optional=number == 1 and default is not None)
                values[f"#{number}"] = (default or "") if given is None else given
            if command[1] == "qtyproduct":
                values["#2"] = values["#2"].replace("x", rf"\,\mathrm{{{values['#3']}}}\times")
            pieces = [text[done : command.start()], *(values.get(piece, piece) for piece in re.split("(#[1-9])", body))]
            size += sum(map(len, pieces))
            parts += pieces
            done = position
        if not done:
            return text
        if size > most:
            break
        text = "".join(parts) + text[done:]
    raise UnreadableFile(_("A command that the paper defines expands without end."))
