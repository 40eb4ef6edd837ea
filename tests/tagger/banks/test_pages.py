import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from PIL import Image

from questionbank import limits
from questionbank.models import Bank, Import, Question
from tagger.accounts.models import Role
from tagger.banks import actions
from tagger.jobs import service
from tagger.jobs.models import Job
from tests.banks import contents, paths, point, question, tags

TABLE = "id,stem,tags,grade\n1,One?,A > B,7\n2,Two?,C,8\n3,<i>Three</i> & <script>,,8\n"


@pytest.fixture
def admin(member):
    return member(Role.ADMIN)


@pytest.fixture
def url(bank):
    return lambda name, *arguments, **query: reverse(f"banks:{name}", args=[bank.pk, *arguments], query=query)


@pytest.fixture
def upload(admin, url, run_jobs):
    def upload(text=TABLE, name="a.csv"):
        admin.post(url("imports"), {"file": SimpleUploadedFile(name, text.encode())})
        run_jobs()
        return Import.objects.first()

    return upload


@pytest.fixture
def filled(admin, url, upload, run_jobs):
    admin.post(url("confirm_import", upload().pk))
    run_jobs()


def test_confirming_twice_imports_once_and_the_upload_is_not_kept(bank, admin, url, upload, run_jobs):
    batch = upload()
    stored = batch.file.name
    assert not contents(bank)
    admin.post(url("confirm_import", batch.pk))
    assert "being worked on" in admin.post(url("confirm_import", batch.pk), follow=True).text
    run_jobs()
    assert "imported already" in admin.post(url("confirm_import", batch.pk), follow=True).text
    assert len(contents(bank)) == 3 and not batch.file.storage.exists(stored)


def test_a_cancelled_import_can_be_confirmed_again_or_discarded(bank, admin, url, upload):
    batch = upload()
    admin.post(url("confirm_import", batch.pk))
    service.cancel(Job.objects.get(kind="import"))
    assert "Nothing was changed" in admin.get(url("import", batch.pk)).text
    admin.post(url("discard_import", batch.pk))
    assert not Import.objects.exists() and not batch.file.storage.exists(batch.file.name)


def test_several_files_are_checked_and_one_of_a_wrong_kind_is_named(admin, url, run_jobs):
    files = [SimpleUploadedFile(name, TABLE.encode()) for name in ("a.csv", "b.pdf", "c.csv")]
    assert "“b.pdf” is not a kind of file" in admin.post(url("imports"), {"file": files}, follow=True).text
    run_jobs()
    assert admin.get(url("imports")).text.count('<button name="listed">') == 2


def test_an_unreadable_file_s_page_says_why(admin, url, upload):
    assert "damaged" in admin.get(url("import", upload("not a workbook", "a.xlsx").pk)).text


def test_a_huge_upload_is_refused_before_it_is_read(admin, url):
    assert admin.post(url("imports"), CONTENT_LENGTH=str(2 * limits.FILE_BYTES)).status_code == 413


def test_the_list_takes_its_filters_from_the_address(bank, member, url, filled):
    teacher = member()

    def listed(**query):
        return [one.external_id for one, _tags in teacher.get(url("questions", **query)).context["rows"]]

    assert listed(**{"column.grade": 8}) == ["2", "3"]
    assert listed(point=point(bank, "A"), text="one") == ["1"]
    assert listed(status="nonsense") == listed(point="9" * 30) == listed(page=7) == listed(text="\0") == []
    assert "&amp; &lt;script&gt;" in teacher.get(url("questions")).text


def test_a_bulk_change_takes_the_ticked_or_all_that_match(bank, admin, url, filled, run_jobs, monkeypatch):
    change, tag = url("change_questions", **{"column.grade": 8}), {"action": "tag", "point": point(bank, "A")}
    assert "Tick some" in admin.post(change, tag, follow=True).text
    admin.post(change, tag | {"question": question(bank, "Two?").pk})
    assert tags(bank)["Two?"] == ["A", "C"]
    monkeypatch.setattr(actions, "AT_ONCE", 1)
    admin.post(change, {"action": "archive", "all": "on"})
    assert len(tags(bank)) == 3
    run_jobs()
    assert list(tags(bank)) == ["One?"]


def test_a_picture_is_shown_only_to_the_bank_s_members(bank, admin, member, url):
    Image.new("RGB", (4, 4)).save(picture := io.BytesIO(), "PNG")
    fake = SimpleUploadedFile("a.png", b"<svg/>")
    assert "must be a PNG" in admin.post(url("add_question"), {"stem": "See", "picture": fake}).text
    admin.post(url("add_question"), {"stem": "See", "picture": SimpleUploadedFile("a.png", picture.getvalue())})
    address = url("image", bank.images.get().name)
    assert address in admin.get(url("question", Question.objects.get().pk)).text
    assert member().get(address).getvalue() == picture.getvalue()
    assert Client().get(address).status_code == 302
    assert member(of=Bank.objects.create(name="Other")).get(address).status_code == 404


def test_a_refused_edit_keeps_what_was_typed(bank, admin, url, filled):
    edit = url("edit_question", question(bank, "One?").pk)
    admin.post(edit, {"stem": "First edit", "revision": 1, "column.grade": "9"})
    page = admin.post(edit, {"stem": "Second edit", "revision": 1}).text
    assert "Someone else" in page and "Second edit" in page
    assert question(bank, "First edit").extra == {"grade": "9"}


def test_a_change_of_the_tree_shows_what_it_touches_before_it_is_made(bank, admin, url, filled):
    merge, into = url("change_point", point(bank, "A"), "merge"), {"point": point(bank, "C")}
    assert admin.get(merge, into).context["impact"] == (2, 1)
    assert paths(bank) == ["A", "A/B", "C"]
    assert [admin.post(merge, into).status_code for _twice in range(2)] == [302, 404]
    assert paths(bank) == ["C", "C/B"]
    assert "Merged" in admin.get(url("tree_log")).text


def test_a_tree_is_copied_only_from_a_bank_that_the_user_runs(bank, member, filled):
    other = Bank.objects.create(name="Other")
    client, copy = member(Role.ADMIN, of=other), reverse("banks:copy_tree", args=[other.pk])
    assert client.post(copy, {"original": bank.pk}).status_code == 404
    bank.memberships.create(user=client.user, role=Role.ADMIN)
    client.post(copy, {"original": bank.pk})
    assert paths(other) == paths(bank)
