"""Pretrained encoders from transformers, and their word pieces traced back to the stored text."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer, logging

from mlcore import tokens
from mlcore.errors import ModelError, gettext_noop
from mlcore.networks.base import Input
from mlcore.papers.model import Encoded
from mlcore.questions import Question
from mlcore.tokens import Span

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_CHINESE = re.compile(f"[{tokens.CHINESE}]")


def for_bank(questions: Sequence[Question]) -> str:
    chinese = sum(bool(_CHINESE.search(question.stem)) for question in questions)
    return MULTILINGUAL if chinese > len(questions) / 10 else ENGLISH


def fetch(name: str) -> tuple[Any, Tokenizer]:
    """The encoder and its tokenizer, from a hub id or a folder. Code that comes with a model is never run."""
    logging.disable_progress_bar()
    try:
        encoder = AutoModel.from_pretrained(name, trust_remote_code=False, dtype="float32")
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except Exception as error:  # the hub's client, the files' parsers and transformers each raise their own kinds
        raise ModelError(
            gettext_noop("The encoder %(name)s cannot be loaded: %(cause)s"),
            name=name,
            cause=str(error).strip().partition("\n")[0],
        ) from error
    if encoder.config.is_encoder_decoder:
        raise ModelError(gettext_noop("%(name)s is not a BERT-like encoder: it has a decoder too."), name=name)
    return encoder, tokenizer


def blank(config: dict[str, Any]) -> Any:
    """An encoder of the saved shape, to be given the saved weights."""
    return AutoModel.from_config(AutoConfig.for_model(**config))


def encode(tokenizer: Tokenizer, questions: Sequence[Question], length: int) -> list[Encoded]:
    """The encoder reads the parser's tokens, so markup costs it no word pieces."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(length)
    return [_encode(tokenizer, question, length) for question in questions]


def _encode(tokenizer: Tokenizer, question: Question, length: int) -> Encoded:
    read = (
        (word, Span(field, start, end))
        for field, text in question.fields()
        for word, start, end in tokens.located(text)
    )
    line, ends, spans = "", [], []
    for word, span in islice(read, length):
        joined = not line or (_CHINESE.match(word) and _CHINESE.match(line[-1]))
        line += ("" if joined else " ") + word.lstrip("\\")
        ends.append(len(line))
        spans.append(span)
    pieces = tokenizer.encode(line.encode(errors="replace").decode())
    # A piece may hold several Chinese characters, so its span runs from its first token to its last.
    first = np.searchsorted(ends, [start for start, _ in pieces.offsets], side="right")
    last = np.searchsorted(ends, [end for _, end in pieces.offsets])
    places: dict[Span, int] = {}
    owners = []
    for special, a, b in zip(pieces.special_tokens_mask, np.minimum(first, last), last, strict=True):
        if special:
            owners.append(-1)
        else:
            span = spans[a]._replace(end=spans[b].end) if spans[a].field == spans[b].field else spans[a]
            owners.append(places.setdefault(span, len(places)))
    return Encoded(
        Input(np.array(pieces.ids or [0])), list(places), np.array(owners or [-1]), any(map(str.isalnum, line))
    )
