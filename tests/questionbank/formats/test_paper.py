import pytest

from questionbank.formats.held import Held
from questionbank.formats.paper import Line, questions


def read(*lines):
    held = Held()
    records = list(questions([Line(text) for text in lines], held))
    held.fill(records)
    return records


@pytest.mark.parametrize(
    "lines",
    [
        ["1. Pick one", "A. 6 A.M.", "B. plan C.", "C. 7"],
        ["1、Pick one", "A．6 A.M.\u3000B．plan C.", "C．7"],
        ["Question 1: Pick one", "(A) 6 A.M.\t(B) plan C.\t(C) 7"],
        ["第1题 Pick one （A）6 A.M. （B）plan C. （C）7"],
    ],
)
def test_options_however_they_are_laid_out(lines):
    (record,) = read(*lines)
    assert (record.id, record.stem, record.options) == ("1", "Pick one", ["6 A.M.", "plan C.", "7"])


@pytest.mark.parametrize(
    "rest",
    [
        ["A、B、C三点共线。"],
        ["(a) Find x.", "(b) Find y."],
        ["（1）甲", "A. 1 B. 2", "（2）乙", "A. 3 B. 4"],
        ["2.5 kg is the mass."],
        ["Answer: ______"],
    ],
)
def test_what_only_looks_like_options_or_a_number_stays_in_the_stem(rest):
    (record,) = read("1. Read this.", *rest)
    assert (record.stem, record.options) == ("\n".join(["Read this.", *rest]), [])


def test_marks():
    (record,) = read(
        "1．求和。", "【答案】6【难度】易", "【知识点】数列 > 求和", "【分析】先配对。", "【详解】", "得 6。"
    )
    assert (record.stem, record.answer, record.solution) == ("求和。", "6", "先配对。\n得 6。")
    assert (record.tags, record.extra) == (["数列 > 求和"], {"难度": "易"})


def test_numbered_steps_stay_in_their_solution():
    first, second = read("1. Solve.", "Solution:", "1. Add.", "2. Halve.", "3. Check.", "2. Next.", "Answer: 4")
    assert first.solution == "1. Add.\n2. Halve.\n3. Check."
    assert (second.stem, second.answer) == ("Next.", "4")


def test_notices_are_reported_and_sections_may_restart_the_numbers():
    records = read(
        "期中考试",
        "注意事项：",
        "1．填写姓名。",
        "2．用黑笔。",
        "一、填空题",
        "1．甲",
        "2.2024年乙",
        "二、解答题",
        "1．丙",
    )
    assert [(record.stem, record.extra["section"]) for record in records] == [
        ("甲", "一、填空题"),
        ("2024年乙", "一、填空题"),
        ("丙", "二、解答题"),
    ]
    assert "用黑笔" in records[0].warnings[0]


@pytest.mark.parametrize(
    "key",
    [
        ["1．B", "2．A", "3．12", "【解析】三乘四。"],
        ["1.B", "2.A", "3.12", "三乘四。"],
        ["一、选择题", "1-2 BA", "二、填空题", "3．【答案】12", "【解析】三乘四。"],
        ["1.B 2.A", "3. 丙", "【答案】12", "【解析】三乘四。"],
        [r"\begin{tabular}{ccc} 题号 & 1 & 2 \\ 答案 & B & A \end{tabular}", "3．12", "三乘四。"],
    ],
)
def test_an_answer_key_goes_to_its_questions(key):
    records = read("1．甲", "2．乙", "3．丙", "参考答案", *key)
    assert [(r.stem, r.answer, r.solution) for r in records] == [
        ("甲", "B", ""),
        ("乙", "A", ""),
        ("丙", "12", "三乘四。"),
    ]


def test_an_answer_to_no_question_is_reported():
    (record,) = read("1. Only one.", "Answer key", "1. A", "2. B")
    assert "2. B" in record.warnings[0]


def test_unnumbered_questions_are_not_run_together():
    (record,) = read("甲", "【答案】1", "乙", "【答案】2")
    assert "no question numbers" in record.problems[0]
