import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from mlcore.markup.html import to_html
from mlcore.markup.layout import tuples
from mlcore.markup.repair import repair
from mlcore.markup.segments import formulas, split

PARTS = r"""
    $ $$ \( \) \[ \] { } [ ] ( ) \ \\ & ~ _ ^ % ' x 12 0.5 甲 😀 < > " , \left \right \frac \sqrt \text{ \textbf{
    \uline{ \begin{cases} \end{cases}
    \begin{tabular}{c} \end{tabular} \multicolumn{2}{c}{ \includegraphics{ \textbackslash \vec
"""
anything = st.lists(st.sampled_from([*PARTS.split(), " ", "   ", "\n"]), max_size=25).map("".join)


def prose(text):
    return "".join(
        text[s.start : s.end] if s.kind == "text" else s.value for s in split(text) if s.kind in ("text", "symbol")
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A cap is $12 and a scarf is $9. Solve $12n+9=45$.", ["12n+9=45"]),
        ("Tickets cost $5-$10, or $4/$6 for children.", []),
        ("He had $40 and earned $$7\\%$$ on it.", ["7\\%"]),
        ("She paid 3$ and he paid 8$, so $x=11$.", ["x=11"]),
        ("进价$20，售价$35，求利润率$r$。", ["r"]),
        (r"It is $3 for \(x^2\) tiles, or $8.", ["x^2"]),
        (r"Save \$2 a day for $d$ days.", ["d"]),
        (r"It costs $\textbackslash$80$ now.", [r"\textbackslash$80"]),
        ("$$m$$$$n$$$p$$q$", ["m", "n", "p", "q"]),
        ("设 $ 2a+1 = 5 $，求 $a$。", ["2a+1 = 5", "a"]),
        ("A rope of $5 cm$ and $3$ more", ["5 cm", "3"]),
        (r"\( y=2 \) then \[ y^3 \]", ["y=2", "y^3"]),
        (r"$f=\text{$n$ is odd}$ holds", [r"f=\text{$n$ is odd}"]),
        (r"Add \frac{1}{3} and 2\pi, in C:\temp", [r"\frac{1}{3}", r"\pi"]),
        (r"So \begin{cases}a=1\\b=2\end{cases}.", [r"\begin{cases}a=1\\b=2\end{cases}"]),
        (r"If $$\lim_{t\to $$0$$} $$g(t)$$ exists, find $$g$$.", [r"\lim_{t\to $$0$$} $$g(t)", "g"]),
        (r"求 $y=\sqrt{x$ 和 $z$", [r"y=\sqrt{x", "z"]),
        (r"An open $x and \( y", []),
    ],
)
def test_finds_the_formulas(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("If p<q and r>s & {1, 2} is a set", "If p<q and r>s & {1, 2} is a set"),
        (r"50\% of \$8 is Ann\textquotesingle s \textless{} 5", "50% of $8 is Ann's < 5"),
        (r"\textbf{not \emph{even}} x\textsuperscript{2}", "not even x2"),
        ("aged 3~5, X~N(0,1), page~two", "aged 3~5, X~N(0,1), page\xa0two"),
        ("``yes'' and f''(x)", "“yes” and f''(x)"),
        (r"\\{1,2\\}", "{1,2}"),
        (r"a\uline{~~~}b\includegraphics{c.png}$\FigureID{d}$", "ab"),
    ],
)
def test_prose_keeps_what_was_typed_and_loses_its_markup(text, shown):
    assert prose(text) == shown


def test_offsets_are_code_points():
    assert split("😀$ 𝑦 $好") == [("text", 0, 1, ""), ("formula", 3, 4, "inline"), ("text", 6, 7, "")]


@given(anything)
def test_segments_are_in_order_and_inside_the_text(text):
    edges = [0, *(edge for segment in split(text) for edge in (segment.start, segment.end)), len(text)]
    assert edges == sorted(edges)


@given(anything)
def test_any_text_gives_well_formed_html_of_known_elements(text):
    page = etree.fromstring(to_html(text, "stem").replace("<br>", "<br/>"))
    assert {element.tag for element in page.iter()} <= {"div", "span", "a", "br", "strong", "u", "table", "tr", "td"}


@given(anything)
def test_any_formula_is_repaired_and_laid_out(latex):
    assert all(0 <= piece.start <= piece.end <= len(latex) for piece in repair(latex))
    assert all(len(found) == 3 and all(found) for found in tuples(latex))


@pytest.mark.parametrize(
    "unit", [r"\(", r"\[", "$1 ", "{", r"\textbf{", r"\begin{cases}", r"\frac{", "$${ ", r"\left("]
)
def test_long_unclosed_input_is_read_without_recursion(unit):
    text = unit * 5000
    assert to_html(f"{text} ${text}$", "stem").endswith("</div>")
    assert tuples(text + "x")
