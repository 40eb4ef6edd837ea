"""How many questions have a formula that KaTeX refuses, with and without our repairs, counted in Chromium."""

import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.report import Report
from benchmarks.site import open_page
from mlcore.bank_files import Row
from mlcore.bank_files import rows as read
from mlcore.markup.html import to_html
from mlcore.markup.segments import split

BANKS = ("tal-zh", "tal-en", "oatutor-en")
STATIC = (Path(__file__).resolve().parent.parent / "static").as_uri()
PAGE = f"""<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="{STATIC}/vendor/katex/katex.min.css">
<link rel="stylesheet" href="{STATIC}/markup/markup.css">
<script src="{STATIC}/vendor/katex/katex.min.js"></script>
<script src="{STATIC}/markup/formulas.js"></script><script src="{STATIC}/markup/heat.js"></script><main></main>"""

# For each question: whether plain KaTeX fails and whether we do, then what heat could not place, and our times.
MEASURE = """questions => questions.map(({html, formulas, evidence}) => {
  const plain = formulas.some(([tex, displayMode]) => {
    try { katex.renderToString(tex, {displayMode, strict: "ignore", output: "html"}); } catch { return true; }
  });
  const main = document.querySelector("main");
  const start = performance.now();
  main.innerHTML = html;
  Markup.render(main);
  main.offsetHeight;
  const rendered = performance.now();
  Markup.paint(main, evidence);
  const painted = performance.now();
  const drawn = [...main.querySelectorAll(".formula.rendered")];
  return {plain, ours: !!main.querySelector(".formula.broken"), formulas: drawn.length,
          whole: drawn.filter(formula => !Markup.symbols(formula)).length,
          render: rendered - start, paint: painted - rendered};
})"""


def main(banks: Path) -> bool:
    report = Report()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        (index := Path(folder) / "index.html").write_text(PAGE, encoding="utf-8")
        page = open_page(playwright)
        page.goto(index.as_uri())
        for bank in BANKS:
            report.heading(bank)
            measure(page, [row for part in ("train", "test") for row in read(banks / bank / f"{part}.jsonl")], report)
    return report.passed


def measure(page: Page, rows: list[Row], report: Report) -> None:
    start = time.process_time()
    questions = [prepare([row["stem"], *row["options"], row["solution"] or ""]) for row in rows]
    seconds = time.process_time() - start
    results = [
        result for at in range(0, len(questions), 200) for result in page.evaluate(MEASURE, questions[at : at + 200])
    ]

    def total(key: str) -> float:
        return sum(result[key] for result in results)

    report.figure("Questions that plain KaTeX fails on", 100 * total("plain") / len(rows), "%")
    report.figure("Questions that fail after repair", 100 * total("ours") / len(rows), "%", most=0.5)
    report.figure("Formulas that heat can only shade whole", 100 * total("whole") / total("formulas"), "%")
    report.figure("Text to HTML, mean a question", 1000 * seconds / len(rows), "ms")
    for key, name in (("render", "Render and lay out a question"), ("paint", "First heat, on every character")):
        cuts = statistics.quantiles([result[key] for result in results], n=20)
        report.figure(f"{name}, median", cuts[9], "ms")
        report.figure(f"{name}, 95th percentile", cuts[18], "ms")


def prepare(texts: list[str]) -> dict[str, object]:
    return {
        "html": "".join(to_html(text, str(number)) for number, text in enumerate(texts)),
        "formulas": [
            (text[start:end], size == "display")
            for text in texts
            for kind, start, end, size in split(text)
            if kind == "formula"
        ],
        "evidence": [{"field": str(n), "start": 0, "end": len(text), "weight": 1} for n, text in enumerate(texts)],
    }
