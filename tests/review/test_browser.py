"""Each flow of the review pages, in Chromium."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from questionbank.models import Proposal, Status
from tagger.accounts.models import Role
from tagger.learning.models import Prediction
from tagger.review import queue
from tagger.review.models import Decision, Entry, Policy
from tests.running_site import until

HEAT = """() => [1, 2, 3, 4, 5].flatMap((level) => [...CSS.highlights.get(`heat-${level}`)].map((range) =>
    [level, range.startContainer.data.slice(range.startOffset, range.endOffset)]))"""


@pytest.fixture
def desk(live_server, office, member, open_page):
    def open_desk(name="screen", *arguments, client=None, **options):
        page = open_page(f"{live_server}{office.url(name, *arguments)}?order=imported", client or member(), **options)
        page.wait_for_function("() => !document.querySelector('.htmx-request')")  # the next question is ready
        return page

    return open_desk


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def shows(page, question):
    expect(page.locator("#screen")).to_have_attribute("data-question", str(question.pk))


def saved(page):
    expect(page.locator("#status")).to_have_text("Saved.")


def ticked(page):
    return page.locator("#rows > li:has(:checked) .name")


def test_accepting_is_one_key_removing_two_and_adding_a_few_letters(office, desk):
    page = desk()
    press(page, "Enter")
    shows(page, office.waiting[1])
    saved(page)
    press(page, "2", "1", "Enter")
    shows(page, office.waiting[2])
    press(page, "/", *"ggdl", "Enter")  # the initials of the pinyin, with no wait for the results
    expect(ticked(page)).to_have_text(["Linear equations", "勾股定理"])
    press(page, "Enter")
    expect(page.locator("#left")).to_have_text("3")
    expected = [{"Linear equations"}, {"Quadratics"}, {"Linear equations", "勾股定理"}]
    assert [office.tags(question) for question in office.waiting[:3]] == expected


def test_formulas_heat_and_similar_questions(office, desk):
    office.suggest(office.waiting[0], {"The identity $a^2-b^2$": 0.9, "Circles": 0.1})
    page = desk()
    expect(page.locator("#question .stem .katex, #rows .name .katex")).to_have_count(2)
    until(lambda: page.evaluate(HEAT) == [[5, "x"]])
    page.hover("#rows > li:nth-child(2)")
    assert page.evaluate(HEAT) == [[2, "Solve"]]
    press(page, "k", "m")
    assert page.evaluate(HEAT) == [[5, "x"]]
    expect(page.locator(".similar")).to_have_text("Known question 2")
    press(page, "a", "Enter")
    shows(page, office.waiting[1])
    expect(page.get_by_text("Subtract.").first).to_be_hidden()


def test_skip_flag_undo_and_help(office, desk):
    page = desk()
    press(page, "s")
    expect(page.locator("#status")).to_have_text("Skipped.")
    press(page, "f", *"us 1", "Enter")
    expect(page.locator("#status")).to_contain_text("Flagged")
    shows(page, office.waiting[2])
    assert Decision.objects.get().comment == "us 1"
    press(page, "u")
    shows(page, office.waiting[1])
    press(page, "?", "s")
    expect(page.get_by_role("dialog")).to_contain_text("Undo your last save")
    press(page, "Escape")
    shows(page, office.waiting[1])


def test_saving_no_point_takes_another_key_than_enter(office, desk):
    page = desk()
    press(page, "1", "Enter", "Enter", "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("No point is ticked")
    assert not Decision.objects.exists()
    press(page, "n")
    saved(page)
    assert office.fresh(office.waiting[0]).status == Status.COMPLETE


def test_the_chapter_the_tree_and_a_proposal(office, desk):
    office.suggest(office.waiting[0], {"Quadratics": 0.2}, chapter="Geometry")
    page = desk()
    chosen = page.locator("#options [aria-selected]")
    press(page, "c", "Enter")
    expect(ticked(page)).to_have_text(["Circles"])
    press(page, "b")
    expect(chosen).to_contain_text("Algebra")
    press(page, "ArrowRight")
    expect(chosen).to_contain_text("Linear equations")
    press(page, "ArrowDown", "Enter")
    expect(ticked(page)).to_have_text(["Quadratics", "Circles"])

    press(page, "/", *"Vectors", "Enter")
    expect(page.locator("#proposed-name")).to_have_value("Vectors")
    press(page, "Enter")
    expect(page.locator("#warning")).to_contain_text("Proposed")
    assert Proposal.objects.filter(name="Vectors", question=office.waiting[0]).exists()
    expect(ticked(page)).to_have_count(2)


def test_no_shortcut_fires_while_an_input_method_composes(office, desk):
    page = desk()
    for key in ("1", "s", "Enter"):
        page.dispatch_event("body", "keydown", {"key": key, "isComposing": True})
    press(page, "/")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "gou'gu", "selectionStart": 6, "selectionEnd": 6})
    expect(page.locator("#options [aria-selected]")).to_contain_text("勾股定理")
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    keyboard.send("Input.insertText", {"text": "勾股"})
    expect(page.locator("#search")).to_have_value("勾股")
    expect(ticked(page)).to_have_text(["Linear equations"])
    shows(page, office.waiting[0])


@pytest.mark.parametrize("fault", ["no network", "lost answer", "signed out"])
def test_a_failed_save_is_announced_keeps_the_ticks_and_can_be_tried_again(office, desk, member, fault):
    page = desk(client=(client := member()))
    if fault == "signed out":
        Session.objects.all().delete()
    else:
        page.route("**/review/?*", lambda route: (fault == "lost answer" and route.fetch(), route.abort()), times=1)
    press(page, "2", "Enter")
    expect(page.locator("#trouble p:visible")).to_contain_text("signed out" if fault == "signed out" else "not answer")
    shows(page, office.waiting[0])
    expect(ticked(page)).to_have_count(2)

    if fault == "signed out":
        client.user.set_password("secret")
        client.user.save()
        with page.context.expect_page() as opened:
            page.click("#trouble a")
        opened.value.fill("[name=username]", client.user.username)
        opened.value.fill("[name=password]", "secret")
        opened.value.click("main .primary")
        expect(opened.value.locator("h1")).to_have_text("Banks")
    press(page, "Enter")
    saved(page)
    expect(page.locator("#trouble p:visible")).to_have_count(0)
    assert len(Decision.objects.get().chosen) == 2


def test_the_next_question_shows_at_once_and_waits_behind_a_save_that_fails(office, desk):
    page, held = desk(), []
    page.route("**/review/?*", lambda route: held.append(route), times=1)
    press(page, "Enter")
    shows(page, office.waiting[1])
    expect(page.locator("#status")).to_be_empty()
    press(page, "2", "Enter")
    held[0].abort()
    shows(page, office.waiting[0])
    assert not Decision.objects.exists()
    press(page, "Enter")
    saved(page)
    shows(page, office.waiting[1])
    expect(ticked(page)).to_have_count(2)


def test_suggestions_arrive_on_an_untouched_screen(office, desk):
    Prediction.objects.all().delete()
    page = desk()
    expect(page.locator("#rows > li")).to_have_count(0)
    office.suggest(office.waiting[0], {"Circles": 0.9})
    expect(ticked(page)).to_have_text(["Circles"])
    press(page, "Enter")
    saved(page)
    assert Decision.objects.get().version == office.version


def test_tags_are_changed_from_the_history_page(office, desk):
    page = desk("history", office.tagged[0].pk)
    page.get_by_role("link", name="Change the tags").click()
    page.wait_for_load_state()
    press(page, "1", "/", *"circ", "Enter")
    expect(ticked(page)).to_have_text(["Circles"])
    press(page, "Enter")
    expect(page.locator(".tag .name")).to_have_text(["Circles"])


def test_a_stale_save_comes_back_with_its_ticks(office, desk, teacher):
    page, bob = desk(), teacher()
    bob.send(bob.open("question", office.waiting[0].pk), "save", "Circles")
    press(page, "2", "Enter")
    expect(page.locator("#warning")).to_contain_text("Someone else")
    expect(ticked(page)).to_have_text(["Linear equations", "Quadratics"])
    assert office.tags(office.waiting[0]) == {"Circles"}


def test_closing_the_tab_frees_the_question(office, desk):
    page = desk()
    press(page, "Enter")
    saved(page)
    assert Entry.objects.exclude(holder=None).exists()
    page.close(run_before_unload=True)
    until(lambda: not Entry.objects.exclude(holder=None).exists())


def test_review_by_point(office, desk):
    page = desk("point", office.points["Linear equations"])
    expect(page.locator("#rows .stem .katex")).to_have_count(6)
    press(page, "2", "Enter")
    expect(page.locator("#next-point")).to_be_visible()
    assert [len(office.tags(question)) for question in office.waiting] == [1, 0, 1, 1, 1, 1]
    press(page, "u")
    expect(page.locator("#rows > li")).to_have_count(6)
    press(page, "a", "3", "Enter")
    expect(page.locator("#next-point")).to_be_visible()
    assert [len(office.tags(question)) for question in office.waiting] == [0, 0, 1, 0, 0, 0]
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text("Quadratics")


def test_a_disagreement_is_settled_and_then_reverted(office, desk, teacher, member, monkeypatch):
    monkeypatch.setattr(queue, "CHECKING_SHARE", 1)
    Policy.objects.create(bank=office.bank, second_review=100)
    for one, name in ((teacher(), "Circles"), (teacher(), "Quadratics")):
        one.save(one.open(), name)
    lead, question = member(Role.LEAD), office.waiting[0]
    page = desk("disagreements", client=lead)
    expect(page.locator("#rows > li").first).to_contain_text("Quadratics")
    press(page, "1", "Enter")
    saved(page)
    assert office.tags(question) == {"Quadratics"}
    page = desk("history", question.pk, client=lead)
    page.get_by_role("button", name="Revert").first.click()
    expect(page.locator(".tag .name")).to_have_text(["Circles"])


def test_a_tablet_needs_no_keyboard(office, desk):
    page = desk(viewport={"width": 768, "height": 1024}, has_touch=True, is_mobile=True)
    page.get_by_text("Quadratics").first.tap()
    page.get_by_role("button", name="Browse").tap()
    for name in ("Geometry", "Circles"):
        page.get_by_role("listbox").get_by_role("option", name=name).tap()
    page.get_by_role("button", name="Save").tap()
    saved(page)
    assert office.tags(office.waiting[0]) == {"Linear equations", "Quadratics", "Circles"}
