import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore import tokens

PIECES = [*"$${}^_\\ \n~１x+2.，题²😀", r"\frac", r"\left(", "<b>", "</b>", "word", r"\uline{~~}"]


@pytest.mark.parametrize("text", ["$x^2<1$ Ok", "$${{x}^{2}}\\textless1$$ ok", "\\(x^{2}＜1\\) ＯＫ"])
def test_spellings_of_one_question_give_the_same_tokens(text):
    assert tokens.words(text) == ["x", "^", "2", "<", "1", "ok"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_tokens_lie_in_order_within_the_text(text):
    located = tokens.located(text)
    assert [word for word, _, _ in located] == tokens.words(text)
    edges = [0, *(edge for _, start, end in located for edge in (start, end)), len(text)]
    assert edges == sorted(edges)
