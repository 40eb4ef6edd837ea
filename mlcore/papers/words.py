"""A question as the LABS paper reads it: whole words, with formulas embedded, split like text or dropped."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import rjieba

from mlcore import tokens
from mlcore.markup.segments import split
from mlcore.questions import Question
from mlcore.tokens import Span

_CHINESE_RUN = re.compile(f"[{tokens.CHINESE}]+")


class Word(NamedTuple):
    text: str
    span: Span
    formula: bool = False  # a whole formula, with its LaTeX as the text


def read(question: Question, formulas: str) -> Iterator[Word]:
    for field, text in question.fields():
        for segment in split(text):
            kind, start, end, _ = segment
            if kind == "text":
                yield from (Word(word, Span(field, first, last)) for word, first, last in _prose(text, start, end))
            elif kind != "formula" or formulas == "text":
                yield from (Word(word, Span(field, first, last)) for word, first, last in tokens.of(text, segment))
            elif formulas == "embed":
                yield Word(text[start:end], Span(field, start, end), formula=True)


def _prose(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    for run in _CHINESE_RUN.finditer(text, start, end):
        yield from tokens.within(text, start, run.start(), tokens.PROSE)
        yield from ((word, run.start() + first, run.start() + last) for word, first, last in rjieba.tokenize(run[0]))
        start = run.end()
    yield from tokens.within(text, start, end, tokens.PROSE)
