"""What every question must satisfy, whichever file or form it came from."""

import re

import orjson
from django.utils.translation import gettext as _

from questionbank import limits
from questionbank.formats.record import UNCONVERTED, Record

# What JSON makes of \frac, \beta and the like when the backslash is not doubled.
_SWALLOWED = re.compile(rb"\\(?<!\\\\)(?:f(?:rac|orall)|b(?:e[tg]|ar|ig|ot|inom)|t(?:imes|heta|ext|riangle)|right)")


def tidy(record: Record) -> None:
    """Trim the record's text, and note on it whatever would keep it out of a bank."""
    if record.problems:
        return
    try:
        packed = orjson.dumps(
            [record.texts(), record.id, record.source, record.tags, record.machine_tags, record.extra]
        )
    except TypeError:
        record.problems.append(_("The text holds half of a character (an unpaired surrogate)."))
        return
    if b"\\u0000" in packed and b"\\u0000" in packed.replace(b"\\\\", b""):
        record.problems.append(_("The text holds a null character."))
    if swallowed := _SWALLOWED.search(packed):
        record.warnings.append(
            _("%(command)s… has lost its backslash. In JSON, write each backslash twice.")
            % {"command": swallowed[0].decode()}
        )
    record.stem, record.answer, record.solution = _trim(record.stem), _trim(record.answer), _trim(record.solution)
    record.options = [_trim(option) for option in record.options]
    while record.options and not record.options[-1]:
        record.options.pop()
    record.extra = {
        _trim(name): _trim(value) if isinstance(value, str) else value
        for name, value in record.extra.items()
        if value is not None and (not isinstance(value, str) or value.strip())
    }
    record.id = _trim(record.id)
    record.needs_formula |= UNCONVERTED.encode() in packed
    if not record.stem:
        record.problems.append(_("The question has no stem."))
    if sum(map(len, record.texts())) > limits.QUESTION_CHARS:
        record.problems.append(
            _("The question is longer than %(limit)d characters.") % {"limit": limits.QUESTION_CHARS}
        )
    if len(record.options) > limits.OPTIONS:
        record.problems.append(_("The question has more than %(limit)d options.") % {"limit": limits.OPTIONS})
    if max(len(record.id), len(record.source)) > limits.ID_CHARS:
        record.problems.append(too_long_id())
    if any(len(content) > limits.IMAGE_BYTES for content in record.images.values()):
        record.problems.append(
            _("An image is larger than %(limit)d MB.") % {"limit": limits.IMAGE_BYTES // limits.MEGABYTE}
        )


def too_long_id() -> str:
    return _("The id or source is longer than %(limit)d characters.") % {"limit": limits.ID_CHARS}


def _trim(text: str) -> str:
    return (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).strip()
