import pytest

from questionbank.errors import UnreadableFile
from questionbank.formats import latex


@pytest.fixture
def read(tmp_path):
    def read(body, preamble=""):
        (path := tmp_path / "paper.tex").write_text(
            f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}", "utf-8"
        )
        return list(latex.read(path))

    return read


def test_exam_class(read):
    choice, parts = read(
        r"""\begin{questions}
        % \question Commented out
        \question[2] Is 5\% of $\half{x}$ % an aside
          in $\R$?
          \begin{oneparchoices} \choice No \CorrectChoice \emph{Yes} \end{oneparchoices}
        \question Fill in: \fillin[$7$][2in]
          \begin{parts}
            \part[1] Add. \begin{solution}[1in] Carry one. \end{solution}
            \part Read \begin{tabular}{|l|r|} \hline a & $b$ \\ c & d \end{tabular}
          \end{parts}
        \end{questions}""",
        preamble=r"\newcommand{\R}{\mathbb{R}}\def\half#1{\frac{#1}{2}}",
    )
    assert (choice.stem, choice.options) == (r"Is 5\% of $\frac{x}{2}$ in $\mathbb{R}$?", ["No", r"\emph{Yes}"])
    assert (choice.answer, choice.line, choice.extra, choice.warnings) == ("B", 4, {"points": "2"}, [])
    assert parts.stem.splitlines() == [
        r"Fill in: \uline{~~~~~~}",
        "(a) Add.",
        "(b) Read",
        r"\begin{tabular}{cc} \hline a & $b$ \\ c & d \end{tabular}",
    ]
    assert (parts.id, parts.answer, parts.solution) == ("2", "$7$", "Carry one.")


def test_exam_zh_class(read):
    choice, problem = read(
        r"""\section{选择题}
        \begin{question} 转过 \ang{30} 后，
          复数 $\iu$ 变为 \paren[A] \begin{choices} \item 甲 \item 乙 \end{choices} \end{question}
        \begin{problem}[points = 6] 纸片为 \qtyproduct{2 x 3}{cm}。
          \begin{enumerate} \item 求面积 \end{enumerate} \end{problem}
        \begin{solution} 相乘。 \end{solution}"""
    )
    assert choice.stem == r"转过 $30^\circ$ 后，复数 $\mathrm{i}$ 变为（~~~~）"
    assert (choice.options, choice.answer, choice.extra) == (["甲", "乙"], "A", {"section": "选择题"})
    assert problem.stem == r"纸片为 $2 \,\mathrm{cm}\times 3\,\mathrm{cm}$。" + "\n(1) 求面积"
    assert problem.solution == "相乘。"


def test_what_cannot_be_imported_keeps_a_place_and_is_reported(read):
    (record,) = read(r"\question \circled{1} \begin{tikzpicture}\draw (0,0);\end{tikzpicture} \includegraphics{a.pdf}")
    assert record.stem == r"\circled{1} \includegraphics{} \includegraphics{a.pdf}"
    assert len(record.warnings) == 3
    assert r"\draw" in record.original


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (r"\textbf{open", "never closed"),
        (r"\begin{choices} \choice a", "never ended"),
        (r"\twice", "without end"),
        (r"\begin{center}" * 200 + r"\end{center}" * 200, "nested"),
    ],
)
def test_a_broken_question_is_reported_and_the_next_is_read(read, body, cause):
    broken, good = read(rf"\question {body} \question Fine.", r"\def\twice{\twice\twice}")
    assert cause in broken.problems[0]
    assert (good.stem, good.problems) == ("Fine.", [])


@pytest.mark.parametrize(("body", "cause"), [("Only prose.", "No questions"), (r"\input{more}", "Line 2 includes")])
def test_a_paper_that_cannot_be_read_says_why(read, body, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(body)
