from datetime import UTC, datetime

from tagger.accounts.models import Role
from tagger.review import statistics


def test_figures_count_standing_decisions_only(office, teacher):
    ann, bob = teacher(), teacher()
    ann.do(ann.save(ann.save(ann.save(ann.open()), "Circles"), "Quadratics"), "undo")
    bob.save(bob.open(), "Circles")

    assert list(statistics.progress(office.bank).values()) == [8, 0, 0, 3]
    assert [(row["user"], row["saved"]) for row in statistics.work(office.bank)] == [(ann.user, 2), (bob.user, 1)]
    [(wrong, right, times)] = statistics.confusions(office.bank, statistics.recent_reviews(office.bank))
    assert (wrong.name, right.name, times) == ("Linear equations", "Circles", 2)


def test_only_leads_see_their_colleagues_work(teacher):
    ann = teacher()
    ann.save(ann.open())
    assert str(ann.user) not in teacher().open("dashboard").text
    assert str(ann.user) in teacher(Role.LEAD).open("dashboard").text


def test_coverage_counts_leaves_that_have_a_question(office):
    office.tagged[0].tags.all().delete()
    rows = statistics.coverage(office.bank, None)
    assert [(node.name, used, leaves) for node, used, leaves in rows] == [("Algebra", 2, 3), ("Geometry", 2, 2)]


def test_acceptance_is_measured_in_equal_steps_that_end_at_the_latest_decision():
    time = datetime(2026, 1, 1, tzinfo=UTC)
    wrong, added, kept = (statistics.Review(time, 1, {1}, chosen) for chosen in ({2}, {1, 2}, {1}))
    steps = statistics.acceptance([wrong] * 13 + [added] * 5 + [kept] * 5)
    assert [(step.first_kept, step.unchanged) for step in steps] == [(0, 0), (1, 0.5)]
