import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from questionbank.formats import word
from questionbank.proposals import propose
from tagger.accounts.models import Role
from tests.banks import contents, paths, tags

TABLE = "编号,题目原文,考点\n1,求 $\\frac{1}{2}$ 的倒数。,数 > 倒数\n2,,数\n3,求 $x^2$ 的导数。,函数 > 导数\n"


@pytest.fixture
def page(live_server, bank, member, open_page):
    page = open_page(f"{live_server.url}/banks/{bank.pk}/imports/", member(Role.ADMIN))
    page.on("dialog", lambda dialog: dialog.accept())
    return page


@pytest.fixture
def press(page, run_jobs):
    """Presses a button that starts a job, and shows the page once the job is done."""

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).first.click()
        run_jobs()
        page.reload()

    return press


def accessible(page):
    found = Axe().run(page).response["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")] == []


def test_upload_correct_a_column_import_export_a_chapter_and_undo(bank, page, press, tmp_path):
    page.set_input_files("#question-file", {"name": "题库.csv", "mimeType": "text/csv", "buffer": TABLE.encode("gbk")})
    press("Upload and check")
    expect(page.get_by_role("alert").last).to_contain_text("No column is known to hold the stem")
    page.get_by_label("题目原文").select_option("stem")
    press("Check again")
    expect(page.locator(".sample .katex")).to_have_count(2)
    expect(page.locator("#notes")).to_contain_text("line 3: The question has no stem.")
    accessible(page)
    assert not contents(bank)
    press("Import")
    assert list(tags(bank).values()) == [["数/倒数"], ["函数/导数"]]
    imported = page.url

    page.get_by_role("link", name="Export").click()
    page.get_by_role("searchbox").fill("hanshu")
    expect(page.get_by_role("radio").first).to_be_checked()
    page.get_by_label("Format").select_option("Word")
    with page.expect_download() as download:
        press("Export")
    download.value.save_as(paper := tmp_path / download.value.suggested_filename)
    assert "函数" in paper.name and [record.stem for record in word.read(paper)] == ["求 $x^{2}$ 的导数。"]

    page.goto(imported)
    press("Undo this import")
    assert not contents(bank)


def test_reshape_the_tree_then_find_and_correct_a_question(bank, demo_bank, member, page):
    chapter, other = [path for path in paths(bank) if "/" not in path][:2]
    propose(bank=bank, author=member().user, name="Vectors")
    page.get_by_role("link", name="Tree").click()
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name=chapter).click()
    page.locator(".branch .branch a").first.click()
    page.get_by_label("Name", exact=True).fill("Renamed")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Move or merge").fill(other)
    expect(page.get_by_role("radio").first).to_be_checked()
    accessible(page)
    page.get_by_role("button", name="Move under it").click()
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("status")).to_have_text("The change is made.")
    assert {"Vectors", f"{other}/Renamed"} <= set(paths(bank))

    page.locator(".figures a").click()
    with page.expect_navigation():
        page.get_by_label("Status").select_option("complete")
    assert "status=complete" in page.url and "point=" in page.url
    expect(page.locator("article").first).to_contain_text("Renamed")
    accessible(page)
    page.locator("article a").first.click()
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Stem", exact=True).fill(r"Now $\sqrt{77}$")
    expect(page.locator("#preview .katex-html").first).to_contain_text("77")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("The question is saved.")
    assert f"{other}/Renamed" in str(tags(bank)[r"Now $\sqrt{77}$"])
