import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from questionbank.formats.html import convert_records, is_html
from questionbank.formats.record import Record


def converted(text):
    convert_records([record := Record(stem=text)])
    return record


@pytest.mark.parametrize(
    "text",
    ["If p<b and c>q then", "当 $1<a<b$ 且 $c>0$", "$x<b>y</x$", "<p> is a mean", "<script>go()</script>", "a &lt; b"],
)
def test_text_that_is_not_html_is_left_alone(text):
    assert (converted(text).stem, converted(text).original) == (text, "")


@pytest.mark.parametrize(
    ("html", "stored"),
    [
        ("<p>当 $1<a<b$，求 y<sup>3</sup></p>", r"当 $1<a<b$，求 y\textsuperscript{3}"),
        ("<p>If p<b and c>q</p>\n<p>it costs $5</p><p>$6 &amp; more</p>", "If p<b and c>q\nit costs $5\n$6 & more"),
        ("H<sub>2</sub>O\nnext line", "H\\textsubscript{2}O\nnext line"),
        (r'Pay $4 for <img src="//pictures.invalid/f.png" data-latex="3x">', r"Pay \$4 for $3x$"),
        (r'<p><script type="math/tex">a<b</script><style>p{}</style></p>', "$a<b$"),
        ('<p><span class="ql-formula" data-value="y^2">y2</span></p>', "$y^2$"),
        ("<p>is <u>&nbsp; &nbsp;</u>, <b>not</b></p>", r"is \uline{~~~~~~}, \textbf{not}"),
        ('<ol type="a"><li>one<li><p>two</p></ol>', "a. one\nb. two"),
        (
            '<table><tr><td colspan="2">a&amp;b</td></tr><tr><td>1<br>2</td><td>3</td></tr></table>',
            r"\begin{tabular}{cc} \multicolumn{2}{c}{a\&b} \\ 1\newline 2 & 3 \end{tabular}",
        ),
        (
            "<m:math><m:msqrt><m:mfenced><m:mi>k</m:mi></m:mfenced></m:msqrt><m:mo>&lt;</m:mo><m:mn>2</m:mn></m:math>",
            r"$\sqrt{(k)} < 2$",
        ),
        ('<img data-mathml="«math»«msup»«mi»a«/mi»«mn»2«/mn»«/msup»«/math»">', "$a^{2}$"),
        (
            '<span class="katex"><math><semantics><mi>z</mi>'
            '<annotation encoding="application/x-tex">\\bar z</annotation>'
            '</semantics></math><span class="katex-html">z</span></span>',
            r"$\bar z$",
        ),
    ],
)
def test_html_becomes_stored_text(html, stored):
    record = converted(html)
    assert (record.stem, record.original, record.warnings) == (stored, html, [])


def test_mathml_that_cannot_be_converted_is_kept_and_does_not_shift_the_others():
    records = [Record(stem=f"<math>{inner}</math>") for inner in ("<mn>1</mn>", "<mlongdiv>7</mlongdiv>", "<mn>3</mn>")]
    convert_records(records)
    ((name, original),) = records[1].images.items()
    assert [record.stem for record in records] == ["$1$", rf"\unconverted{{{name}}}", "$3$"]
    assert [record.needs_formula for record in records] == [False, True, False]
    assert b"<mlongdiv>7" in original


def test_embedded_pictures_are_kept_and_remote_ones_only_named():
    data = base64.b64encode(b"picture").decode()
    record = converted(f'<img src="data:image/png;base64,{data}"><img src="https://pictures.invalid/a.png">')
    ((name, content),) = record.images.items()
    assert content == b"picture"
    assert record.stem == rf"\includegraphics{{{name}}}\includegraphics{{https://pictures.invalid/a.png}}"
    assert "pictures.invalid/a.png" in record.warnings[0]


@pytest.mark.parametrize("html", ["<div>" * 3000 + "x</div>", "<math>" + "<mrow>" * 3000 + "</mrow></math>"])
def test_deep_nesting_is_a_problem(html):
    assert converted(html).problems == ["The HTML is nested more than 100 deep."]


PARTS = [
    "<p>",
    "</p>",
    "<b>",
    "</b>",
    "&lt;b&gt;",
    "&lt;/b&gt;",
    "&lt;br>",
    "<br>",
    "$",
    "<",
    ">",
    "x",
    "<td>",
    "\ufdd00\ufdd1",
]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_converted_text_is_never_html_again(text):
    assert not is_html(converted(text).stem)
