"""An import that changes too many questions for one transaction."""

import pytest

from questionbank.importing import rewriting
from questionbank.importing.run import new_import, run_import
from questionbank.importing.undo import undo_import
from questionbank.tags import settle_point
from tests.banks import contents, lines, paths, point, question, row, tags

OLD = [row(n, f"Question {n}", *["Old"] * (n % 2), grade=7) for n in range(9)]
NEW = [row(n, f"Question {n}!", f"New/{n % 3}", grade=8) for n in range(10)]


@pytest.fixture
def run(bank, bring, tmp_path, monkeypatch):
    """Imports NEW over OLD, and calls `midway` when four questions have been changed."""
    monkeypatch.setattr(rewriting, "AT_ONCE", 3)
    monkeypatch.setattr(rewriting, "PIECE", 2)
    bring(OLD)
    (path := tmp_path / "bank.jsonl").write_text(lines(*NEW))

    def run(midway):
        def progress(share, note):
            if note == "Changing questions" and share == 4 / 9:
                midway()

        run_import(batch := new_import(bank=bank, name=path.name), path=path, progress=progress)
        return batch

    return run


def cancel():
    raise InterruptedError


def test_all_are_changed_and_all_can_be_undone(bank, run):
    before, midway = contents(bank), []
    batch = run(lambda: midway.extend(tags(bank).values()))
    assert midway == [["New/0"], ["New/1"], ["New/2"], ["New/0"], [], ["Old"], [], ["Old"], []]
    assert tags(bank) == {f"Question {n}!": [f"New/{n % 3}"] for n in range(10)}
    assert not bank.entries.exists()
    assert undo_import(batch) == (1, 0, 9)
    assert (contents(bank), paths(bank), bank.entries.count()) == (before, ["Old"], 5)


def test_a_cancelled_one_puts_back_what_it_had_changed(bank, run):
    before = contents(bank)
    with pytest.raises(InterruptedError):
        run(cancel)
    assert (contents(bank), paths(bank), bank.points.count(), bank.entries.count()) == (before, ["Old"], 1, 5)


def test_a_question_that_a_teacher_worked_on_meanwhile_loses_no_tag(bank, run, teacher):
    def confirm_and_cancel():
        changed = question(bank, "Question 1!").pk
        settle_point(bank=bank, point_id=point(bank, "Old"), confirmed=[changed], rejected=[], author=teacher)
        cancel()

    with pytest.raises(InterruptedError):
        run(confirm_and_cancel)
    assert tags(bank)["Question 1"] == ["New/1", "Old"]
    assert paths(bank) == ["Old", "New", "New/1"]
