"""LaTeX tokens, and which of them mean the same or nothing at all."""

import re

#: An environment's edge, a command, an escaped character, a number, or any other one character. Spaces are skipped.
TOKEN = re.compile(r"\\(?:begin|end) ?\{[A-Za-z]+\*?\}|\\[A-Za-z]+|\\.|[0-9]+(?:\.[0-9]+)?|\S", re.DOTALL)

#: A command that sizes the delimiter after it.
SIZED = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])")

_SPELLINGS = {
    "<": r"\textless \lt ＜",
    ">": r"\textgreater \gt ＞",
    "|": r"\textbar \vert \lvert \rvert \mid ｜",
    "=": "＝",
    "+": "＋",
    "-": "－ − –",
    ",": "，",
    ":": r"\colon ： ∶",
    "(": "（",
    ")": "）",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "'": r"\textquotesingle \prime ′",
    "*": r"\ast",
    "%": r"\% ％",
    "&": r"\& \And",
    "_": r"\_",
    "^": r"\^",
    "/": r"\slash",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    r"\|": r"\Vert \lVert \rVert",
    r"\frac": r"\dfrac \tfrac \cfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\le": r"\leq \leqslant \leqq ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
    r"\ne": r"\neq ≠",
    r"\times": "×",
    r"\div": "÷",
    r"\pm": "±",
    r"\cdot": r"\centerdot \cdotp \bullet · ⋅",
    r"\cdots": r"\ldots \dots \dotsb \dotsc … ⋯",
    r"\circ": r"\degree ° ∘",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\Rightarrow": r"\Longrightarrow \implies ⇒",
    r"\Leftrightarrow": r"\Longleftrightarrow \iff ⇔",
    r"\triangle": r"\vartriangle \bigtriangleup △",
    r"\square": r"\Box □",
    r"\angle": "∠",
    r"\perp": r"\bot ⊥",
    r"\parallel": "∥",
    r"\sim": r"\backsim \thicksim ∽",
    r"\approx": "≈",
    r"\cong": "≌ ≅",
    r"\emptyset": r"\varnothing ∅",
    r"\in": "∈",
    r"\cup": "∪",
    r"\cap": "∩",
    r"\infty": "∞",
    r"\because": "∵",
    r"\therefore": "∴",
    r"\neg": r"\lnot ¬",
    r"\wedge": r"\land",
    r"\vee": r"\lor",
    r"\mod": r"\bmod \pmod",
    r"\sqrt": r"\surd √",
    r"\vec": r"\overrightarrow",
    r"\overline": r"\bar",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\overparen": r"\wideparen \overarc \overgroup",
    r"\pi": "π",
    r"\alpha": "α",
    r"\beta": "β",
    r"\gamma": "γ",
    r"\theta": r"\vartheta θ",
    r"\phi": r"\varphi φ",
    r"\epsilon": r"\varepsilon ε",
    r"\lambda": "λ",
    r"\mu": "μ",
    r"\omega": "ω",
    r"\Delta": "Δ",
}

#: Each other spelling of a token, mapped to the usual one.
SAME = {spelling: usual for usual, spellings in _SPELLINGS.items() for spelling in spellings.split()}

_SILENT = r"""
    ~ \, \; \: \! \> \/ \quad \qquad \space \enspace \thinspace \hfill \textasciitilde \textbackslash \nonumber \hline
    \left \right \middle \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl \Biggr \limits \nolimits
    \displaystyle \textstyle \scriptstyle \scriptscriptstyle \tiny \small \normalsize \large \Large \LARGE \huge \Huge
    \rm \bf \it \sf \text \textrm \textbf \textit \textnormal \mbox \mathrm \mathbf \mathit \mathsf \boldsymbol \bm
    \mathop \mathbin \mathrel \mathord \operatorname
"""

#: Tokens that only change spacing, size or typeface. What they enclose still counts.
SILENT = frozenset([*_SILENT.split(), "\\ ", "\\\n"])

_TAKING = {
    1: r"""
        ^ _ \sqrt \vec \bar \hat \tilde \dot \ddot \check \breve \acute \grave \mathring \widehat \widetilde \overline
        \underline \overrightarrow \overleftarrow \overleftrightarrow \overbrace \underbrace \overparen \overgroup
        \boxed \fbox \cancel \bcancel \xcancel \phantom \hphantom \vphantom \xrightarrow \xleftarrow \xlongequal \pmod
        \text \textrm \textbf \textit \textnormal \textcircled \mathrm \mathbf \mathit \mathsf \mathtt \mathbb \mathcal
        \mathscr \mathfrak \boldsymbol \bm \bold \Bbb \mathop \mathbin \mathrel \mathord \operatorname \substack
    """,
    2: r"\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom \overset \underset \stackrel",
}

#: How many arguments a command takes, not counting an optional one in square brackets.
ARGUMENTS = {command: count for count, commands in _TAKING.items() for command in commands.split()}
