"""MathML and Word's equations to LaTeX and back, by pandoc, many at a time and each under its own number."""

import io
import json
import re
import subprocess
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from html import unescape
from typing import Any

import pypandoc
from lxml import etree

from questionbank.formats.word_package import NAMESPACES, open_document

BATCH_CHARS = 500_000
AT_ONCE = 2  # runs of pandoc
SECONDS = 120
HEAP = "400m"

_TAG = re.compile(r"<annotation.*?</annotation(?:-xml)?>|<[^<>]*>", re.DOTALL)
_USUAL = {
    r"\overset{⏜}": r"\overparen",
    r"\overset{⌒}": r"\overparen",
    "▫": r"\square ",
    r"\bigtriangleup": r"\triangle",
}
_UNUSUAL = re.compile("|".join(map(re.escape, _USUAL)))
_READABLE = re.compile(r"[0-9A-Za-z一-鿿]")


def from_mathml(formulas: Sequence[str]) -> list[str | None]:
    """The LaTeX of each `<math>` element, or None where it cannot be converted whole."""
    return _in_batches(formulas, _read_mathml)


def from_word(formulas: Sequence[str]) -> list[str | None]:
    """The LaTeX of each `<m:oMath>` element, or None where it cannot be converted whole."""
    return _in_batches(formulas, _read_word)


def to_word(formulas: Sequence[str]) -> list[str | None]:
    """An `<m:oMath>` element for each LaTeX formula, or None where pandoc cannot read it."""
    return _in_batches(formulas, _write_word)


def _in_batches(formulas: Sequence[str], convert: Callable[[Sequence[str]], dict[int, str]]) -> list[str | None]:
    def converted(batch: Sequence[str]) -> list[str | None]:
        try:
            found = convert(batch)
        except subprocess.SubprocessError:  # out of time or memory: the caller keeps the originals and says so
            found = {}
        return [found.get(number) for number in range(len(batch))]

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return [result for results in pool.map(converted, _batches(formulas)) for result in results]


def _batches(formulas: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for number, formula in enumerate(formulas):
        size += len(formula) + 200
        if size > BATCH_CHARS and number > start:
            yield formulas[start:number]
            start, size = number, len(formula)
    if formulas:
        yield formulas[start:]


def _pandoc(source: bytes, reader: str, writer: str) -> bytes:
    limits = ["+RTS", f"-M{HEAP}", "-RTS", "--sandbox", "--quiet"]
    command = [pypandoc.get_pandoc_path(), *limits, "--from", reader, "--to", writer, "--output", "-"]
    return subprocess.run(command, input=source, capture_output=True, check=True, timeout=SECONDS).stdout


def _read_mathml(formulas: Sequence[str]) -> dict[int, str]:
    page = "".join(f"<p>{number}{formula}</p>" for number, formula in enumerate(formulas))
    return _latex(_pandoc(page.encode(), "html", "json"), formulas)


def _read_word(formulas: Sequence[str]) -> dict[int, str]:
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive, open_document(archive) as body:
        for number, formula in enumerate(formulas):
            body.write(f"<w:p><w:r><w:t>{number}</w:t></w:r>{formula}</w:p>")
    return _latex(_pandoc(package.getvalue(), "docx", "json"), formulas)


def _latex(document: bytes, sources: Sequence[str]) -> dict[int, str]:
    found = {}
    for block in json.loads(document)["blocks"]:
        match block:
            case {"c": [{"t": "Str", "c": str(number)}, {"t": "Math", "c": [_, str(latex)]}]} if number.isdigit():
                if int(number) < len(sources) and _is_whole(sources[int(number)], latex):
                    found[int(number)] = _UNUSUAL.sub(lambda odd: _USUAL[odd[0]], " ".join(latex.split()))
    return found


def _is_whole(source: str, latex: str) -> bool:
    """pandoc skips an element that it does not know, so look for every letter and digit of the source."""
    typed = _READABLE.findall(unescape(_TAG.sub("", source)))
    written = unicodedata.normalize("NFKC", latex)
    return all(written.count(character) >= typed.count(character) for character in set(typed))


def _write_word(formulas: Sequence[str]) -> dict[int, str]:
    blocks = [
        {"t": "Para", "c": [{"t": "Str", "c": str(number)}, {"t": "Math", "c": [{"t": "InlineMath"}, formula]}]}
        for number, formula in enumerate(formulas)
    ]
    written = _pandoc(json.dumps(_empty_document() | {"blocks": blocks}).encode(), "json", "docx")
    with zipfile.ZipFile(io.BytesIO(written)) as archive:
        document = etree.fromstring(archive.read("word/document.xml"))
    found = {}
    for equation in document.iterfind(".//m:oMath", NAMESPACES):
        number = int(equation.getparent().findtext("w:r/w:t", namespaces=NAMESPACES))
        xml = etree.tostring(equation, encoding="unicode", with_tail=False)
        found[number] = "<m:oMath" + xml[xml.index(">") :] if len(equation) else ""  # the paper declares the prefixes
    return found


@cache
def _empty_document() -> dict[str, Any]:
    """Carries the version of the JSON form that this pandoc reads."""
    return json.loads(_pandoc(b"", "html", "json"))
