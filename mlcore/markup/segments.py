r"""Split stored question text into prose, formulas and the little markup around them.

`start` and `end` count code points in the stored text. Every pattern stops at the next opener of its own kind,
so the time is linear however many are left unclosed.

| Kind | `text[start:end]` | `value` |
|---|---|---|
| text | prose, shown as typed | |
| formula | LaTeX without delimiters | inline, large (`$$`) or display |
| symbol | an escape such as `\%` | the characters that it stands for |
| blank, break | an answer blank, a line break | |
| image, unconverted | the whole command | the attachment's name or address; empty if there is none |
| open, close | the edges of styled text | an HTML element's name |
| table, row, cell, endtable | table syntax; `table` starts the first row and `row` the first cell | |
| span | `\multicolumn` or `\multirow`, up to its content | `colspan=N` or `rowspan=N` |
"""

import re
from typing import NamedTuple

from mlcore.markup.dollars import is_formula, true_end


class Segment(NamedTuple):
    kind: str
    start: int
    end: int
    value: str = ""


STYLES = {
    "textbf": "strong",
    "emph": "em",
    "textit": "em",
    "uline": "u",
    "underline": "u",
    "sout": "s",
    "textsuperscript": "sup",
    "textsubscript": "sub",
    "text": "span",
    "textrm": "span",
    "texttt": "span",
    "mbox": "span",
}
SYMBOLS = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textquotesingle": "'",
    "textquotedbl": '"',
    "textasciigrave": "`",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textbackslash": "\\",
    "textdegree": "°",
    "ldots": "…",
    "dots": "…",
    "quad": "\u2003",
    "qquad": "\u2003\u2003",
    "hfill": " ",
}
_PUNCTUATION = {"``": "“", "''": "”", "{[}": "[", "{]}": "]"}
_ESCAPES = {",": "\u2009", "/": ""}

# Maths that people type with no delimiters. Any other unknown command is prose, as in `C:\temp`.
_BARE = (
    "[dt]?frac|sqrt|overline|overrightarrow|vec|times|div|cdots?|pm|[lg]eq?|[lg]eqslant|neq?|approx|circ|angle"
    "|triangle|perp|parallel|infty|in|cup|cap|subseteq|to|Rightarrow|pi|alpha|beta|gamma|theta|lambda|mu|sigma"
    "|omega|Delta|sin|cos|tan|cot|log|ln|lim"
)
_DISPLAYS = "equation|align|alignat|aligned|gather|gathered|eqnarray|cases|array|[pbvBV]?matrix"
_GROUP = r"\{(?:[^{}$]|\{(?:[^{}$]|\{[^{}$]*+\})*+\})*+\}"
_FILLER = r"(?:[\s~_]|\\[ ,_]|\\q?quad|\\hspace\*?\{[^{}]{0,20}\})"

_MARK = re.compile(
    rf"""(?=[$\\~{{}}&`'#])(?:
      \$\$(?P<large>(?:[^$\\]++|\\.|\$(?!\$))*+)\$\$
    | \$(?P<dollar>(?:[^$\\]++|\\(?:text|mbox)\{{[^{{}}]*+\}}|\\textbackslash\$(?=\ ?[0-9.$\\])|\\.)++)\$
    | \\\((?P<inline>(?:[^\\]++|\\[^()])*+)\\\)
    | \\\[(?P<display>(?:[^\\]++|\\\\\[|\\[^\[\]])*+)\\\]
    | (?P<environment>\\begin\{{(?P<name>(?:{_DISPLAYS})\*?)\}}
        (?:[^\\]++|\\(?!(?:begin|end)\{{(?P=name)\}}).)*+\\end\{{(?P=name)\}})
    | (?P<blank>\\(?:uline|underline)\{{{_FILLER}*+\}}|\\SIFBlank|(?:\\_){{2,}}+)
    | (?P<tilde>~++)
    | \\(?P<open>{"|".join(STYLES)})\{{
    | \\textbackslash(?P<money>\$)(?=\ ?[0-9]|\\textbackslash)
    | \\(?P<symbol>{"|".join(SYMBOLS)})(?![A-Za-z])(?:\{{\}}|(?<!quad)(?<!dots)\ )?
    | \\(?:includegraphics(?:\[[^\[\]]{{0,200}}\])?|FigureID)\{{(?P<image>[^{{}}]*+)\}}
    | \\unconverted\{{(?P<unconverted>[^{{}}]*+)\}}
    | (?P<figure>\#\#figure[0-9]{{1,3}}\.[a-z]{{3,4}}(?:\#\#)?)
    | (?P<table>\\begin\{{tabular\}}(?:{_GROUP})?)
    | (?P<endtable>\\end\{{tabular\}})
    | (?P<span>\\multi(?P<axis>column|row)\{{(?P<count>[0-9]{{1,3}})\}}{_GROUP}\{{)
    | (?P<nothing>\\(?:hline|toprule|midrule|bottomrule|noindent|centering)(?![A-Za-z])
        |\\(?:[hv]space\*?|cline)\{{[^{{}}]{{0,20}}\}})
    | (?P<bare>\\?\\(?:{_BARE})(?![A-Za-z])(?:\[[0-9n]\])?(?:{_GROUP}){{0,2}}+)
    | (?:\\\\(?=[{{}}])|\\)(?P<escape>[$%&\#_{{}},/\ ])
    | (?P<newline>\\\\|\\(?:newline|break|par)(?![A-Za-z])|\\n(?![a-z]))
    | (?P<punctuation>``|''|\{{[\[\]]\}})
    | (?P<brace>[{{}}])
    | (?P<cell>&)
    )""",
    re.VERBOSE | re.DOTALL,
)
_FIGURE = re.compile(r"\\FigureID\{([^{}]*)\}")
# `3~5`, `$1$~$9$`, `20%~30%` and `X~N(0,1)` mean a tilde. Elsewhere it is LaTeX's unbreakable space.
_RANGE = re.compile(
    r"(?<=[0-9%℃°])~-?[0-9]|(?<=[0-9%]\$)~\$-?[0-9]|(?<=[0-9%]\$\$)~\$\$-?[0-9]+\$|(?<=[一-鿿])~[0-9一-鿿]"
    r"|(?<=\b[A-Za-z])~[A-Za-z]\b|(?<=[0-9A-Z] )~ [0-9A-Z]|(?<=[0-9][a-z])~[0-9]|(?<=[0-9][a-z]{2})~[0-9]"
    r"|(?<=[①-⑳])~[①-⑳]"
)
_FORMULAS = {
    "large": "large",
    "dollar": "inline",
    "inline": "inline",
    "bare": "inline",
    "display": "display",
    "environment": "display",
}


def split(text: str) -> list[Segment]:
    """The segments of `text` in order. Styles and tables may be left open; nothing is closed that was not opened."""
    segments: list[Segment] = []
    groups: list[str] = []  # for each open brace: its style, "" if it is prose, or "span"
    tables = 0
    quoted = False
    done = position = 0
    while match := _MARK.search(text, position):
        start, position = match.span()
        kind = match.lastgroup or ""
        found: Segment | None = None
        if kind in _FORMULAS:
            if kind == "dollar" and not is_formula(text, start, position):
                position = start + 1
                continue
            first, last = match.span(kind)
            if kind == "large" and text[last - 1] == " ":
                last = true_end(text, first, last)
                position = last + 2
            found = _formula(text[first:last], first, _FORMULAS[kind])
        elif kind == "brace":
            if match[0] == "{":
                groups.append("")
                continue
            if not (style := groups.pop() if groups else ""):
                continue
            found = Segment("close", start, position, style)
        elif kind == "open":
            groups.append(STYLES[match[kind]])
            found = Segment("open", start, position, groups[-1])
        elif kind == "punctuation":
            if match[0] == "''" and not quoted:  # f''(x), or 30'' of arc
                continue
            quoted = match[0] == "``" or (quoted and match[0] != "''")
            found = Segment("symbol", start, position, _PUNCTUATION[match[0]])
        elif kind == "tilde":
            if _RANGE.match(text, start):
                continue
            found = Segment("symbol", start, position, "\xa0" * (position - start))
        elif kind in ("cell", "endtable", "span") and not tables:
            position = start + 1
            continue
        elif kind == "span":
            groups.append("span")
            found = Segment("span", start, position, f"{match['axis'][:3]}span={match['count']}")
        elif kind == "newline":
            found = Segment("row" if tables and match[0] == "\\\\" else "break", start, position)
        elif kind != "nothing":
            tables += (kind == "table") - (kind == "endtable")
            found = _plain(match, kind)
        if done < start:
            segments.append(Segment("text", done, start))
        if found:
            segments.append(found)
        done = position
    if done < len(text):
        segments.append(Segment("text", done, len(text)))
    return segments


def formulas(text: str) -> list[str]:
    """The LaTeX of each formula in `text`."""
    return [text[start:end] for kind, start, end, _ in split(text) if kind == "formula"]


def _formula(latex: str, offset: int, size: str) -> Segment | None:
    if not (content := latex.strip()):
        return None
    start = offset + latex.index(content[0])
    end = start + len(content)
    if content[0] == "\\" and (figure := _FIGURE.fullmatch(content)):
        return Segment("image", start, end, figure[1])
    return Segment("formula", start, end, size)


def _plain(match: re.Match[str], kind: str) -> Segment:
    """A segment that does not depend on what came before it."""
    start, end = match.span()
    if kind == "symbol":
        return Segment(kind, start, end, SYMBOLS[match[kind]])
    if kind in ("escape", "money"):
        return Segment("symbol", start, end, _ESCAPES.get(match[kind], match[kind]))
    if kind == "figure":
        return Segment("image", start, end)
    return Segment(kind, start, end, match[kind] if kind in ("image", "unconverted") else "")
