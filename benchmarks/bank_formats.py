"""Rows of a bank, written in the formats that Knowpoint reads and does not export."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path

import xlwt

from mlcore.bank_files import Row

HEADER = ["题号", "题干", "选项", "解析", "知识点"]


def jsonl(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def json_list(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        for number, row in enumerate(rows):
            out.write(("," if number else "[") + json.dumps(row, ensure_ascii=False, indent=1))
        out.write("]")


def _cells(row: Row) -> list[str]:
    tags = "；".join("->".join(path) for path in row["knowledge_points"])
    return [row["id"], row["stem"], json.dumps(row["options"], ensure_ascii=False), row["solution"], tags]


def tsv(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="gb18030", newline="") as out:
        writer = csv.writer(out, delimiter="\t")
        writer.writerow(HEADER)
        writer.writerows(map(_cells, rows))


def xls(rows: Iterable[Row], path: Path) -> None:
    sheet = (book := xlwt.Workbook()).add_sheet("题库")
    for line, cells in enumerate([HEADER, *map(_cells, rows)]):
        for column, cell in enumerate(cells):
            sheet.write(line, column, cell)
    book.save(path)


def gift(rows: Iterable[Row], path: Path) -> None:
    def text(stored: str) -> str:
        return re.sub(r"[\\{}=~#:]", r"\\\g<0>", stored).replace("\n", r"\n")

    with path.open("w", encoding="utf-8") as out:
        for row in rows:
            options = "".join(f"{'~' if n else '='}{text(option)}\n" for n, option in enumerate(row["options"]))
            out.write(f"$CATEGORY: {'/'.join(name.replace('/', '//') for name in row['knowledge_points'][0])}\n\n")
            out.write(f"// [id:{row['id']}]\n{text(row['stem'])} {{\n{options}####{text(row['solution'])}\n}}\n\n")


def qti(rows: Iterable[Row], path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for row in rows:
            choices = "".join(
                f'<simpleChoice identifier="c{n}">{escape(option)}</simpleChoice>'
                for n, option in enumerate(row["options"])
            )
            archive.writestr(
                f"{row['id']}.xml",
                f'<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" identifier="{row["id"]}"><itemBody>'
                f"<p>{escape(row['stem'])}</p><choiceInteraction>{choices}</choiceInteraction></itemBody>"
                f"<modalFeedback>{escape(row['solution'])}</modalFeedback></assessmentItem>",
            )


def latex(rows: Iterable[Row], path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.write("\\documentclass{exam-zh}\n\\begin{document}\n")
        for row in rows:
            choices = "".join(f"\\item {option}\n" for option in row["options"])
            out.write(f"\\begin{{question}}\n{row['stem']}\n\\begin{{choices}}\n{choices}\\end{{choices}}\n")
            out.write(f"\\end{{question}}\n\\begin{{solution}}\n{row['solution']}\n\\end{{solution}}\n\n")
        out.write("\\end{document}\n")


WRITERS: dict[str, Callable[[Iterable[Row], Path], None]] = {
    ".json": json_list,
    ".tsv": tsv,
    ".xls": xls,
    ".gift": gift,
    ".zip": qti,
    ".tex": latex,
}
