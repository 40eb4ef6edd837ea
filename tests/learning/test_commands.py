import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from questionbank.tree_editing import add_point
from tagger.learning import versions
from tagger.learning.models import Prediction

STEM = "𝑥 Solve the equation $4x+1=9$."


def run(*words, bank="Algebra"):
    out = StringIO()
    call_command(*map(str, words), "--bank", bank, stdout=out, stderr=StringIO())
    return out.getvalue()


@pytest.fixture
def asked(tmp_path):
    path = tmp_path / "asked.jsonl"
    rows = [{"id": "7", "stem": STEM, "knowledge_points": [["Ignored"]]}, {"id": "8", "stem": "Area of circles"}]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_train_says_the_version_and_whether_it_went_live(demo_bank):
    assert run("train", "--set", "epochs=1").startswith("Trained model 1. It went live.")
    assert run("train", "--recipe", "names").startswith("Trained model 2. It did not go live.")
    assert run("train", "--recipe", "names", "--live").startswith("Trained model 3. It went live.")
    assert run("refresh") == "Model 3.1 is live.\n"


def test_suggest_prints_a_line_for_each_question_and_stores_nothing(demo_bank, asked):
    run("train", "--set", "epochs=1")
    first, second = map(json.loads, run("suggest", asked, "--top", 2, "--explain").splitlines())
    assert (first["id"], second["id"], len(first["suggestions"])) == ("7", "8", 2)
    best = first["suggestions"][0]
    assert best["path"] == ["Algebra", "Equations", "Linear equations"]
    assert best["confidence"] >= first["suggestions"][1]["confidence"]
    assert {STEM[span["start"] : span["end"]] for span in best["evidence"]} & {"Solve", "equation"}
    assert "evidence" not in run("suggest", asked, "--model", 1)
    assert not Prediction.objects.exists()


def test_with_a_tree_alone_the_commands_guess(bank, asked):
    for name in ("Circles", "Equations"):
        add_point(bank=bank, author=None, name=name)
    lines = run("suggest", asked)
    assert [json.loads(line)["suggestions"][0]["path"] for line in lines.splitlines()] == [["Equations"], ["Circles"]]
    assert versions.live_version(bank) is None
    assert run("train").startswith("Training needs 20 more tagged questions. Until then, model 1 is live")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["train", "--set", "epochs"], "KEY=VALUE"),
        (["train", "--set", "epochs=many"], "must be a whole number"),
        (["train", "--set", "colour=red"], "no setting called colour"),
        (["train", "--seed", "-1"], "seed must be between"),
        (["train", "--recipe", "labs"], "no knowledge points"),
        (["suggest", "any.jsonl", "--top", "0"], "at least 1"),
        (["suggest", "any.jsonl", "--model", "9"], "There is no model 9"),
    ],
)
def test_a_mistake_is_named(bank, words, reason):
    with pytest.raises(CommandError, match=reason):
        run(*words)


def test_an_unknown_bank_lists_those_that_exist(bank):
    with pytest.raises(CommandError, match=r"no bank called Algbra\. Banks: Algebra"):
        run("train", bank="Algbra")


def test_evaluate_scores_the_files_complete_questions(demo_bank, tmp_path):
    run("train", "--recipe", "names")
    linear, quadratic = (["Algebra", "Equations", f"{kind} equations"] for kind in ("Linear", "Quadratic"))
    tags = [{"knowledge_points": [linear]}, {"knowledge_points": [quadratic]}, {}]
    tags.append({"knowledge_points": [quadratic], "tags_complete": False})
    (path := tmp_path / "tagged.jsonl").write_text("\n".join(json.dumps({"stem": STEM} | own) for own in tags))
    report = json.loads(run("evaluate", path))
    assert (report["questions"], report["untagged"], report["P@1"], report["R@5"]) == (2, 2, 50, 100)
    assert [level["P@1"] for level in report["levels"]] == [100, 100, 50]
    assert {tuple(point["path"]): point["questions"] for point in report["points"]} == {(*linear,): 1, (*quadratic,): 1}
    assert "points" not in json.loads(run("evaluate", path, "--overall"))
