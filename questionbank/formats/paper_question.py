"""One question of a paper: its options, and marks such as 【答案】 and `Solution:`."""

import re
from string import ascii_lowercase, ascii_uppercase

from questionbank.formats.held import Held
from questionbank.formats.quiz import lines as joined
from questionbank.formats.record import Record

_MARKS = {
    "answer": "答案|正确答案|参考答案|标准答案|answers?|correct answer|ans",
    "solution": "解析|答案解析|试题解析|详解|解答|分析|点睛|点评|小问[0-9]+详解|solution|explanation|working|feedback",
    "tags": "知识点|考点|knowledge points?|topics?|tags?",
    "machine_tags": "机器标注|machine tags?",
    "extra": "难度|题型|年级|来源|分值|专题|difficulty|grade|source",
}
_NAMES = "|".join(f"(?P<{field}>{names})" for field, names in _MARKS.items())
_ANY = "|".join(_MARKS.values())
_MARK = re.compile(rf"(?im)[【〖\[] ?(?:{_ANY}) ?[】〗\]][:：]?|^(?:{_ANY}|解) ?[:：]")
_FIELD = re.compile(rf"(?i)\W*(?:{_NAMES}|解)\W*")
_OPTION = re.compile(
    r"(?:(?<![^\s）)：:？?])|(?<![A-Za-z])(?=[B-H][.．]))"
    r"(?P<before>[(（])?(?P<letter>[A-ZＡ-Ｚa-h]) ?(?P<after>(?(before)[)）]|[.．、)）:：]))"
    r"(?![A-Za-z]\.(?:\W|$))"  # A.M. and B.C.
)
_PLAIN = str.maketrans("．（）：ＡＢＣＤＥＦＧＨ", ".():ABCDEFGH")


def starts_with_mark(line: str) -> bool:
    return bool(_MARK.match(line))


def has_answer(line: str) -> bool:
    return any(_field(mark[0]) == "answer" for mark in _MARK.finditer(line))


def starts_options(line: str) -> bool:
    option = _OPTION.match(line)
    return option is not None and option["letter"] in "AＡ"


def parse(lines: list[str], held: Held) -> Record:
    record = Record()
    stem = _take_marks(record, "\n".join(lines))
    # (a) and (b) are sub-questions, unless the answer is one of them.
    lower = record.answer.strip("()（）.") in list("abcdefgh")
    record.stem, record.options = _options(stem, ascii_lowercase if lower else ascii_uppercase)
    if lower and record.options:
        record.answer = record.answer.strip("()（）.").upper()
    if record.options:  # a figure under the options is the question's
        last, _, figure = record.options[-1].rpartition("\n")
        if last and held.is_picture(figure):
            record.stem, record.options[-1] = f"{record.stem}\n{figure}", last
    record.stem = record.stem.replace("\t", " ")
    return record


def add_key(record: Record, lines: list[str], held: Held) -> None:
    """Add a question's part of the answer key, which may first repeat the question."""
    key = parse(lines, held)
    if key.stem.split() != record.stem.split():
        key = Record()
        first, _, rest = _take_marks(key, "\n".join(lines)).partition("\n")
        if key.answer and first == key.answer:
            first = ""
        elif not key.answer and len(first) < 40:
            key.answer, first = first, ""
        key.solution = joined(first, "" if rest == key.answer else rest, key.solution)
    record.answer = record.answer if key.answer == record.answer else joined(record.answer, key.answer)
    record.solution = joined(record.solution, key.solution)
    record.tags += key.tags
    record.machine_tags += key.machine_tags
    record.extra |= key.extra


def _field(mark: str) -> str:
    found = _FIELD.fullmatch(mark)
    return (found and found.lastgroup) or "solution"


def _take_marks(record: Record, text: str) -> str:
    """Put each marked part of `text` in its field, and return what comes before the first."""
    marks = list(_MARK.finditer(text))
    stem = [text[: marks[0].start()].strip() if marks else text.strip()]
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        name, value = _field(mark[0]), text[mark.end() : end].strip()
        if name in ("answer", "solution"):
            if name == "answer" and not value.strip("_＿ .…"):  # a line for the pupil to write on
                stem.append(text[mark.start() : end].strip() if value else "")
            else:
                setattr(record, name, joined(getattr(record, name), value))
            continue
        # These marks take one line. What follows goes on with the part that they interrupted.
        value, _, rest = value.partition("\n")
        if name == "extra":
            record.extra[mark[0].strip("【】〖〗[]:： ")] = value
        elif value:
            getattr(record, name).append(value.rstrip("。．"))
        if record.solution or record.answer:
            record.solution = joined(record.solution, rest)
        else:
            stem.append(rest)
    return joined(*stem)


def _options(text: str, alphabet: str) -> tuple[str, list[str]]:
    """The stem and its options. Several lists of them, as sub-questions have, all stay in the stem."""
    runs: dict[str, list[re.Match[str]]] = {}
    finished = []
    for label in _OPTION.finditer(text):
        letter, form = label["letter"].translate(_PLAIN), f"{label['before']}{label['after']}".translate(_PLAIN)
        run = runs.setdefault(form, [])
        if letter == alphabet[0] and (_opens_line(label) or not (run and _opens_line(run[0]))):
            finished.append(run)
            runs[form] = [label]
        elif run and alphabet[len(run) : len(run) + 1] == letter:
            run.append(label)
        elif len(run) > 1 and letter == alphabet[len(run) - 1] and _opens_line(label):
            run[-1] = label  # the earlier one was a word, as in "A. Use plan B."
    found: dict[bool, list[tuple[str, list[str]]]] = {True: [], False: []}  # by whether they open a line
    for run in (*finished, *runs.values()):
        ends = [*(label.start() for label in run[1:]), len(text)]
        options = [text[label.end() : end].strip() for label, end in zip(run, ends, strict=False)]
        if len(run) > 1 and all(options) and (len(run) > 2 or _opens_line(run[0])):
            found[_opens_line(run[0])].append((text[: run[0].start()].strip(), options))
    best = found[True] or found[False]
    return best[0] if len(best) == 1 and best[0][0] else (text, [])


def _opens_line(label: re.Match[str]) -> bool:
    return label.string.endswith("\n", 0, label.start())
