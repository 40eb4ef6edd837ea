r"""Read a formula's tokens as their author meant them, one at a time.

Real banks have been through exporters that escaped the maths as prose (`\textless`, `\textbackslash\%`, `&lt;`) or
doubled every backslash, and teachers type `%` and `___`. Each token keeps its place in the stored formula.
"""

import re
from typing import NamedTuple

from mlcore.markup.lexer import TOKEN


class Token(NamedTuple):
    text: str
    start: int
    end: int


_BRACED = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_SCAN = re.compile(
    rf"""(?P<plain>[A-Za-z+=()]|[0-9]+(?:\.[0-9]+)?)
    | (?P<row>\\textbackslash(?:\\textbackslash(?:\{{\}})?|\\(?=[xyz](?![a-z]))))
    | \\textbackslash(?:\{{\}}(?=[\s~]|$)|\\?(?P<escaped>[%\#&_$;,!{{}}])(?<!\{{(?=\}})))(?P<unescape>)
    | (?P<columns>\\begin\ ?\{{(?:array|tabular)\}}\s*(?P<specification>{_BRACED})?)
    | (?P<setting>\\(?:color|textcolor|colorbox|hspace\*?|label|tag|cline)\ ?{_BRACED}
        |\\rule(?:{_BRACED}){{2}}|\\\\\[[0-9.]+[a-z]{{2}}\]|\\(?:m?kern|[hm]skip)\ ?-?[0-9.]+[a-z]{{2}})
    | (?P<blank>(?:\\?_){{2,}}+|^\\?_$)
    | (?P<gap>\$\ *\$|\ !\ !)
    | (?P<prime>(?<![{{^])′)
    | (?P<range>(?<=[0-9])\\textasciitilde(?:\{{\}})?(?=[0-9]))
    | (?P<prose>\\text(?:less|greater|bar|quotesingle|asciitilde|asciicircum|degree|backslash))(?![a-z])(?:\{{\}})?
    | &(?:lt|gt|amp|nbsp);
    | \s+
    | {TOKEN.pattern}""",
    re.VERBOSE | re.DOTALL,
)
_MEANT = {
    r"\textless": "<",
    r"\textgreater": ">",
    r"\textbar": "|",
    r"\textquotesingle": "'",
    r"\textasciitilde": "~",
    r"\textasciicircum": "^",
    r"\textdegree": "°",
    r"\textbackslash": r"\backslash",
    "&lt;": "<",
    "&gt;": ">",
    "&amp;": "&",
    "&nbsp;": "~",
    "%": r"\%",
    "#": r"\#",
    r"\_": "_",
    r"\^": "^",
    r"\&": "&",
    "\\": "",
    r"\/": "",
    r"\hfill": "",
    r"\mbox": r"\text",
    r"\emph": r"\textit",
    r"\uline": r"\underline",
    r"\pmb": r"\boldsymbol",
    r"\wideparen": r"\overparen",
    r"\overarc": r"\overparen",
    r"\arc": r"\overparen",
    r"\permil": "‰",
    r"\celsius": "℃",
    r"\slash": "/",
    r"\uppi": r"\pi",
    r"\symbf": r"\mathbf",
    r"\symbfit": r"\boldsymbol",
}
# Only the inner forms of these are allowed within a line or a bracket.
_ENVIRONMENTS = {
    "align": "aligned",
    "split": "aligned",
    "gather": "gathered",
    "equation": "gathered",
    "multline": "gathered",
    "eqnarray": "array",
    "tabular": "array",
}
_DOUBLED = re.compile(r"(?:[^\\]++|\\\\)*+")
_DOUBLED_COMMAND = re.compile(r"\\\\(?:[a-zA-Z][a-z]|[{}])")
_CHARACTER = re.compile(r"\\\\|.", re.DOTALL)
_REPEAT = re.compile(r"\*\{([0-9]{1,2})\}\{([lcr|]{1,4})\}")


def respell(latex: str) -> list[Token]:
    """The tokens of `latex`, with its runs of white space."""
    if _DOUBLED_COMMAND.search(latex) and _DOUBLED.fullmatch(latex):
        places = [match.start() for match in _CHARACTER.finditer(latex)] + [len(latex)]
        return [Token(text, places[start], places[end]) for text, start, end in _scan(latex.replace("\\\\", "\\"))]
    return _scan(latex)


def _scan(latex: str) -> list[Token]:
    return [
        Token(text, *match.span())
        for match in _SCAN.finditer(latex)
        if (text := match[0] if match.lastgroup == "plain" else _meaning(match))
    ]


def _meaning(match: re.Match[str]) -> str:
    text = match[0]
    match match.lastgroup:
        case "row":
            return "\\\\"
        case "unescape":
            return "\\" + (match["escaped"] or " ")
        case "columns":
            columns = _REPEAT.sub(lambda repeat: repeat[2] * int(repeat[1]), match["specification"] or "")
            columns = re.sub(r"\{[^{}]*\}", "", columns[1:-1]).replace("p", "l")
            return rf"\begin{{array}}{{{re.sub('[^lcr|]', '', columns) or 'l'}}}"
        case "setting":
            return "" if text.startswith((r"\label", r"\cline")) else re.sub(r"^\\tag", r"\\qquad\\text", text)
        case "blank":
            return r"\underline{\qquad}"
        case "gap":
            return "~" if text.startswith("$ ") else ""
        case "prime":
            return "'"
        case "range":
            return r"\sim"
        case "prose":
            return _MEANT[match["prose"]]
    if text.startswith((r"\begin", r"\end")) and text[-1] == "}":
        edge, _, name = text[:-1].partition("{")
        name = name.rstrip("*")
        columns = "{rcl}" if name == "eqnarray" and "begin" in edge else ""
        return f"{edge.rstrip()}{{{_ENVIRONMENTS.get(name, name)}}}{columns}"
    return _MEANT.get(text, text)
