import pytest

from mlcore.markup.repair import repair, repaired


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (r"1\textless{}\textbar y\textbar\textgreater0", "1<| y|>0"),
        (r"\left { {b}_{k} \right }", r"\left\{ {b}_{k} \right\}"),
        (r"B= {1,2 }", r"B= \{1,2 \}"),
        (r"B={1,2}", r"B=\{1,2\}"),
        (r"1{,}000+\frac{\pi }{3}+{ x }^{ 2 }", r"1{,}000+\frac{\pi }{3}+{ x }^{ 2 }"),
        (r"8%+2\textbackslash\%", r"8\%+2\%"),
        (r"\\frac{\\pi}{2}", r"\frac{\pi}{2}"),
        (r"\begin{matrix}a\\bc\end{matrix}", r"\begin{matrix}a\\bc\end{matrix}"),
        (r"\begin{cases}p=1    q=2   \end{cases}", r"\begin{cases}p=1\\ q=2 \end{cases}"),
        (r"\begin{eqnarray*}a\&=\&b\end{eqnarray*}", r"\begin{array}{rcl}a&=&b\end{array}"),
        (r"\begin{array}{*{2}{l}}a\end{array}", r"\begin{array}{ll}a\end{array}"),
        (r"a&lt;b", "a<b"),
        ("f′(x)+A′^2+g^′+h^{′}", "f'(x)+A'^{2}+g^{′}+h^{′}"),
        (r"a\_1+___", r"a_{1}+\underline{\qquad}"),
        (r"\frac12+x^23", r"\frac{1}{2}+x^{2}3"),
        (r"\left(a", r"\left(a\right."),
        (r"a\right)", "a)"),
        (r"\text{a_b $c_d$}", r"\text{a\_b $c_{d}$}"),
        (r"\frac{2}{y", r"\frac{2}{y"),
    ],
)
def test_repairs(stored, shown):
    assert repaired(stored) == shown


def test_drawn_pieces_point_at_their_source():
    latex = r"\left { a_1\textless{}2 \right }"
    sources = [latex[piece.start : piece.end] for piece in repair(latex) if piece.drawn]
    assert sources == [r"\left {", "a", "1", r"\textless{}", "2", r"\right }"]
