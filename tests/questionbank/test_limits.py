"""Past a limit, the refusal is clear and needs little memory."""

import json
import os
import subprocess
import sys
import zipfile

import pytest
from django.conf import settings

from questionbank import limits
from tests.banks import contents, notes, row

MEGABYTE = limits.MEGABYTE
# One process reads them all, with a cap well under the size that most of them unpack to.
CAPPED = """
import django, json, pathlib, resource, sys
django.setup()
from questionbank.errors import UnreadableFile
from questionbank.reading import read_records
import psutil, questionbank.formats.word, questionbank.formats.xlsx
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 200 * 2**20,) * 2)
said = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        said[path.name] = " ".join({problem for record in read_records(path) for problem in record.problems})
    except UnreadableFile as error:
        said[path.name] = str(error)
print(json.dumps(said))
"""
LINK = '<Relationships><Relationship Id="a" Type="/%s" Target="%s"/></Relationships>'
WORKBOOK = {
    "_rels/.rels": LINK % ("officeDocument", "book.xml"),
    "book.xml": '<workbook xmlns:r="r"><sheets><sheet r:id="a"/></sheets></workbook>',
    "_rels/book.xml.rels": LINK % ("worksheet", "sheet.xml"),
}
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


def sparse(size):
    def write(path):
        path.touch()
        os.truncate(path, size)

    return write


def text(content):
    return lambda path: path.write_text(content)


def packed(member, start, filler, megabytes, others=None):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in (others or {}).items():
                archive.writestr(name, content)
            with archive.open(member, "w") as out:
                out.writelines([start, *[filler * (MEGABYTE // len(filler) + 1)] * megabytes])

    return write


FILES = {
    "large.jsonl": (sparse(limits.FILE_BYTES + 1), "larger than 500 MB"),
    "large.docx": (sparse(limits.DOCUMENT_BYTES + 1), "larger than 100 MB"),
    "unpacks.zip": (packed("item.xml", b"", b" ", 501), "unpacks to more than 500 MB"),
    "cell.xlsx": (packed("sheet.xml", b"<s><d><row><c><v>", b"1", 250, WORKBOOK), "longer than 2000000 characters"),
    "wide.xlsx": (packed("sheet.xml", b'<s><row><c r="XFD1"><v>1</v></c>', b" ", 1, WORKBOOK), "more than 500 columns"),
    "runs.docx": (packed("word/document.xml", b"<d><body><p>", b"<r/>", 30), "too large"),
    "line.jsonl": (text('{"stem": "' + "a" * 3 * MEGABYTE), "Line 1 is longer than"),
    "line.csv": (text('stem\n"' + "a\n" * 2 * MEGABYTE), "Line 2 is longer than"),
    "wide.csv": (text("stem" + ",a" * 600 + "\n" + "1," * 600), "more than 500 columns"),
    "deep.json": (text("[" * 100_000), "nested more than 100"),
    "deep.jsonl": (text('{"stem": "a", "more": ' + "[" * 200 + "]" * 200 + "}"), "nested more than 100"),
    "deep.csv": (text("stem\n" + "<div>" * 3000 + "a</div>"), "nested more than 100"),
    "deep.xml": (text("<quiz><question>" + "<a>" * 200 + "</a>" * 200 + "</question></quiz>"), "nested more than 100"),
    "laughs.xml": (text(f'<!DOCTYPE q [<!ENTITY e0 "ha">{LAUGHS}]><quiz><question>&e9;</question></quiz>'), "entity"),
    "macro.tex": (text(r"\def\a{\a\a\a\a}\question \a"), "expands without end"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_files_past_a_limit_are_refused_under_a_memory_cap(tmp_path):
    for name, (write, _cause) in FILES.items():
        write(tmp_path / name)
    said = json.loads(subprocess.check_output([sys.executable, "-c", CAPPED, tmp_path], cwd=settings.BASE_DIR))
    assert {name: said[name] for name, (_write, cause) in FILES.items() if cause not in said[name]} == {}


@pytest.mark.parametrize(
    ("at_limit", "past", "cause"),
    [
        (row(1, "a" * 32_000), row(2, "b" * 32_001), "longer than 32000 characters"),
        (row(1, "a", options=["x"] * 26), row(2, "b", options=["x"] * 27), "more than 26 options"),
        (row(1, "a", "/".join("x" * 12)), row(2, "b", "/".join("x" * 13)), "more than 12 levels"),
        (row(1, "a", "x" * 300), row(2, "b", "x" * 301), "longer than 300 characters"),
        (row(1, "a", *map(str, range(100))), row(2, "b", *map(str, range(101))), "more than 100 tags"),
        (row("1" * 250, "a"), row("2" * 251, "b"), "longer than 250 characters"),
    ],
)
def test_a_question_at_a_limit_is_imported_and_one_past_it_rejected(bank, bring, at_limit, past, cause):
    [note] = notes(bring([at_limit, past]), "rejected")
    assert note.startswith("line 2") and cause in note
    assert len(contents(bank)) == 1


@pytest.mark.parametrize("limit", ["ROWS", "POINTS"])
def test_too_many_rows_or_points_change_nothing(bank, bring, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(Exception, match=f"more than 3 {limit.lower()}"):
        bring([row(n, f"Question {n}", f"Point {n}") for n in range(4)])
    assert not contents(bank) and not bank.points.exists()
