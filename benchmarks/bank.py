"""Importing, exporting and browsing large banks, through the commands and in Chromium.

Label Studio's times are those below, unless LABEL_STUDIO_RESULTS names a JSON file of its times on this machine.
KNOWPOINT_PARTS may name some of the parts, such as "pages,large".
"""

import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from html import unescape
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks import bank_formats
from benchmarks.banks import varied
from benchmarks.report import Report
from benchmarks.site import Cost, ScratchSite

SMALL, LARGE = 22_500, 225_000
MEGABYTES = 500
LINEAR = 13  # times as long, for ten times the questions
SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
TABLES = (".jsonl", ".csv", ".xlsx")
LISTS = {
    "no filter": {},
    "a Chinese word": {"text": "方程"},
    "a word in no question": {"text": "quaternion", "in_solutions": "on"},
    "a chapter": {"point": 1},
    "status and origin": {"status": "complete", "origin": "imported"},
    "a column": {"column.grade": "3"},
    "a rare value of a column": {"column.grade": "none"},
    "page 500": {"page": 500},
}


def label_studio() -> dict[str, float]:
    """Seconds, at 22,500 questions."""
    if not (path := os.environ.get("LABEL_STUDIO_RESULTS")):
        return {"import": 17, "export": 18, "list": 1.3}
    times = json.loads(Path(path).read_text(encoding="utf-8"))
    listed = times["filtered_list"]["page"]["p50_ms"] / 1000
    return {"import": times["import"]["s"], "export": times["export_json"]["s"], "list": listed}


class Benchmark:
    def __init__(self, banks: Path, report: Report, folder: Path) -> None:
        self.banks, self.report, self.folder, self.peer = banks, report, folder, label_studio()
        self.site = ScratchSite(folder)

    def rows(self, count: int, seed: int = 0, grades: int = 9):
        """One in ten is untagged."""
        for number, row in enumerate(varied(self.banks / "tal-zh", count, seed)):
            tags = row["knowledge_points"] if number % 10 else []
            yield row | {"knowledge_points": tags, "extra": {"grade": number % grades + 1}}

    def write(self, count: int, **variation: int) -> Path:
        bank_formats.jsonl(self.rows(count, **variation), path := self.folder / "bank.jsonl")
        return path

    def show(self, name: str, cost: Cost, most: float | None = None) -> Cost:
        self.report.figure(name, cost.seconds, "s", most=most)
        self.report.figure("    memory", cost.megabytes, "MB", most=MEGABYTES)
        return cost

    def import_(self, path: Path, count: int, most: float | None = None, bank: str = "") -> Cost:
        cost = self.site.run("import_bank", path, "--bank", bank or f"{count}{path.name}")
        self.show(f"Import {path.suffix}", cost, most)
        # A few of the real questions differ only in ways that a format does not keep.
        self.report.figure("    added", int(re.findall(r"(\d+) questions added", cost.output)[-1]), least=0.99 * count)
        return cost

    def export(self, extension: str, count: int, most: float | None = None) -> tuple[Path, Cost]:
        path = self.folder / f"export{extension}"
        cost = self.site.run("export_bank", path, "--bank", f"{count}bank.jsonl")
        return path, self.show(f"Export {extension}", cost, most)

    def tables(self) -> None:
        self.import_(self.write(SMALL), SMALL, self.peer["import"] / 4)
        self.show(
            "The same file again", self.site.run("import_bank", self.write(SMALL), "--bank", f"{SMALL}bank.jsonl")
        )
        for extension in TABLES:
            path, _cost = self.export(extension, SMALL, self.peer["export"] / 5)
            self.import_(path, SMALL, self.peer["import"] / 4)
        self.other_formats(".json", ".tsv", ".xls", most=self.peer["import"] / 4)

    def other_formats(self, *extensions: str, most: float | None = None) -> None:
        for extension in extensions:
            bank_formats.WRITERS[extension](varied(self.banks / "tal-zh", SMALL), path := self.folder / f"a{extension}")
            self.import_(path, SMALL, most)

    def documents(self) -> None:
        """Label Studio reads and writes none of these, so they have no target but memory."""
        self.site.run("import_bank", self.write(SMALL), "--bank", f"{SMALL}bank.jsonl")
        for extension in (".xml", ".docx"):
            self.import_(self.export(extension, SMALL)[0], SMALL)
        self.other_formats(".gift", ".zip", ".tex")

    def large(self) -> None:
        times = {}
        for count in (SMALL, LARGE):
            self.report.heading(f"  {count:,} questions")
            times["Import .jsonl", count] = self.import_(self.write(count), count).seconds
            for extension in (*TABLES, ".xml"):
                path, cost = self.export(extension, count)
                times[f"Export {extension}", count] = cost.seconds
                if extension in TABLES[1:]:
                    times[f"Import {extension}", count] = self.import_(path, count).seconds
        for name in dict.fromkeys(name for name, _count in times):
            self.report.figure(
                f"{name}, 225,000 over 22,500", times[name, LARGE] / times[name, SMALL], "x", most=LINEAR
            )

    def pages(self) -> None:
        for count in (SMALL, LARGE):
            self.site.run("import_bank", self.write(count), "--bank", count)
        self.site.run("import_bank", self.large_tree(), "--tree", "--bank", SMALL)
        with self.site.serving("web") as page:
            seconds = self.opened(page, f"/banks/1/questions/?{urlencode(LISTS['a Chinese word'])}")
            self.report.figure(
                "A filtered list of 22,500, in Chromium", 1000 * seconds, "ms", most=200 * self.peer["list"]
            )
            seconds = self.opened(page, "/banks/1/tree/")
            self.report.figure("A tree of over 10,000 points, in Chromium", 1000 * seconds, "ms", most=300)
            for word in ("f", "hs", "函数", "erci fangcheng", "yingyontgi"):
                seconds = self.answered(page, f"/banks/1/tree/find/?{urlencode({'find': word})}")
                self.report.figure(f"Finding “{word}” in that tree", 1000 * seconds, "ms", most=50)
            chapter = re.search(r"tree/\?point=(\d+)", page.request.get(f"{self.site.url}/banks/2/tree/").text())[1]
            for name, filters in LISTS.items():
                query = urlencode(filters | ({"point": chapter} if "point" in filters else {}))
                seconds = self.answered(page, f"/banks/2/questions/?{query}")
                self.report.figure(f"A list of 225,000: {name}", 1000 * seconds, "ms", most=500)
            self.report.figure("The tree of 225,000", 1000 * self.answered(page, "/banks/2/tree/"), "ms", most=500)

    def large_tree(self) -> Path:
        """10,000 points more, named with the words of the real ones."""
        names = sorted({name for row in self.rows(3000) for path in row["knowledge_points"] for name in path})
        paths = (
            {"path": [f"Book {book}", names[book * 20 + part], names[(book * 500 + part * 25 + point) % len(names)]]}
            for book, part, point in product(range(20), range(20), range(25))
        )
        bank_formats.jsonl(paths, path := self.folder / "tree.jsonl")
        return path

    def saving(self) -> None:
        self.site.run("import_bank", self.write(SMALL), "--source", "first")
        with self.site.serving("web") as page:
            for doing, variation in (("adds", {"seed": 1}), ("changes", {"seed": 2, "grades": 7})):
                path = self.write(LARGE, **variation)
                with self.site.start("import_bank", path, "--source", "second", **SILENT) as importing:
                    waits = list(self.saves(page, importing))
                if importing.returncode:
                    raise SystemExit("The import failed.")
                name = f"A save while an import {doing} 225,000"
                self.report.figure(f"{name}, p95", 1000 * statistics.quantiles(waits, n=20)[18], "ms", most=500)
                self.report.figure(f"{name}, slowest", 1000 * max(waits), "ms", most=5000)

    def saves(self, page: Page, importing: subprocess.Popen[str]):
        address = f"{self.site.url}/banks/1/review/"
        screen = page.request.get(address).text()
        token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
        while importing.poll() is None:
            form = {
                name: unescape(value) for name, value in re.findall(r'name="(ticket|token)" value="([^"]*)"', screen)
            }
            began = time.perf_counter()
            answer = page.request.post(
                address,
                form=form | {"point": 1},
                headers={"X-CSRFToken": token, "HX-Request": "true"},
                timeout=120_000,
                fail_on_status_code=True,
            )
            yield time.perf_counter() - began
            screen = answer.text()
            time.sleep(0.2)

    def opened(self, page: Page, path: str) -> float:
        """From asking for the page to its first frame with the formulas drawn: the median of seven."""
        times = []
        for _time in range(8):
            page.goto("about:blank")
            began = time.perf_counter()
            page.goto(self.site.url + path, wait_until="domcontentloaded")
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            times.append(time.perf_counter() - began)
        return statistics.median(times[1:])

    def answered(self, page: Page, path: str) -> float:
        times = []
        for _time in range(7):
            began = time.perf_counter()
            page.request.get(self.site.url + path, fail_on_status_code=True)
            times.append(time.perf_counter() - began)
        return statistics.median(times)


PARTS = ("tables", "documents", "large", "pages", "saving")


def main(banks: Path) -> bool:
    report = Report()
    for part in os.environ.get("KNOWPOINT_PARTS", ",".join(PARTS)).split(","):
        report.heading(f"{part.capitalize()} (load average {os.getloadavg()[0]:.1f})")
        with tempfile.TemporaryDirectory() as folder:
            getattr(Benchmark(banks, report, Path(folder)), part)()
    return report.passed
