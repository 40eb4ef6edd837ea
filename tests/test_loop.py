"""The whole loop, as a new user meets it: `serve` with its workers and beat, and Chromium."""

import re
import signal
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from django.db.models import F
from playwright.sync_api import expect

from questionbank.models import Bank, Origin, Tag
from tagger import demo
from tagger.learning.models import Learning, Prediction
from tests.running_site import PATIENCE_SECONDS, until

SHADED = """() => [...CSS.highlights.values()].flatMap((ranges) => [...ranges])
    .map((range) => range.startContainer.parentElement.closest(".katex") ? "symbol" : "word")"""


@pytest.fixture
def server(site):
    command = [sys.executable, "-m", "tagger", "--port", str(site.port)]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.PIPE, text=True) as server:
        yield server
        server.terminate()


def all_suggested_by(bank, number):
    waiting = bank.entries.filter(reason="first")
    return waiting.exists() and not waiting.exclude(model_number=number).exists()


def test_import_train_review_and_retrain(site, server, open_page):
    assert site.url in server.stdout.readline()
    link = re.search(r"http\S+", server.stdout.readline())[0]
    page = open_page(link)
    page.set_default_timeout(PATIENCE_SECONDS * 1000)
    page.fill("[name=username]", "head")
    for name in ("password1", "password2"):
        page.fill(f"[name={name}]", "chalk-and-compass")
    page.get_by_role("button", name="Continue").click()
    page.fill("[name=name]", "Year 9")
    page.get_by_role("button", name="Create bank").click()
    assert page.request.get(link).status == 410

    page.locator("input[type=file]").first.set_input_files(Path(demo.__file__).with_name("demo-en.jsonl"))
    page.get_by_role("button", name="Upload and check").first.click()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="See the questions").wait_for()
    bank = Bank.objects.get()
    assert bank.points.filter(name="Linear equations", parent__parent__name="Algebra").exists()
    first = until(bank.versions.filter(recipe="default").first)
    until(lambda: all_suggested_by(bank, first.number))

    page.goto(f"{site.url}/banks/{bank.pk}/review/?order=confidence")
    question = int(page.get_attribute("#screen", "data-question"))
    expect(page.locator("#question .katex").first).to_be_visible()
    page.locator("#rows > li").first.hover()
    until(lambda: set(page.evaluate(SHADED)) == {"word", "symbol"}, seconds=10)
    for box in page.locator("#rows input").all():
        box.uncheck()
    page.locator("#rows input").nth(1).check()
    page.keyboard.press("/")
    page.keyboard.type("geometry")
    page.locator("#options [data-point]").first.wait_for()
    page.keyboard.press("Enter")
    expect(page.locator("#rows input:checked")).to_have_count(2)
    chosen = {int(box.input_value()) for box in page.locator("#rows input:checked").all()}
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Saved.", timeout=30_000)
    expect(page.locator("#screen")).not_to_have_attribute("data-question", str(question))
    assert set(Tag.objects.filter(question=question, origin=Origin.TEACHER).values_list("point", flat=True)) == chosen

    on_screen = page.inner_text("#decision")
    refresh = until(bank.versions.filter(number=first.number, refresh__gt=0).last)
    assert (refresh.examples, bank.jobs.filter(kind="train").count()) == (first.examples + 1, 1)
    Learning.objects.update(last_training=F("last_training") - timedelta(days=1))  # a night has passed
    second = until(bank.versions.filter(number__gt=first.number).first)
    assert second.passed
    assert second.examples == first.examples + 1
    until(lambda: all_suggested_by(bank, second.number))
    assert Prediction.objects.filter(version__number=second.number).count() == 11
    assert page.inner_text("#decision") == on_screen

    processes = psutil.Process(server.pid).children(recursive=True)
    # Only its own children last: a worker's may be ending, and then cannot be asked anything.
    [web] = [one for one in psutil.Process(server.pid).children() if "granian" in one.cmdline()]
    assert not [part.path for one in web.children() for part in one.memory_maps() if "numpy" in part.path]
    server.send_signal(signal.SIGINT)
    assert server.wait(30) == 0
    until(lambda: not any(map(is_alive, processes)), seconds=10)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
