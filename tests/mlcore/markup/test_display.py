"""`to_html` and the scripts in static/markup/, in Chromium and under a strict content security policy."""

from pathlib import Path

import pytest

from mlcore.markup.html import to_html

STATIC = (Path(__file__).parents[3] / "static").as_uri()
HEAD = f"""<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="default-src file:">
<link rel="stylesheet" href="{STATIC}/vendor/katex/katex.min.css">
<link rel="stylesheet" href="{STATIC}/markup/markup.css">
<script src="{STATIC}/vendor/katex/katex.min.js"></script>
<script src="{STATIC}/markup/formulas.js"></script><script src="{STATIC}/markup/heat.js"></script><main></main>"""
SHADED = """() => Object.fromEntries([...CSS.highlights].filter(([, ranges]) => ranges.size).map(([name, ranges]) =>
    [name, [...ranges].map(range => range.startContainer.data.slice(range.startOffset, range.endOffset)).join("")]))"""


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    index = tmp_path_factory.mktemp("display") / "index.html"
    index.write_text(HEAD, encoding="utf-8")
    page = browser.new_page()
    page.goto(index.as_uri())
    return page


@pytest.fixture
def show(page):
    errors = []

    def note(message):
        if message.type == "error":
            errors.append(message.text)

    def show(text, **options):
        html = to_html(text, "stem", **options)
        page.evaluate("html => { document.querySelector('main').innerHTML = html; Markup.render(); }", html)

    page.on("console", note)
    yield show
    page.evaluate("Markup.clear()")
    page.remove_listener("console", note)
    assert errors == []


def paint(page, text, *parts):
    spans = [
        {"field": "stem", "start": (at := text.index(part)), "end": at + len(part), "weight": w} for part, w in parts
    ]
    page.evaluate("spans => Markup.paint(document, spans)", spans)
    return page.evaluate(SHADED)


@pytest.mark.parametrize(
    ("latex", "seen"),
    [
        (r"1\textless{}\textbar y\textbar", "1<∣y∣"),
        (r"\left { {b}_{k} \right }", "{bk}"),
        (r"\overparen{CD}=s_{乙}，", "CD⌢=s乙，"),
        ("-2.5%+1", "−2.5%+1"),
        (r"\\sqrt{7}", "7"),
        (r"\vec{a}\begin{vmatrix}1\\2\\3\\4\end{vmatrix}", "a1234"),
    ],
)
def test_school_latex_renders(page, show, latex, seen):
    show(f"${latex}$")
    assert page.locator(".katex-html").text_content().replace("\u200b", "") == seen


def test_broken_latex_is_marked_source_and_still_takes_heat(page, show):
    show(text := r"Let $g=\frac{2}{y$ be")
    assert page.locator(".formula.broken").inner_text() == r"g=\frac{2}{y"
    assert paint(page, text, (r"\frac", 1)) == {"heat-5": r"\frac"}


def test_double_dollars_stay_in_the_line_and_brackets_do_not(page, show):
    show(r"a $$b$$ c \[d\]")
    assert page.locator(".katex-display .katex-html").all_text_contents() == ["d"]


def test_heat_lands_on_words_and_symbols(page, show):
    show(text := "😀\r\n𝑧 的面积 $$𝑦=\\frac{a^2}{17}\\textless{}\\sqrt b$$ 50\\% off")
    before = page.locator(".katex-html").evaluate("formula => formula.innerHTML")
    parts = [("面积", 1), ("2", 0.7), (r"\textless{}", 0.5), ("17", 0.3), (r"\%", 0.1), ("off", 0.1)]
    assert paint(page, text, *parts) == {
        "heat-5": "面积",
        "heat-4": "2",
        "heat-3": "<",
        "heat-2": "17",
        "heat-1": "off",
    }
    assert page.locator("[data-heat='1']").inner_text() == "%"
    assert page.locator(".katex-html").evaluate("formula => formula.innerHTML") == before

    assert paint(page, text, (r"\frac", 1), (r"\sqrt", 0.1)) == {}
    assert page.locator(".frac-line[data-heat='5'], svg[data-heat='1']").count() == 2
    page.evaluate("Markup.clear()")
    assert page.locator("[data-heat]").count() == 0


def test_a_formula_whose_glyphs_cannot_be_paired_is_shaded_whole(page, show):
    show(text := r"$\verb|ab|+c$")
    assert paint(page, text, ("c", 1)) == {}
    assert page.locator(".formula[data-heat='5']").count() == 1


def test_tables_and_pictures(page, show):
    table = r"\begin{tabular}{cc}\hline \multicolumn{2}{c}{n} \\ $1$ & \textbf{a\&b} \\ \hline\end{tabular}"
    show(table + r"\includegraphics{//pictures.invalid/a.png}\unconverted{b.bin}", image_url=lambda name: f"/{name}")
    assert [
        cell.strip() for cell in page.locator("tr:last-child td:last-child, td[colspan='2']").all_inner_texts()
    ] == ["n", "a&b"]
    assert page.locator("tr").count() == 2
    assert page.locator("img").count() == 0
    assert page.locator(".missing-figure").get_attribute("href") is None
    assert page.locator(".unconverted").get_attribute("href") == "/b.bin"
    assert '<img src="/c.png"' in to_html(r"\includegraphics{c.png}", image_url=lambda name: f"/{name}")


def test_a_question_cannot_run_link_or_overflow(page, show):
    show(r'<img src=x onerror="x"> $\href{/x}{a}\htmlData{hx-get=/x}{b}\rule{900em}{900em}$ $\def\a{\a\a}\a$')
    assert page.locator("main").locator("img, a, [data-hx-get]").count() == 0
    assert page.locator(".formula.broken").count() == 1
    assert page.locator("main").bounding_box()["height"] < 200
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
