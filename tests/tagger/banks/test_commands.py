import json

import pytest
from django.core.management import CommandError, call_command

from questionbank.models import Bank, Question
from tests.banks import lines, row, tags


@pytest.fixture
def run(db, tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds a.csv, and gives what it printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("id,wording,tags\n1,One?,A > B\n2,,A\n3,Three?,C\n")

    def run(line):
        call_command(*line.split())
        return capsys.readouterr()

    return run


def test_import_and_export_use_the_default_bank(run, tmp_path):
    rows = [row(1, "一", "甲/乙", options=["x"], answer="A", solution="", extra={"grade": 7})]
    (tmp_path / "in.jsonl").write_text(lines(*rows), encoding="utf-8")
    printed = run("import_bank in.jsonl")
    assert printed.out.startswith("default: 1 question added, 2 new points") and "Reading the file" in printed.err
    run("export_bank out.jsonl")
    assert [json.loads(line) for line in (tmp_path / "out.jsonl").read_bytes().splitlines()] == rows


def test_a_dry_run_shows_the_guesses_and_leaves_nothing(run):
    printed = run("import_bank a.csv --dry-run --column wording=stem --bank new")
    assert "column “tags”: tags" in printed.out and "new point: A > B" in printed.out
    assert "Rejected: line 3: The question has no stem." in printed.err
    assert not Bank.objects.exists() and not Question.objects.exists()


def test_rejected_rows_are_saved_and_a_chapter_is_exported(run, tmp_path):
    run("import_bank a.csv --column wording=stem --rejected bad.csv")
    assert tags(Bank.objects.get()) == {"One?": ["A/B"], "Three?": ["C"]}
    assert "The question has no stem." in (tmp_path / "bad.csv").read_text()
    assert "Exported 1 question " in run("export_bank a.xlsx --point A").err
    run("export_bank tree.txt --tree")
    assert "3 new points" in run("import_bank tree.txt --tree --bank other").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import_bank a.csv --bank new", "Say which of these does: “id”, “wording”, “tags”. Add --column HEADING=stem"),
        ("import_bank a.csv --column wording=title", "must be one of: id, stem"),
        ("import_bank a.csv --column words=stem --column wording=stem", "no column called “words”"),
        ("import_bank missing.csv", "cannot be opened"),
        ("export_bank a.csv --bank other", "no bank called"),
        ("export_bank a.csv --point Nowhere", "not one point"),
        ("export_bank a.pdf", "must end in one of"),
        ("export_bank missing/a.csv", "cannot be written"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, tmp_path, line, cause):
    before = (tmp_path / "a.csv").read_bytes()
    with pytest.raises(CommandError, match=cause):
        run(line)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("a.csv", before)]
    assert not Question.objects.exists() and not Bank.objects.filter(name="new").exists()
