from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from tagger.review.models import Decision, Entry


def age_leases(seconds):
    for entry in Entry.objects.exclude(held_until=None):
        entry.held_until -= timedelta(seconds=seconds)
        entry.save()


def test_teachers_are_given_different_questions_until_none_is_free(teacher):
    screens = [teacher().open() for _ in range(7)]
    assert len({screen.question for screen in screens[:6]} - {0}) == 6
    assert "with your colleagues" in screens[6].text


def test_leaving_frees_the_question(teacher):
    ann = teacher()
    screen = ann.open()
    ann.leave(screen)
    assert teacher().open().question == screen.question


def test_a_lease_lapses_unless_the_page_renews_it(office, teacher):
    ann = teacher()
    kept, lapsed = ann.open(), teacher().open()
    age_leases(100)
    answer = ann.client.post(office.url("keep_lease"), {"lease": kept.values("token"), "lane": "review"})
    assert answer.json() == {"left": 6}
    age_leases(100)
    assert teacher().open().question == lapsed.question


def test_a_reload_keeps_the_question_even_if_the_old_page_lets_go_late(teacher):
    ann = teacher()
    old = ann.open()
    assert ann.open().question == old.question
    ann.leave(old)
    assert teacher().open().question != old.question


def test_a_second_tab_does_not_free_the_first_tabs_question(teacher):
    ann = teacher()
    screen = ann.open()
    ann.open("second_look")
    assert teacher().open().question != screen.question


def test_a_skipped_question_goes_to_colleagues_and_comes_back_when_asked_for(office, teacher):
    ann, bob = teacher(), teacher()
    screen = ann.open()
    for _ in office.waiting:
        screen = ann.do(screen, "skip")
    assert "Questions that you skipped: 6" in screen.text
    assert bob.open().question == office.waiting[0].pk
    assert ann.do(screen, "unskip").question == office.waiting[1].pk
    assert not Decision.objects.exists()


def test_orders(office, teacher):
    office.suggest(office.waiting[2], {"Circles": 0.999})
    office.suggest(office.waiting[4], {"Circles": 0.05})
    first = {order: teacher().open(order=order).question for order in ("imported", "confidence", "lesson")}
    assert first == {
        "imported": office.waiting[0].pk,
        "confidence": office.waiting[2].pk,
        "lesson": office.waiting[4].pk,
    }


def test_narrowing_to_a_chapter(office, teacher):
    office.suggest(office.waiting[3], {"Circles": 0.9})
    ann = teacher()
    screen = ann.open(chapter=office.points["Geometry"])
    assert screen.question == office.waiting[3].pk
    assert "Choose another chapter" in ann.save(screen).text


def test_narrowing_to_an_import(office, teacher):
    [late] = office.add("late", [{"stem": "A late question"}])
    screen = teacher().open(**{"import": late.added_by_id})
    assert screen.question == late.pk
    assert "Waiting: 1 " in screen.text


def test_nonsense_in_the_address_is_ignored(teacher):
    assert teacher().open(order="sideways", chapter="x", **{"import": "9" * 40}).question


def test_teachers_working_at_once_decide_every_question_once(transactional_db, office, teacher):
    office.add("more", [{"stem": f"Filler {n}"} for n in range(34)])

    def work(one):
        given, screen = [], one.open()
        while screen.question:
            given.append(screen.question)
            screen = one.save(screen, "Circles")
            assert not screen.warning
        connection.close()
        return given

    with ThreadPoolExecutor(5) as pool:
        given = [pk for some in pool.map(work, [teacher() for _ in range(5)]) for pk in some]
    assert len(given) == len(set(given)) == Decision.objects.count() == 40
    assert not Entry.objects.filter(held_until__gt=timezone.now()).exists()
