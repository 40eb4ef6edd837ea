from questionbank.models import Status
from tagger.review.models import Decision
from tests.review.office import Screen


def settle(who, page, confirmed):
    fields = {"ticket": page.values("ticket"), "question": [question.pk for question in confirmed]}
    return Screen(who.client.post(page.url, fields, follow=True), page.url)


def test_points_are_listed_by_how_much_they_would_settle(teacher):
    ann = teacher()
    assert "Linear equations Algebra 6 79% Quadratics Algebra 6 30%" in ann.open("points").text
    assert "Linear equations" not in ann.open("points", q="quadr").text


def test_a_page_settles_that_point_only(office, teacher):
    ann, (wrong, *right) = teacher(), office.waiting
    page = ann.open("point", office.points["Linear equations"])
    assert page.values("question") == [str(question.pk) for question in office.waiting]
    assert "Next point: Quadratics" in settle(ann, page, right).text

    assert (office.fresh(right[0]).status, office.tags(right[0])) == (Status.PARTIAL, {"Linear equations"})
    assert (office.fresh(wrong).status, office.tags(wrong)) == (Status.UNTAGGED, set())
    bob = teacher()
    screen = bob.open()
    assert (screen.question, screen.ticked) == (wrong.pk, set())
    assert "rejected" in screen.text
    assert len(bob.open("point", office.points["Quadratics"]).values("question")) == 6


def test_a_settled_point_is_not_asked_again_after_the_model_speaks_again(office, teacher):
    ann, point = teacher(), office.points["Linear equations"]
    settle(ann, ann.open("point", point), office.waiting[:1])
    for question in office.waiting:
        office.suggest(question, {"Linear equations": 0.9})
    assert not ann.open("point", point).values("question")


def test_a_page_is_leased(office, teacher):
    held = teacher().open().question
    assert str(held) not in teacher().open("point", office.points["Quadratics"]).values("question")
    assert not teacher().open().question


def test_a_repeated_page_counts_once(office, teacher):
    ann = teacher()
    page = ann.open("point", office.points["Quadratics"])
    settle(ann, page, office.waiting)
    assert "changed meanwhile" not in settle(ann, page, office.waiting).text
    assert Decision.objects.count() == 6


def test_a_question_that_a_colleague_finished_is_left_alone(office, teacher):
    ann, bob = teacher(), teacher()
    page = ann.open("point", office.points["Quadratics"])
    bob.send(bob.open("question", office.waiting[0].pk), "save", "Circles")
    assert "changed meanwhile: 1" in settle(ann, page, office.waiting).text
    assert [office.tags(question) for question in office.waiting[:2]] == [{"Circles"}, {"Quadratics"}]


def test_a_page_can_be_undone(office, teacher):
    ann = teacher()
    page = ann.open("point", office.points["Quadratics"])
    following = settle(ann, page, office.waiting[:3])
    again = ann.client.post(page.url, {"action": "undo", "saved": following.values("saved")}, follow=True)
    assert Screen(again, page.url).values("question") == page.values("question")
    assert not any(office.tags(question) or question.rejections.exists() for question in office.waiting)
