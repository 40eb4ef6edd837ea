"""Finding the questions in the lines of a paper: numbers, section headings, and an answer key at the end."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from django.utils.translation import gettext as _

from questionbank.formats import paper_question as question
from questionbank.formats.held import PLACEHOLDER, Held
from questionbank.formats.record import Record


class Line(NamedTuple):
    text: str
    style: str = ""  # heading, or question where the paper marks its questions' first lines


@dataclass
class _Item:
    """A numbered line and those under it."""

    number: int
    form: str  # how the number is written, such as "#." or "(#)"
    first: str  # the first line as it stands
    lines: list[str]
    section: str = ""
    opens_section: bool = False
    key: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # text before it that belongs to no question


_NUMBER = re.compile(
    r"(?P<before>第|Question ?|Problem ?|Q|【?例题?)? ?(?P<number>\d{1,6}) ?"
    r"(?P<after>题[.．、:：]?|\.(?!\d)|\.(?=\d{4}年)|[．、)）\t]"
    r"|(?(before)(?:[:：】]|\s|$)|(?!)))\s*"
)
_TIGHT = re.compile(r"(?P<number>\d+)\.")
_BRACKETED = re.compile(r"(?P<before>[(（])(?P<number>\d{1,6})(?P<after>[)）])\s*")
_SECTION = re.compile(
    r"[一二三四五六七八九十]{1,3} ?[、.．]|第 ?[ⅠⅡⅢIV一二三四]{1,3} ?(?:卷|部分)"
    r"|(?i:section \w{1,4}|part [IVX0-9]{1,4})\b"
)
_NOTICE = re.compile(r"(?i)\W*(?:注意事项|考生须知|答题须知|考生注意|instructions|directions)")
_KEY = re.compile(r"(?i).{0,40}参考答案.{0,12}|答案[与及和]?(?:解析|详解)|answer key:?|mark scheme")
_BARE_KEY = re.compile(r"(?i)(?:答案|answers|solutions)[:：]?")
_FIRST = re.compile(r"1 ?(?:[.．](?!\d)|[、)]|[-–—~～]+ ?\d+ ?[A-H]{2})|一、")
_KEY_RANGE = re.compile(r"(\d{1,4}) ?[-–—~～]+ ?(\d{1,4})[ .．:：、]*((?:[A-H] ?)+)")
_KEY_LETTERS = re.compile(r"(\d{1,4}) ?[.．、)] ?([A-H]{1,6})[\s,，;；]*")
_TABLE = re.compile(r"\\begin\{tabular\}\{c*\}(.*)\\end\{tabular\}")


def questions(lines: list[Line], held: Held) -> Iterator[Record]:
    """The paper's questions, with `held`'s placeholders still in them."""
    body, key = _split_key(lines)
    items, rest = _items(body, _NUMBER)
    if not items and sum(map(question.has_answer, (line.text for line in body))) > 1:
        items, rest = _items(body, _BRACKETED)
    if not items:
        yield from _unnumbered(lines, held)
        return
    items = _merge_inner_lists(items, held)
    rest += _share_key(key, items)
    for place, item in enumerate(items, 1):
        record = _record(item, place, held)
        if rest and item is items[-1]:
            record.warnings.append(_skipped(rest))
        yield record


def _unnumbered(lines: list[Line], held: Held) -> list[Record]:
    texts = [line.text for line in lines]
    record = question.parse(texts, held)
    record.line, record.original = 1, held.original("\n".join(texts))
    if sum(map(question.has_answer, texts)) > 1:
        record.problems.append(_("The paper has several answers but no question numbers. Number them 1. 2. 3."))
    return [record] if texts else []


def _record(item: _Item, place: int, held: Held) -> Record:
    record = question.parse(item.lines, held)
    if item.key:
        question.add_key(record, item.key, held)
    record.id, record.line = str(item.number), place
    record.original = held.original("\n".join((item.first, *item.lines[1:], *item.key)))
    if item.section:
        record.extra.setdefault("section", item.section)
    if item.skipped:
        record.warnings.append(_skipped(item.skipped))
    return record


def _skipped(lines: list[str]) -> str:
    text = PLACEHOLDER.sub("…", " ".join(lines))
    return _("This text is in no question, so it was not imported: “%(text)s”") % {"text": text[:200]}


def _split_key(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The paper, and the answer key that follows it."""
    numbered = False
    styled = any(line.style == "question" for line in lines)  # then a question may say anything
    for place, line in enumerate(lines[:-1]):
        if styled and line.style != "heading":
            numbered = numbered or line.style == "question"
            continue
        following = lines[place + 1].text
        heading = _KEY.fullmatch(line.text) or (_BARE_KEY.fullmatch(line.text) and _FIRST.match(following))
        if numbered and heading and not question.starts_with_mark(line.text.rstrip(":：")):
            return lines[:place], lines[place + 1 :]
        numbered = numbered or bool(_NUMBER.match(line.text))
    return lines, []


def _items(lines: list[Line], numbering: re.Pattern[str]) -> tuple[list[_Item], list[str]]:
    """Every numbered line with what follows it, and the text left over at the end."""
    numbers = [numbering.match(line.text) for line in lines]
    if any(number and line.style == "question" for number, line in zip(numbers, lines, strict=True)):
        numbers = [number if line.style == "question" else None for number, line in zip(numbers, lines, strict=True)]
    items: list[_Item] = []
    loose: list[str] = []
    section, outside, notice = "", True, 0
    for place, (line, number) in enumerate(zip(lines, numbers, strict=True)):
        text = line.text
        if number and notice == int(number["number"]) and not _is_question(lines[place : place + 2]):
            notice += 1
            loose.append(text)
        elif number:
            form = f"{number['before'] or ''}#{number['after']}".translate(str.maketrans("．（）", ".()"))
            items.append(_Item(int(number["number"]), form, text, [text[number.end() :]], section, outside))
            items[-1].skipped, loose, outside, notice = loose, [], False, 0
        elif _is_heading(line, [bool(n) for n in numbers[place + 1 : place + 4]], outside):
            section, outside, notice = text if place or _SECTION.match(text) else "", True, 0
        elif not outside:
            items[-1].lines.append(text)
        elif place or len(text) > 60 or PLACEHOLDER.search(text):  # the first line is the title
            loose.append(text)
        if outside and not items and _NOTICE.match(text):
            notice = 1
    return items, loose


def _is_question(lines: list[Line]) -> bool:
    return any(question.has_answer(line.text) or question.starts_options(line.text) for line in lines)


def _is_heading(line: Line, numbered_after: list[bool], outside: bool) -> bool:
    if question.starts_with_mark(line.text) or PLACEHOLDER.search(line.text):
        return False
    if line.style == "heading":
        return outside or any(numbered_after)
    return bool(_SECTION.match(line.text)) and len(line.text) < 200 and (outside or any(numbered_after[:2]))


def _merge_inner_lists(items: list[_Item], held: Held) -> list[_Item]:
    """Steps numbered inside a question, and lines that only happen to start with a number, go back into it."""
    kept = [items[0]]
    inner = 0  # the last number of a list inside the current question
    for place, item in enumerate(items[1:], 1):
        last = kept[-1]
        whole = _is_question([Line(text) for text in item.lines])
        if item.opens_section:
            new = True
        elif item.number == last.number + 1:
            listed = inner > 0 and item.number == inner + 1
            new = whole or not (listed and (item.form != last.form or _resumes(items, place, last)))
        elif item.number > last.number:
            new = item.form == last.form and not _resumes(items, place, last) and (whole or item.number != inner + 1)
        else:
            new = item.form == last.form and whole and _is_question([Line(text) for text in last.lines[:50]])
        if new:
            kept.append(item)
            inner = 0
            continue
        last.lines += [item.first, *item.lines[1:]]
        if item.form == last.form and not inner:
            message = _("A line numbered %(number)d is out of sequence, so it was kept inside this question.")
            last.lines[0] += held.warning(message % {"number": item.number})
        inner = item.number
    return kept


def _resumes(items: list[_Item], place: int, last: _Item) -> bool:
    """Whether the question after `last` comes once the run of numbers at `place` has ended."""
    for before, item in pairwise(items[place : place + 12]):
        if item.number != before.number + 1 or item.opens_section:
            return (item.number, item.form) == (last.number + 1, last.form)
    return False


def _share_key(lines: list[Line], items: list[_Item]) -> list[str]:
    """Give each question its part of the answer key, and return what fits none."""
    waiting: dict[int, deque[_Item]] = defaultdict(deque)
    for item in items:
        waiting[item.number].append(item)
    unplaced: list[str] = []
    current: _Item | None = None
    answered: dict[int, _Item] = {}  # by a summary, which a full solution may follow
    styled = any(line.style == "question" for line in lines)
    for text, style in lines:
        if styled and current and style != "question":
            current.key.append(text)
            continue
        number = _NUMBER.match(text)
        if not number and current and text.startswith(f"{current.number + 1}."):  # "3.12" here is answer 12
            number = _TIGHT.match(text)
        if summary := _summary(text):
            for value, answer in summary:
                if not waiting[value]:
                    unplaced.append(f"{value}. {answer}")
                    continue
                current = answered[value] = waiting[value].popleft()
                current.key.append(answer)
            current = current if len(summary) == 1 else None
        elif number and (keyed := _keyed(int(number["number"]), current, waiting, answered)):
            current = keyed
            current.key.append(text[number.end() :])
        elif _SECTION.match(text) and not PLACEHOLDER.search(text):
            current = None
        else:
            (current.key if current else unplaced).append(text)
    return unplaced


def _keyed(
    number: int, current: _Item | None, waiting: dict[int, deque[_Item]], answered: dict[int, _Item]
) -> _Item | None:
    if number in answered and (current is None or number > current.number):
        return answered.pop(number)
    return waiting[number].popleft() if waiting[number] else None


def _summary(text: str) -> list[tuple[int, str]]:
    """Answers written together: `1-5 BACDA`, `1.B 2.A`, or a table with rows of numbers over rows of answers."""
    if not _KEY_LETTERS.sub("", text):
        return [(int(number), answer) for number, answer in _KEY_LETTERS.findall(text)]
    if not _KEY_RANGE.sub("", text).strip(" ,，;；\t\u3000"):
        runs = [(range(int(a), int(b) + 1), letters.replace(" ", "")) for a, b, letters in _KEY_RANGE.findall(text)]
        if all(len(numbers) == len(letters) for numbers, letters in runs):
            return [pair for numbers, letters in runs for pair in zip(numbers, letters, strict=True)]
    if table := _TABLE.fullmatch(text):
        rows = [[cell.strip() for cell in row.split(" & ")] for row in table[1].split(r" \\ ")]
        pairs = [
            pair for top, under in zip(rows[::2], rows[1::2], strict=False) for pair in zip(top, under, strict=False)
        ]
        return [(int(number), answer) for number, answer in pairs if number.isdecimal() and len(number) < 7]
    return []
