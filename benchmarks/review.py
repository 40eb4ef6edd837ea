"""The review screen's speed: in Chromium, on the server, with ten teachers at once, and during a training.

With DATABASE_URL, everything is timed again on a scratch database of that PostgreSQL server.
Label Studio's times are those below, unless LABEL_STUDIO_RESULTS names a JSON file of its times on this machine.
KNOWPOINT_SIZES may list other numbers of questions, such as "22500".
"""

import json
import os
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

import psycopg
from playwright.sync_api import Page

from benchmarks.report import Report
from benchmarks.site import ScratchSite

REVIEW = "/banks/1/review/"
FASTER = 5
RUSH_SECONDS = 10
QUERIES = ["一元二次方程", "ercihanshu", "dcsl", "几何 三角形 面积", "勾古定理", "probability", "xingchengwneti"]

# From the key's own time stamp to the frame after the one that has the next question, its formulas and its heat.
NEXT_QUESTION = """() => {
  const shown = () => document.getElementById("screen").dataset.question, before = shown();
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), { once: true, capture: true });
  window.timing = new Promise((done) => {
    const ready = () => shown() !== before && document.querySelector("#rows > .current")
      && !document.querySelector("#screen .formula:not(.rendered, .broken), #decision.htmx-request");
    const look = () => requestAnimationFrame(ready() ? () => done(performance.now() - pressed) : look);
    look();
  });
}"""


def label_studio() -> dict[str, float]:
    """At 22,500 questions: two times in milliseconds, and saves a second."""
    if not (path := os.environ.get("LABEL_STUDIO_RESULTS")):
        return {"key": 292, "save": 164, "rush": 11}
    times = json.loads(Path(path).read_text(encoding="utf-8"))
    return {
        "key": times["browser_submit_to_next"]["p50_ms"],
        "save": sum(times["api_ui_route"][step]["p50_ms"] for step in ("next", "submit")),
        "rush": times["stress_ui_route"]["per_s"],
    }


class Teacher:
    """Sends what the page sends, and accepts each first suggestion."""

    def __init__(self, url: str, session: str) -> None:
        self.server = HTTPConnection(urlsplit(url).netloc, timeout=60)
        self.headers = {
            "Cookie": f"sessionid={session}; csrftoken={'c' * 32}",
            "X-CSRFToken": "c" * 32,
            "HX-Request": "true",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        self.screen = ""

    def request(self, path: str, fields: dict[str, str] | None = None) -> float:
        """Milliseconds. Anything but a page without a warning ends the benchmark."""
        began = time.perf_counter()
        self.server.request("POST" if fields else "GET", path, fields and urlencode(fields), self.headers)
        response = self.server.getresponse()
        self.screen = response.read().decode()
        if response.status != 200 or 'role="alert"><p' in self.screen:
            raise SystemExit(f"{path} answered {response.status}: {self.screen[:500]}")
        return 1000 * (time.perf_counter() - began)

    def value(self, name: str) -> str:
        return re.search(f'name="{name}" value="([^"]*)"', self.screen)[1]

    def work(self, seconds: float, path: str = REVIEW, pause: float = 0) -> list[tuple[str, float]]:
        """Each question that was given, and how long its save took."""
        self.request(path)
        saves, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            question = re.search(r'data-question="(\d+)"', self.screen)[1]
            saves.append((question, self.request(path, {name: self.value(name) for name in ("ticket", "point")})))
            time.sleep(pause)
        return saves


def key_to_next_question(page: Page, url: str) -> float:
    page.goto(url + REVIEW)
    times = []
    for _ in range(40):
        page.wait_for_timeout(300)
        if not page.locator("#rows :checked").count():
            page.keyboard.press("1")
        page.evaluate(NEXT_QUESTION)
        page.keyboard.press("Enter")
        times.append(page.evaluate("window.timing"))
    return median(times)


def p95(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def inside(site: ScratchSite, call: str) -> str:
    return site.run("shell", "-v0", "-c", f"from benchmarks import review_bank; review_bank.{call}").output


def measure(report: Report, site: ScratchSite, sessions: list[str], targets: dict[str, float]) -> dict[str, float]:
    """The whole site runs, so quick refreshes follow the decisions as they would in use."""
    with site.serving("web", "io", "suggest", "train", "beat") as page:
        teachers = [Teacher(site.url, session) for session in sessions]
        one = teachers[0]
        figures = {"key": key_to_next_question(page, site.url)}
        report.figure("Key press to next question usable, median", figures["key"], "ms", most=targets["key"])
        figures["save"] = median(took for _question, took in one.work(4, pause=0.02))
        report.figure("Save and next on the server, median", figures["save"], "ms", most=targets["save"])

        began = time.perf_counter()
        with ThreadPoolExecutor(len(teachers)) as pool:
            saves = [save for some in pool.map(lambda teacher: teacher.work(RUSH_SECONDS), teachers) for save in some]
        figures["rush"] = len(saves) / (time.perf_counter() - began)
        report.figure("Ten teachers with no pause", figures["rush"], "saves/s", least=targets["rush"])
        report.figure("  their saves, p95", p95([took for _question, took in saves]), "ms")
        given = Counter(question for question, _took in saves)
        report.figure("  questions given twice", sum(times > 1 for times in given.values()), most=0)

        typed = [query[:length] for query in QUERIES for length in range(1, len(query) + 1)]
        times = [one.request(f"/banks/2/review/search/?{urlencode({'q': text})}") for text in typed]
        report.figure("Search in 10,000 points, p95 of keystrokes", p95(times[1:]), "ms", most=50)
        report.figure("  the first, which builds the index", times[0], "ms")

        inside(site, "start_training()")
        page.goto(f"{site.url}/banks/1/jobs/")
        training = page.locator(".job", has_text="Training").locator("progress[value]")
        training.wait_for(state="attached", timeout=120_000)
        times = [took for _question, took in one.work(10, pause=0.05)]
        report.figure("Save while a model trains, p95", p95(times), "ms", most=200)
        report.figure("  trainings still running at the end", training.count(), least=1)
    report.figure("Load average", os.getloadavg()[0])
    return figures


@contextmanager
def scratch_database(server: str | None) -> Iterator[dict[str, str]]:
    """The environment for a new PostgreSQL database on that server, or for SQLite."""
    if not server:
        yield {}
        return
    name = f"knowpoint_review_{os.getpid()}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield {"DATABASE_URL": urlsplit(server)._replace(path=f"/{name}").geturl()}
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


def main(banks: Path) -> bool:
    report, peer = Report(), label_studio()
    print("Label Studio: {key} ms from key to question, {save} ms a save, {rush} saves/s.".format(**peer))
    for server in dict.fromkeys([None, os.environ.get("DATABASE_URL")]):
        targets = {"key": peer["key"] / FASTER, "save": peer["save"] / FASTER, "rush": peer["rush"] * FASTER}
        for size in map(int, os.environ.get("KNOWPOINT_SIZES", "22500,225000").split(",")):
            report.heading(f"{size:,} questions on {'PostgreSQL' if server else 'SQLite'}")
            with tempfile.TemporaryDirectory() as folder, scratch_database(server) as environment:
                site = ScratchSite(Path(folder))
                site.environment |= environment
                printed = inside(site, f"prepare({str(banks / 'tal-zh')!r}, {size}, {folder!r})")
                figures = measure(report, site, json.loads(re.search(r'\[".*"\]', printed)[0]), targets)
            # A larger bank may be twice as slow.
            targets = {"key": figures["key"] * 2, "save": figures["save"] * 2, "rush": figures["rush"] / 2}
    return report.passed
