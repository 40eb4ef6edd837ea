"""Every command, job, page and API endpoint, on banks of three sizes, with query counts and peak memory.

The banks are varied from tal-en, and half tagged by teachers' decisions. KNOWPOINT_SIZES may list other sizes.
"""

import json
import os
import tempfile
import time
from collections import defaultdict
from http.client import HTTPConnection
from pathlib import Path
from statistics import quantiles
from urllib.parse import urlsplit

import psutil

from benchmarks import bank_formats
from benchmarks.banks import varied
from benchmarks.report import Report
from benchmarks.site import ScratchSite
from mlcore.bank_files import rows
from tagger.processes import NAMES

SLOWEST_MS = 500
ASKED = 60
WARM_UP = {"stem": "What is $1+1$?", "options": [], "solution": ""}


class Scale:
    def __init__(self, source: Path, size: int, folder: Path, report: Report) -> None:
        self.source, self.size, self.folder, self.report = source, size, folder, report
        self.site = ScratchSite(folder)

    def inside(self, call: str, site: ScratchSite | None = None):
        """The cost of a call in benchmarks/scale_steps.py, in a process of its own, and what it returned."""
        code = f"from benchmarks.scale_steps import *; answer({call})"
        cost = (site or self.site).run("shell", "-v0", "--no-imports", "-c", code)
        return cost, json.loads(cost.output.splitlines()[-1])

    def step(self, name: str, call: str, site: ScratchSite | None = None) -> None:
        cost, queries = self.inside(call, site)
        self.report.figure(name, cost.seconds, f"s, {cost.megabytes:,.0f} MB, {queries:,} queries")

    def command(self, *words: object, site: ScratchSite | None = None) -> None:
        self.step(f"./run {words[0]}", f"command{tuple(map(str, words))}", site)

    def write(self, name: str, count: int, seed: int) -> Path:
        half_tagged = (
            row if number % 2 else row | {"knowledge_points": []}
            for number, row in enumerate(varied(self.source, count, seed))
        )
        bank_formats.jsonl(half_tagged, path := self.folder / name)
        return path

    def build(self) -> None:
        test = self.source / "test.jsonl"
        self.command("import_bank", self.write("bank.jsonl", self.size, 0))
        self.inside("add_decisions()")
        self.command("train")
        self.step("Job: suggesting for every waiting question", "queued_jobs()")
        for words in (["refresh"], ["suggest", test, "--explain"], ["evaluate", test]):
            self.command(*words)
        self.command("export_bank", self.folder / "export.jsonl")
        self.step("Job: automatic tagging", "tag_automatically()")
        self.step("Job: export to Excel", "export()")
        self.command("backup", self.folder / "backup.zip")
        self.command("restore", self.folder / "backup.zip", site=ScratchSite(self.folder / "restored"))

    def served(self) -> None:
        """The real processes."""
        token, paths = self.inside("visits()")[1]
        with self.site.started(*NAMES) as server:
            self.report.figure("Starting the site", self.site.start_seconds, "s", most=3)
            web = HTTPConnection(urlsplit(self.site.url).netloc, timeout=120)
            headers = {"Authorization": f"Bearer {token['api']}", "Cookie": f"sessionid={token['page']}"}

            def send(path: str, body: dict | None = None) -> tuple[int, bytes]:
                sent = body and json.dumps(body)
                web.request("POST" if body else "GET", path, sent, headers | {"Content-Type": "application/json"})
                response = web.getresponse()
                return response.status, response.read()

            def ask(row: dict) -> float:
                question, began = {name: row[name] for name in ("stem", "options", "solution")}, time.perf_counter()
                status, said = send("/api/v1/banks/1/suggest/", {"questions": [question], "explain": True})
                if status != 200:
                    raise SystemExit(f"Suggesting answered {status}: {said[:300]!r}")
                return 1000 * (time.perf_counter() - began)

            def p95() -> float:
                return quantiles(map(ask, rows(self.source / "test.jsonl")[:ASKED]), n=20)[-1]

            self.inside("wait_for_workers()")
            for path in paths * 3:
                send(path)
            self.report.figure("API: the first suggestion, which loads the model", ask(WARM_UP), "ms")
            self.report.figure("API: suggesting for one question, p95", p95(), "ms", most=300)
            job = f"/api/v1/banks/1/jobs/{json.loads(send('/api/v1/banks/1/models/', {'seed': 1})[1])['id']}/"
            while json.loads(send(job)[1])["share_done"] is None:
                time.sleep(0.2)
            self.report.figure("    while a model trains", p95(), "ms", most=300)
            self.report.figure("    trainings still running", json.loads(send(job)[1])["active"], least=1)
            webs = [one for one in psutil.Process(server.pid).children() if "granian" in one.cmdline()]
            largest = max(one.memory_info().rss for own in webs for one in (own, *own.children())) / 2**20
            self.report.figure("The largest web process", largest, "MB", most=150)

    def take_apart(self) -> None:
        self.step("Job: taking automatic tags back", "take_back()")
        self.step("Job: sending every question back for review", "requeue()")
        second = self.write("second.jsonl", self.size, 1)
        self.step("Job: previewing an import of as many again", f"preview({str(second)!r})")
        self.step("Job: that import", "confirm()")
        self.step("Job: undoing it", "undo()")


def main(banks: Path) -> bool:
    report, requests = Report(), defaultdict(list)
    sizes = list(map(int, os.environ.get("KNOWPOINT_SIZES", "2500,22500,225000").split(",")))
    for size in sizes:
        report.heading(f"{size:,} questions, start-up included")
        with tempfile.TemporaryDirectory() as folder:
            scale = Scale(banks / "tal-en", size, Path(folder), report)
            scale.build()
            scale.served()
            timed, missed = scale.inside("requests()")[1]
            report.figure(f"Addresses not timed {' '.join(missed)}", len(missed), most=0)
            for name, figures in timed.items():
                requests[name].append(figures)
            scale.take_apart()
    report.heading(f"Pages and the API at {sizes[-1]:,}, the slowest first, then ms and queries at each size")
    for name, each in sorted(requests.items(), key=lambda item: -item[1][-1][0]):
        by_size = " ".join(f"{ms:.0f}/{queries}" for ms, queries in each)
        report.figure(name, each[-1][0], f"ms  {by_size:28}", most=SLOWEST_MS)
    growing = [name for name, each in requests.items() if each[-1][1] > max(one[1] for one in each[:-1] or each)]
    report.figure(f"Query counts that grow {' '.join(growing)}", len(growing), most=0)
    return report.passed
