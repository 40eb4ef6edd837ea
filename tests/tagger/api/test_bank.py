"""Banks, the tree, questions, imports and exports."""

import base64
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from questionbank.models import Question
from tagger.accounts.models import Role

SHEET = "题干,知识点,grade\n解方程 $x+1=2$,代数>方程,7\n求圆的面积,几何>圆,8\n,几何>圆,8\n"


def sheet(text=SHEET, name="paper.csv"):
    return SimpleUploadedFile(name, text.encode("gbk"))


def test_only_the_sites_admin_makes_a_bank(api):
    client = api()
    client.post("/api/v1/banks/", {"name": "Geometry"}, expect=403)
    client.user.is_superuser = True
    client.user.save()
    made = client.post("/api/v1/banks/", {"name": "Geometry"}, expect=201)
    assert client.get(f"/api/v1/banks/{made['id']}/")["model"] is None
    assert "name" in client.post("/api/v1/banks/", {"name": "Geometry"}, expect=400)["fields"]


def test_a_file_goes_in_comes_out_and_is_undone(api, run_jobs):
    client = api()
    path = f"imports/{client.upload(sheet())['id']}/"
    run_jobs()
    report = client.get(path)
    assert (report["state"], report["counts"]["added"], report["counts"]["rejected"]) == ("done", 2, 1)
    assert [(note["kind"], note["line"]) for note in client.every(path + "notes/")] == [("rejected", 4)]
    assert client.get("")["questions"]["complete"] == 2

    job = client.post("exports/", {"format": "jsonl", "selection": {"columns": {"grade": "7"}}}, expect=202)
    client.get(f"exports/{job['id']}/file/", expect=404)
    tree = client.post("exports/tree/", {"format": "txt"}, expect=202)
    run_jobs()
    assert json.loads(client.get(f"exports/{job['id']}/file/"))["knowledge_points"] == [["代数", "方程"]]
    assert "方程" in client.get(f"exports/{tree['id']}/file/").decode()

    client.post(path + "undo/", expect=202)
    run_jobs()
    assert client.every("questions/") == []


def test_a_preview_changes_nothing_until_it_is_confirmed(api, run_jobs):
    client = api()
    path = f"imports/{client.upload(sheet(), preview=True, **{'columns.grade': 'ignore'})['id']}/"
    run_jobs()
    assert {"heading": "题干", "role": "stem"} in client.get(path)["columns"]
    assert client.every("questions/") == []
    client.post(path + "confirm/", expect=202)
    client.post(path + "confirm/", expect=422)
    run_jobs()
    assert [question["extra"] for question in client.every("questions/")] == [{}, {}]


def test_a_file_of_another_kind_is_refused(api):
    assert ".xlsx" in api().upload(sheet(name="paper.pdf"), expect=422)["detail"]


def test_paging_gives_each_question_once_while_others_are_archived(api, demo_bank):
    client, ids = api(), list(Question.objects.order_by("pk").values_list("pk", flat=True))
    first = client.get("questions/", limit=10)
    assert client.post("questions/change/", {"selection": {"ids": ids[:5]}, "action": "archive"}) == {"changed": 5}
    assert [one["id"] for one in first["results"] + client.every(first["next"])] == ids
    assert [one["id"] for one in client.every("questions/", archived=True)] == ids[:5]


@pytest.mark.parametrize("position", ["abc", "9" * 30])
def test_a_made_up_cursor_is_refused(api, position):
    api().get("questions/", expect=404, cursor=base64.b64encode(f"p={position}".encode()).decode())


@pytest.mark.parametrize("path", ["questions/", "points/", "suggestions/"])
def test_a_longer_page_takes_no_more_queries(api, suggested, path, django_assert_max_num_queries):
    client = api()
    client.get(path)
    with django_assert_max_num_queries(5):
        assert len(client.get(path)["results"]) > 10


def test_a_misspelt_filter_does_not_select_everything(api, demo_bank):
    client = api()
    answer = client.post("questions/change/", {"selection": {"statsu": "untagged"}, "action": "archive"}, expect=400)
    assert "status" in answer["fields"]["selection.statsu"]
    client.get("questions/", expect=400, statsu="untagged")
    assert not Question.objects.filter(archived=True).exists()


def test_an_edit_keeps_the_rest_and_refuses_a_stale_one(api):
    client = api(Role.LEAD)
    made = client.post("questions/", {"stem": "Solve $x=1$", "options": ["1", "2"], "extra": {"grade": 7}}, expect=201)
    path = f"questions/{made['id']}/"
    edited = client.patch(path, {"stem": "Solve $x=2$", "revision": 1})
    assert edited == made | {"stem": "Solve $x=2$", "revision": 2}
    client.patch(path, {"stem": "Solve $x=3$", "revision": 1}, expect=422)
    assert client.get(path) == edited


def test_the_tree_is_edited_whole_or_not_at_all(api):
    client = api()
    algebra = client.post("points/", {"name": "Algebra"}, expect=201)["id"]
    sets = client.post("points/", {"name": "Sets", "parent": algebra, "code": "A1"}, expect=201)["id"]
    client.patch(f"points/{algebra}/", {"name": "Renamed", "parent": sets}, expect=422)
    assert client.get(f"points/{sets}/")["path"] == ["Algebra", "Sets"]
    assert [point["id"] for point in client.get("points/search/", text="a1")] == [sets]
    assert client.patch(f"points/{sets}/", {"parent": None, "retired": True}) == client.get(f"points/{sets}/")
    assert client.post(f"points/{sets}/merge/", {"into": algebra})["id"] == algebra
    assert [(point["id"], point["code"]) for point in client.every("points/")] == [(algebra, "A1")]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'\xef\xbb\xbf{"name": "Sets"}', 201),
        ('{"name": "集合"}'.encode("gbk"), 400),
        (b'{"name": "\\ud800"}', 400),
        (b'{"name": "a\\u0000"}', 400),
        (b"[" * 100_000, 400),
        (b"[]", 400),
        (b"null", 400),
        (b" " * 3_000_000, 413),
    ],
    ids=["byte order mark", "GBK", "half a character", "null character", "deep", "list", "null", "huge"],
)
def test_odd_bodies(api, body, status):
    answer = api().post("points/", body, expect=status)
    assert answer["name" if status == 201 else "detail"]


def test_a_wrong_address_is_answered_in_json(api):
    assert "slash" in api().post("questions", expect=404)["detail"]
