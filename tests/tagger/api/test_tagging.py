"""Stored suggestions, decisions, models and jobs."""

from uuid import uuid4

from questionbank.models import Question
from tagger.accounts.models import Role
from tagger.review.models import Decision, Entry, Reason


def waiting(client):
    """An untagged question's suggestions, and a decision that accepts the first."""
    stored = client.get("suggestions/", status="untagged")["results"][0]
    seen = {name: stored[name] for name in ("question", "revision", "tags_version")}
    return stored, seen | {"points": [stored["suggestions"][0]["point"]]}


def test_evidence_points_into_the_questions_text(api, suggested):
    client = api(Role.TEACHER)
    stored, _decision = waiting(client)
    stem = client.get(f"questions/{stored['question']}/")["stem"]
    spans = [span for one in stored["suggestions"] for span in one["evidence"] if span["field"] == "stem"]
    assert spans
    assert all(stem[span["start"] : span["end"]].strip() for span in spans)


def test_a_decision_tags_the_question_once_and_records_what_was_shown(api, suggested):
    client = api(Role.TEACHER)
    stored, decision = waiting(client)
    decision |= {"key": str(uuid4()), "shown_model": stored["model"]}
    made = client.post("decisions/", decision, expect=201)
    assert client.post("decisions/", decision, expect=201) == made
    assert client.every("decisions/") == [made]
    assert client.every("decisions/", after=made["id"]) == []
    assert [one["point"] for one in made["shown"]] == [one["point"] for one in stored["suggestions"]]
    tags = client.get(f"questions/{made['question']}/")["tags"]
    assert [(tag["point"], tag["origin"]) for tag in tags] == [(decision["points"][0], "teacher")]
    assert not Entry.objects.filter(question=made["question"]).exists()


def test_a_stale_decision_overwrites_nothing(api, suggested):
    first, second = api(Role.TEACHER), api(Role.TEACHER)
    _stored, decision = waiting(first)
    assert first.post("decisions/", decision, expect=201)["shown"] == []
    second.post("decisions/", decision | {"points": []}, expect=409)
    assert Decision.objects.count() == Question.objects.get(pk=decision["question"]).tags.count() == 1


def test_only_a_lead_settles_a_dispute_or_reverts_a_colleague(api, suggested):
    teacher, lead = api(Role.TEACHER), api(Role.LEAD)
    _stored, decision = waiting(teacher)
    Entry.objects.filter(question=decision["question"]).update(reason=Reason.DISPUTED)
    teacher.post("decisions/", decision, expect=422)
    made = lead.post("decisions/", decision, expect=201)
    path, seen = f"decisions/{made['id']}/revert/", {"tags_version": made["tags_version"]}
    teacher.post(path, seen, expect=403)
    assert lead.post(path, seen, expect=201)["takes_back"] == made["id"]
    assert lead.get(f"questions/{made['question']}/")["tags"] == []


def test_a_flag_sends_the_question_for_a_second_look(api, suggested):
    client = api(Role.TEACHER)
    _stored, decision = waiting(client)
    del decision["points"]
    client.post("decisions/flag/", decision | {"comment": "The figure is missing"}, expect=201)
    assert Entry.objects.get(question=decision["question"]).reason == Reason.FLAGGED


def test_train_cancel_retry_and_roll_back(api, suggested, run_jobs):
    client = api()
    job = client.post("models/", {"recipe": "names", "live": True}, expect=202)
    api(Role.TEACHER).get(f"jobs/{job['id']}/", expect=404)
    assert client.post(f"jobs/{job['id']}/cancel/")["state"] == "cancelled"
    again = client.post(f"jobs/{job['id']}/retry/", expect=202)
    run_jobs()
    assert client.get(f"jobs/{again['id']}/")["result"]["live"]
    assert [(one["number"], one["live"]) for one in client.every("models/")] == [(1, False), (2, True)]
    assert client.post("models/1/live/")["live"]
    assert client.get("")["model"] == "1"


def test_a_banks_admin_cannot_name_a_file_on_the_server(api, demo_bank, tmp_path):
    client = api()
    client.post("models/", {"recipe": "labs", "settings": {"vectors": str(tmp_path / "vectors.txt")}}, expect=422)
    assert "epochs" in client.post("models/", {"recipe": "labs", "settings": {"epoch": 1}}, expect=422)["detail"]
    assert client.every("jobs/", kind="train") == []
