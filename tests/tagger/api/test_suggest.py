"""Suggestions for posted questions, through a real worker and broker."""

from questionbank.models import Bank, Question
from tagger.accounts.models import Role
from tagger.api import asking
from tagger.jobs.workers import missing_queues
from tests.api_client import ApiClient
from tests.running_site import until


def test_with_no_worker_the_answer_is_503_at_once(api):
    client = api(Role.TEACHER)
    response = client.client.post(f"{client.base}suggest/", {"questions": [{"stem": "1+1"}]}, "application/json")
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "worker" in response.json()["detail"]


def test_too_many_questions_are_refused(api):
    assert "100" in api().post("suggest/", {"questions": [{"stem": "1+1"}] * 101}, expect=400)["detail"]


def test_a_worker_answers_until_it_is_killed(site, api, suggested, member, monkeypatch):
    site.run("ask")
    client, before = api(Role.TEACHER), Question.objects.count()
    known = client.get("questions/", status="complete")["results"][0]
    until(lambda: "ask" not in missing_queues())

    questions = [{"id": "a", "stem": known["stem"]}, {"stem": f"<p>{known['stem']}</p>"}]
    plain, marked_up = client.post("suggest/", {"questions": questions, "top": 3, "explain": True})["results"]
    assert (plain["id"], len(plain["suggestions"])) == ("a", 3)
    assert plain["suggestions"][0]["path"] in [tag["path"] for tag in known["tags"]]
    assert plain["suggestions"][0]["evidence"]
    assert marked_up == plain | {"id": ""}
    assert Question.objects.count() == before

    assert "questions.1" in client.post("suggest/", {"questions": [{"stem": "x"}, {"stem": " "}]}, expect=422)["detail"]
    empty = Bank.objects.create(name="Empty")
    other = ApiClient(member(of=empty).user, empty)
    assert "no model" in other.post("suggest/", {"questions": questions}, expect=422)["detail"]

    with monkeypatch.context() as patch:
        patch.setattr(asking, "_places", asking.threading.Semaphore(0))
        client.post("suggest/", {"questions": questions}, expect=429)

    site.kill("ask")
    monkeypatch.setattr(asking, "PATIENCE_SECONDS", 0.3)
    assert "No worker answered" in client.post("suggest/", {"questions": questions}, expect=503)["detail"]
