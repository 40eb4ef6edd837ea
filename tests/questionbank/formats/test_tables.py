"""CSV, JSON and Excel, as people save them."""

import csv
import datetime
import io
import json

import openpyxl
import pytest
import xlsxwriter
import xlwt
from PIL import Image

from questionbank.errors import UnreadableFile
from questionbank.reading import Columns, read_records
from tests.banks import contents, lines, notes, tags

HEADER = ["题号", "题干", "选项A", "选项B", "答案", "知识点", "年级"]
ROWS = [
    ["007", "求 $a;b$ 与 1,5 的和，\n保留“两位”小数。", "50%", "-1", "A", "代数 > 运算；代数 > 小数", "初一"],
    ["008", '5" 是多少厘米？', "", "", "=2.54*5", "", "初二"],
]
EXPECTED = [
    {
        "id": "007",
        "stem": ROWS[0][1],
        "options": ["50%", "-1"],
        "answer": "A",
        "solution": "",
        "knowledge_points": [["代数", "运算"], ["代数", "小数"]],
        "extra": {"年级": "初一"},
    },
    {
        "id": "008",
        "stem": ROWS[1][1],
        "options": [],
        "answer": "=2.54*5",
        "solution": "",
        "knowledge_points": [],
        "extra": {"年级": "初二"},
    },
]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"Sheet{number}")
        for cells in rows:
            sheet.append(cells)
    change(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


def as_xls(rows):
    sheet = (book := xlwt.Workbook()).add_sheet("题")
    for line, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(line, column, *(cell if isinstance(cell, tuple) else [cell]))
    book.save(out := io.BytesIO())
    return out.getvalue()


CLEAN = as_csv([HEADER, *ROWS])
SAVED = {
    "utf-8.csv": CLEAN,
    "marked.csv": CLEAN.encode("utf-8-sig"),
    "gbk.csv": CLEAN.encode("gbk"),
    "utf-16.tsv": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "semicolons.csv": as_csv([HEADER, *ROWS], delimiter=";"),
    "stated.csv": "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
    "title.csv": as_csv([["期中考试题库"], [], HEADER, ROWS[0], [""] * 7, HEADER, ROWS[1], []]),
    "reordered.csv": as_csv([cells[::-1] for cells in [HEADER, *ROWS]]),
    "from a chat.csv": f"```csv\n{CLEAN}```\n",
    "english.csv": as_csv([["ID", "Question *", "Option A", "B", "Correct answer", "Topics", "年级"], *ROWS]).replace(
        ",B,", ",Option B,"
    ),
    "sheets.xlsx": as_xlsx([["题库"], [], HEADER, ROWS[0]], [HEADER, ROWS[1]]),
    "old.xls": as_xls([HEADER, *ROWS]),
    "misnamed.xls": as_xlsx([HEADER, *ROWS]),
    "lines.jsonl": "\ufeff" + lines(*EXPECTED).replace("\n", "\r\n\r\n"),
    "list.json": json.dumps(EXPECTED, indent=2),
    "wrapped.json": json.dumps({"title": "期中", "data": {"questions": EXPECTED}}, ensure_ascii=False).encode("gbk"),
    "list.jsonl": json.dumps(EXPECTED, indent=2),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_it_was_saved_the_questions_are_the_same(bank, bring, name):
    batch = bring(SAVED[name], name)
    assert contents(bank) == EXPECTED
    assert not batch.notes.exists()


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        (["Tags"], ["A -> B -> C"], ["A/B/C"]),
        (["Tags"], ["A＞B\nA＞C"], ["A/B", "A/C"]),
        (["Tags"], ["A > B, A > C"], ["A/B", "A/C"]),
        (["Tags"], ["Shapes > Area, volume and mass"], ["Shapes/Area, volume and mass"]),
        (["Tags"], ["Order > $a > b$; Order > Signs (x > 0)"], ["Order/$a > b$", "Order/Signs (x > 0)"]),
        (["Tags"], ['[["A; B", "C > D"]]'], ["A; B/C > D"]),
        (["Tags"], ["<p>A &gt; <b>B</b></p><p>A &gt; C</p>"], ["A/B", "A/C"]),
        (["知识点1", "知识点2"], ["甲 > 乙", "丙"], ["丙", "甲/乙"]),
        (["二级知识点", "一级知识点", "三级知识点"], ["乙", "甲", ""], ["甲/乙"]),
        (["Chapter", "Section", "Topic"], ["A", "B", "C; D"], ["A/B/C", "A/B/D"]),
    ],
)
def test_paths_however_they_are_written(bank, bring, headings, cells, expected):
    bring(as_csv([["Question", *headings], ["Q", *cells]]), "a.csv")
    assert tags(bank) == {"Q": expected}


@pytest.mark.parametrize(
    "options",
    [
        "A. 1 B. x+2",
        "A．1；B．x+2",
        "(a) 1\n(b) x+2",
        "1\nx+2",
        ["1", "x+2"],
        {"B": "x+2", "A": 1},
        [{"text": 1}, "x+2"],
    ],
)
def test_options_in_one_cell(bank, bring, options):
    bring([{"stem": "Q", "options": options}])
    assert contents(bank)[0]["options"] == ["1", "x+2"]


def test_tal_scq5k_as_it_is_published(bank, bring):
    options = [[{"aoVal": "A", "content": "$$1$$ "}], [{"aoVal": "B", "content": "$$2$$ "}]]
    published = {"qid": "3", "queId": "f0", "problem": "Q", "answer_option_list": options, "answer_value": "B"}
    bring([published | {"knowledge_point_routes": ["数->和、差; 积"], "answer_analysis": ["因为", "所以"]}])
    [one] = contents(bank)
    assert (one["id"], one["options"], one["answer"], one["solution"]) == ("f0", ["$$1$$", "$$2$$"], "B", "因为\n所以")
    assert one["knowledge_points"] == [["数", "和、差; 积"]]


NUMBERS = [(0.5, "0%", "50%"), (7, "000", "007"), (2.0, "General", "2"), (0.1 + 0.2, "General", "0.3")]
NUMBERS += [(0.75, "# ?/?", "3/4"), (1.5, "0.00", "1.50"), (datetime.date(2024, 2, 13), "yyyy-mm-dd", "2024-02-13")]


@pytest.mark.parametrize("extension", [".xlsx", ".xls"])
def test_a_number_reads_as_it_is_displayed(bank, bring, extension):
    def formatted(book):
        for line, (_value, form, _shown) in enumerate(NUMBERS, 2):
            book.active.cell(line, 2).number_format = form

    rows = [["Question", "Answer"], *([shown + "?", value] for value, _form, shown in NUMBERS)]
    styled = [[shown + "?", (value, xlwt.easyxf(num_format_str=form))] for value, form, shown in NUMBERS]
    bring(as_xlsx(rows, change=formatted) if extension == ".xlsx" else as_xls([rows[0], *styled]), f"a{extension}")
    assert [one["answer"] for one in contents(bank)] == [shown for *_rest, shown in NUMBERS]


def test_merged_cells_raised_text_and_pictures_in_a_workbook(bank, bring):
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "PNG")
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Question", "Topic"])
        sheet.write_rich_string(1, 0, "Expand x", book.add_format({"font_script": 1}), "2")
        sheet.write(2, 0, "Shade it")
        sheet.merge_range(1, 1, 2, 1, "Algebra")
        sheet.insert_image(2, 0, "a.png", {"image_data": picture})
    bring(out.getvalue(), "a.xlsx")
    image = bank.images.get()
    assert tags(bank) == {
        r"Expand x\textsuperscript{2}": ["Algebra"],
        rf"Shade it\includegraphics{{{image.name}}}": ["Algebra"],
    }
    assert image.file.read() == picture.getvalue()


def test_sheets_that_are_left_out_are_mentioned(bank, bring):
    def hide(book):
        book["Sheet3"].sheet_state = "hidden"

    advice = [["Read me", "Who"], ["Fill in the first sheet", "You"], ["Then save", "You"]]
    batch = bring(as_xlsx([HEADER, ROWS[0]], advice, [HEADER, ROWS[1]], change=hide), "a.xlsx")
    assert contents(bank) == EXPECTED[:1]
    assert batch.report["rejected"] == 0
    assert notes(batch, "warning") == [
        "Sheet2, line 2: The sheet has no column for the stem, so it was left out.",
        "Sheet3, line 2: The sheet is hidden, so it was left out.",
    ]


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.jsonl", '{"stem": "open', "not valid JSON"),
        ("a.jsonl", "[1]", "must be a JSON object"),
        ("a.jsonl", '{"stem": ""}', "no stem"),
        ("a.jsonl", '{"stem": {"a": 1}}', "Column “stem”"),
        ("a.jsonl", r'{"stem": "a\u0000"}', "null character"),
        ("a.jsonl", r'{"stem": "a\ud83d"}', "half of a character"),
        ("a.csv", "x, y, z", "3 cells, but the header has 2"),
        ("a.csv", '"5" is,x', "quotation mark"),
    ],
)
def test_a_bad_row_is_reported_with_its_line_and_the_others_are_imported(bank, bring, name, bad, cause):
    around = '{"stem": "one"}\n\n%s\n{"stem": "two"}\n' if name == "a.jsonl" else "stem,answer\none,\n%s\ntwo,\n"
    [note] = notes(bring(around % bad, name), "rejected")
    assert note.startswith("line 3: ") and cause in note
    assert list(tags(bank)) == ["one", "two"]


def test_latex_that_json_has_swallowed_is_pointed_out(bring):
    assert "lost its backslash" in notes(bring(r'{"stem": "$\frac{1}{2}$"}'), "warning")[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "No question"),
        ("a.csv", "stem,answer\n", "No question"),
        ("a.csv", "what,how\nthis,that\n", "“what”, “how”"),
        ("a.csv", bytes(range(256)) * 9, "not text"),
        ("a.json", '[{"stem": "one"},\n{"stem": ]', "Line 2"),
        ("a.xlsx", "stem\none\n", "damaged"),
        ("a.xlsx", as_xlsx([HEADER, *ROWS])[:-200], "damaged"),
        ("a.xls", as_xls([HEADER, *ROWS])[:1500], "damaged"),
        ("a.pdf", "%PDF", "Save it as one of"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_read_says_why_and_changes_nothing(bank, bring, name, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        bring(content, name)
    assert not contents(bank)


def test_a_person_s_word_on_a_column_comes_before_the_guess(tmp_path):
    (path := tmp_path / "a.csv").write_text("question,wording,notes\n12,Add 1 and 2,private\n")
    [record] = read_records(path, Columns({"wording": "stem", "notes": "ignore"}))
    assert (record.stem, record.extra) == ("Add 1 and 2", {"question": "12"})
