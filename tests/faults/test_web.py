import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from urllib.error import HTTPError

from django.urls import reverse
from lxml import html

from questionbank.importing.run import import_file
from questionbank.models import Tag
from tests.running_site import PATIENCE_SECONDS, Visitor, until

SAVES = 12


def insist(request):
    """As a teacher does who is told that the site did not answer."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return html.fromstring(request())
        except (OSError, HTTPException) as error:
            if isinstance(error, HTTPError) or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


def test_no_acknowledged_save_is_lost_or_doubled_when_the_web_process_is_killed(site, school, member):
    bank, point = school.bank, school.points["Geometry"]
    import_file(bank=bank, path=school.file_of(200))
    url, acknowledged = reverse("review:screen", args=[bank.pk]), []

    def work(teacher):
        page = insist(lambda: teacher.get(url))
        for _save in range(SAVES):
            question = int(page.get_element_by_id("screen").get("data-question"))
            form = {name: page.xpath(f"string(//input[@name='{name}']/@value)") for name in ("ticket", "token")}
            page = insist(lambda form=form: teacher.post(url, point=point, **form))
            assert page.get_element_by_id("screen").get("data-status") == "Saved."
            acknowledged.append(question)

    teachers = [Visitor(site, member()) for _ in range(10)]
    site.run("web")
    with ThreadPoolExecutor(10) as pool:
        working = [pool.submit(work, teacher) for teacher in teachers]
        until(lambda: len(acknowledged) > 25, every=0.002)
        site.kill("web")
        before = set(acknowledged)
        assert len(before) < 10 * SAVES
        assert before <= set(bank.decisions.values_list("question", flat=True))
        site.run("web")
        for one in working:
            one.result()
    decided = bank.decisions.exclude(pk=school.decision.pk).values_list("question", flat=True)
    assert sorted(decided) == sorted(set(acknowledged))
    assert Tag.objects.filter(point=point).count() == 10 * SAVES


def test_nothing_is_left_running_when_serve_itself_is_killed(site):
    command = [sys.executable, "-m", "tagger", "--port", str(site.port), "--only", "web"]
    with subprocess.Popen(command, env=site.environment, stdout=subprocess.DEVNULL) as server:
        until(site.answers)
        server.kill()
    until(lambda: not site.answers(), seconds=10)
