import pytest

from questionbank import signals
from questionbank import tree_editing as editing
from questionbank.counts import tag_counts
from questionbank.errors import Refused
from questionbank.models import Bank, Tag
from questionbank.proposals import accept_proposal, decline_proposal, propose
from questionbank.tags import add_machine_tags, set_tags
from questionbank.tree import current_tree
from tests.banks import paths, point, question, row, tags


@pytest.fixture
def edit(bank, bring):
    """`edit("move", "Conics/Circle", parent_id="Shapes")`"""
    rows = [row(1, "one", "Conics/Circle/Area"), row(2, "two", "Conics/Circle", "Shapes/Round")]
    bring([*rows, row(3, "three", "Shapes/Round/Area", "Shapes/Square"), row(4, "four")])

    def edit(action, path, **arguments):
        ids = {name: point(bank, value) for name, value in arguments.items() if name.endswith("_id") and value}
        getattr(editing, f"{action}_point")(bank=bank, author=None, point_id=point(bank, path), **arguments | ids)

    return edit


def renamed(name, **details):
    return {"name": name, "code": "", "description": "", "aliases": []} | details


def test_tags_follow_a_rename_and_a_move_and_the_old_path_still_imports(bank, bring, edit):
    edit("edit", "Conics/Circle", **renamed("Disc", code="D1", aliases=["Ring", " "]))
    edit("move", "Conics/Disc", parent_id="Shapes")
    edit("edit", "Conics", **renamed("Curves"))
    assert tags(bank)["one"] == ["Shapes/Disc/Area"]
    assert bring([row(5, "old", "Conics/Circle/Area")]).report["points"] == 0
    bring("stem,tags\nname,Circle\nalias,ring\ncode,D1\n", "a.csv")
    assert [tags(bank)[stem] for stem in ("old", "name", "alias", "code")] == [["Shapes/Disc/Area"]] + [
        ["Shapes/Disc"]
    ] * 3


def test_a_merge_loses_no_tag_and_joins_namesakes(bank, bring, edit):
    old = point(bank, "Conics/Circle")
    edit("merge", "Conics/Circle", into_id="Shapes/Round")
    assert paths(bank) == ["Conics", "Shapes", "Shapes/Round", "Shapes/Round/Area", "Shapes/Square"]
    assert (tags(bank)["one"], tags(bank)["two"]) == (["Shapes/Round/Area"], ["Shapes/Round"])
    assert current_tree(bank)[old].aliases == ["Circle"]
    assert bring([row(5, "old", "Conics/Circle/Area")]).report["points"] == 0


def test_a_merge_into_the_parent_lifts_the_children(bank, edit):
    edit("merge", "Conics/Circle", into_id="Conics")
    assert (tags(bank)["one"], tags(bank)["two"]) == (["Conics/Area"], ["Conics", "Shapes/Round"])


def test_a_merge_keeps_the_person_s_tag_over_the_machine_s(bank, edit, teacher):
    four = question(bank, "four")
    add_machine_tags(bank=bank, points_by_question={four.pk: [point(bank, "Shapes/Round")]})
    Tag.objects.create(question=four, point_id=point(bank, "Shapes/Square"), origin="teacher", author=teacher)
    edit("merge", "Shapes/Square", into_id="Shapes/Round")
    assert list(four.tags.values_list("point", "origin")) == [(point(bank, "Shapes/Round"), "teacher")]
    assert question(bank, "four").status == "partial"


def test_a_merge_outdates_only_the_screens_of_questions_that_had_both_points(bank, edit):
    edit("merge", "Conics/Circle", into_id="Shapes/Round")
    assert [question(bank, stem).tags_version for stem in ("one", "two")] == [0, 1]


def test_a_screen_from_before_a_merge_saves_to_the_surviving_point(bank, edit, teacher):
    old = point(bank, "Shapes/Square")
    edit("merge", "Shapes/Square", into_id="Conics")
    set_tags(question=question(bank, "four"), point_ids=[old], author=teacher)
    assert tags(bank)["four"] == ["Conics"]


def test_retiring_keeps_the_tags_and_can_be_taken_back(bank, edit):
    before, area = tags(bank), point(bank, "Conics/Circle/Area")
    edit("retire", "Conics")
    assert current_tree(bank).in_use(area) is None and tags(bank) == before
    with pytest.raises(Refused, match="above it first"):
        edit("restore", "Conics/Circle")
    edit("restore", "Conics")
    assert current_tree(bank).in_use(area)


def test_reordering_and_adding(bank, edit):
    editing.add_point(bank=bank, author=None, name=" Kite ", parent_id=point(bank, "Shapes"))
    edit("reorder", "Shapes/Kite", steps=-1)
    edit("reorder", "Shapes/Round", steps=100)
    edit("reorder", "Shapes", steps=-100)
    assert paths(bank)[:4] == ["Shapes", "Shapes/Kite", "Shapes/Square", "Shapes/Round"]


def test_a_split_point_s_questions_go_back_with_their_tags(bank, edit):
    edit("requeue", "Conics/Circle")
    assert [question(bank, stem).status for stem in ("one", "two")] == ["complete", "partial"]
    assert tags(bank)["two"] == ["Conics/Circle", "Shapes/Round"]


@pytest.mark.parametrize(
    ("action", "path", "arguments", "cause"),
    [
        ("move", "Conics", {"parent_id": "Conics/Circle"}, "under itself"),
        ("move", "Conics/Circle/Area", {"parent_id": "Shapes/Round"}, "already a point"),
        ("merge", "Conics", {"into_id": "Conics/Circle"}, "into itself"),
        ("edit", "Conics", renamed("Shapes"), "already a point"),
        ("edit", "Conics", renamed(" "), "no name"),
    ],
)
def test_impossible_changes_are_refused(bank, edit, action, path, arguments, cause):
    before = paths(bank)
    with pytest.raises(Refused, match=cause):
        edit(action, path, **arguments)
    assert paths(bank) == before and not bank.tree_changes.exists()


def test_a_move_cannot_make_the_tree_too_deep(bring, edit):
    bring([row(9, "deep", deep := "/".join("abcdefghij"))])
    with pytest.raises(Refused, match="12 levels"):
        edit("move", "Conics", parent_id=deep)


def test_a_change_that_fails_half_way_changes_nothing(bank, edit):
    def fail(**_arguments):
        raise RuntimeError

    before = tags(bank), paths(bank)
    signals.points_merged.connect(fail)
    try:
        with pytest.raises(RuntimeError):
            edit("merge", "Conics", into_id="Shapes")
    finally:
        signals.points_merged.disconnect(fail)
    assert (tags(bank), paths(bank)) == before


def test_a_change_is_logged_with_what_it_touched(bank, edit):
    edit("move", "Conics/Circle", parent_id=None)
    change = bank.tree_changes.get()
    assert (change.path_before, change.path_after) == (["Conics", "Circle"], ["Circle"])
    assert (change.action, change.points, change.questions) == ("move", 2, 2)


def test_counts_leave_out_archived_questions(bank, edit):
    archived = question(bank, "two")
    archived.archived = True
    archived.save()
    bank.refresh_from_db()
    own, total = tag_counts(bank)
    assert (own[point(bank, "Shapes")], total[point(bank, "Shapes")], total[point(bank, "Conics")]) == (0, 2, 1)


def test_an_accepted_proposal_is_a_point_and_tags_its_question(bank, edit, teacher):
    asked = {"bank": bank, "author": teacher, "name": "Kites", "question": question(bank, "four")}
    proposal = propose(**asked)
    assert propose(**asked) == proposal
    accept_proposal(proposal=proposal, author=teacher, name="Kite", parent_id=point(bank, "Shapes"))
    assert tags(bank)["four"] == ["Shapes/Kite"]
    with pytest.raises(Refused, match="answered already"):
        decline_proposal(proposal=proposal)


def test_a_new_bank_starts_from_another_s_tree_and_is_then_its_own(bank, edit):
    edit("retire", "Conics")
    other = Bank.objects.create(name="Other")
    editing.copy_tree(bank=other, author=None, original=bank)
    assert [(node.path, node.retired) for node in current_tree(other)] == [
        (node.path, node.retired) for node in current_tree(bank)
    ]
    with pytest.raises(Refused, match="not in this bank"):
        editing.retire_point(bank=other, author=None, point_id=point(bank, "Shapes"))
    with pytest.raises(Refused, match="Only a bank with no"):
        editing.copy_tree(bank=other, author=None, original=bank)
