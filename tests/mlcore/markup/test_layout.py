import pytest

from mlcore.markup.layout import tuples


def test_a_lone_symbol_has_a_tuple_and_spacing_has_none():
    assert tuples("x") == [("V!x", "0!", "n")]
    assert tuples(r"\quad{}") == []


def test_pairs_are_at_most_two_edges_apart():
    assert sorted(tuples(r"\frac{a}{b-1}=y^2")) == sorted(
        [
            *[("F!", "V!a", "o"), ("F!", "V!b", "u"), ("F!", "=", "n"), ("F!", "-", "un"), ("F!", "V!y", "nn")],
            *[("V!b", "-", "n"), ("V!b", "N!1", "nn"), ("-", "N!1", "n")],
            *[("=", "V!y", "n"), ("=", "N!2", "na"), ("V!y", "N!2", "a")],
            *[(symbol, "0!", "n") for symbol in ("V!a", "N!1", "V!y", "N!2")],
        ]
    )


def test_roots_and_brackets():
    assert {("R!", "N!3", "c"), ("R!", "V!x", "w")} <= set(tuples(r"\sqrt[3]{x}"))
    assert {("M!(]1x2", "N!0", "w"), ("N!0", "V!pi", "e")} <= set(tuples(r"(0,\pi]"))
    assert ("M!()1x1", "N!2", "a") in tuples("(a+b)^2")


@pytest.mark.parametrize(
    "spellings",
    [
        ["x^2", "x^{2}", "{{x}^{2}}", "x²", r"\mathrm{x}^{\,2}"],
        [r"\frac12", r"\dfrac{1}{2}"],
        [r"a\le b", r"a\leqslant b", "a≤b"],
        [r"\sin(x)", r"sin\left( x \right)", r"\operatorname{sin}(x)"],
        ["f'", r"{f}^{\prime }", r"f\textquotesingle"],
        ["30°", r"30^\circ", r"{{30}^{\circ }}"],
        [r"\begin{cases}a\\b\end{cases}", r"\left { \begin{matrix}a    b   \end{matrix} \right."],
    ],
)
def test_spellings_of_one_formula_have_the_same_tuples(spellings):
    assert len({tuple(tuples(latex)) for latex in spellings}) == 1


def test_layout_tells_formulas_apart():
    formulas = ["x^2", "x_2", "x2", "2^x", r"\frac{x}{2}", r"\frac{2}{x}"]
    assert len({frozenset(tuples(latex)) for latex in formulas}) == len(formulas)
