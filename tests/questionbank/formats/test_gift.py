import pytest

from questionbank.errors import UnreadableFile
from questionbank.formats import gift


@pytest.fixture
def read(tmp_path):
    def read(text):
        (path := tmp_path / "quiz.gift").write_text(text, encoding="utf-8")
        return list(gift.read(path))

    return read


@pytest.mark.parametrize(
    "text",
    [
        r"::T:: Is $x=\frac{1}{2}$ in $\{0\}$? {~$x \neq 1$ =no#Right}",
        r"::T::Is $x\=\\frac\{1\}\{2\}$ in $\\\{0\\\}$?{~$x \\neq 1$ =no#Right}",
        "::T::\n" + r"Is $x\=\frac\{1\}\{2\}$ in $\\\{0\\\}$?" + "\n{\n~$x \\neq 1$\n\n=no # Right\n}",
    ],
)
def test_latex_is_the_same_escaped_or_not(read, text):
    (record,) = read(text)
    assert (record.stem, record.options) == (r"Is $x=\frac{1}{2}$ in $\{0\}$?", [r"$x \neq 1$", "no"])
    assert (record.answer, record.solution, record.extra) == ("B", "B: Right", {"name": "T"})


@pytest.mark.parametrize(
    ("text", "stem", "options", "answer"),
    [
        ("Zero is even.{TRUE}", "Zero is even.", ["True", "False"], "A"),
        ("Half of 8 is {=4 =four} exactly.", r"Half of 8 is \uline{~~~~~~} exactly.", [], "4; four"),
        ("Pi? {#3.14:0.01}", "Pi?", [], "3.14 ± 0.01"),
        ("Prove it.{}", "Prove it.", [], ""),
        ("Primes? {~%50%2 ~%-100%4 ~%50%5}", "Primes?", ["2", "4", "5"], "AC"),
        ("Change from $10? {=$4 ~$5}", "Change from $10?", ["$4", "$5"], "A"),
        ("Solve in {1, 2}. {\n~x = 1\n=x = 2\n}", "Solve in {1, 2}.", ["x = 1", "x = 2"], "B"),
        ("Match {=2+2 -> 4 =1+2 -> 3}", "Match\n(1) 2+2\n(2) 1+2", ["3", "4"], "(1) B; (2) A"),
        (r"[html]<p>\\(a\=1\\)<br>x<sup>2</sup></p>{=1}", "\\(a=1\\)\nx\\textsuperscript{2}", [], "1"),
    ],
)
def test_kinds_of_question(read, text, stem, options, answer):
    (record,) = read(text)
    assert (record.stem, record.options, record.answer, record.problems) == (stem, options, answer, [])


def test_categories_ids_tags_and_a_bad_question(read):
    good, bad, last = read("$CATEGORY: top/Number\n// [id:n1] [tag:Parity]\nOdd? {T####Yes}\n\nOpen {=1\n\nLast {F}")
    assert (good.id, good.line, good.tags, good.solution) == ("n1", 3, [("Number",), "Parity"], "Yes")
    assert (bad.line, len(bad.problems), last.answer) == (5, 1, "B")


def test_other_text_is_refused(read):
    with pytest.raises(UnreadableFile, match="not GIFT"):
        read("1. Just a paper\n\n2. With no answers")
