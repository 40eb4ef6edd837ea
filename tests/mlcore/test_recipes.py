"""What every recipe promises."""

import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore import recipes, storage
from mlcore.errors import ModelError, TooFewExamples
from mlcore.questions import Question

EVERY = pytest.mark.parametrize("recipe", recipes.RECIPES)
KINDS = pytest.mark.parametrize("recipe", ["default", "names", "labs", "bdlan"])
PIECES = [*"$${}^_\\ \n~１x+2，题", r"\frac", "<b>", "😀", "\ud800", "\0", "fraction", r"\begin{cases}"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def scores(predictions):
    return [{one.point: one.confidence for one in prediction.suggestions} for prediction in predictions]


def questions(bank):
    return [example.question for example in bank.test]


@EVERY
def test_a_recipe_learns(recipe, trained, starter):
    assert starter.score(trained(recipe), starter.train)["P@1"] > 0.5  # chance is under 0.1


@EVERY
def test_a_saved_model_says_the_same(recipe, trained, starter, tmp_path):
    trained(recipe).save(tmp_path)
    loaded = recipes.load(tmp_path)
    assert loaded.recipe == recipe
    assert loaded.suggest(questions(starter), explain=True) == trained(recipe).suggest(questions(starter), explain=True)


@KINDS
def test_scores_do_not_depend_on_the_batch(recipe, trained, starter):
    model, asked = trained(recipe), questions(starter)
    together = scores(model.suggest([Question("$x+1$ and " * 300), *asked], top=99))[1:]
    for question, expected in zip(asked, together, strict=True):
        assert scores(model.suggest([question], top=99))[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("recipe", "changes"), [("default", {}), ("labs", {"formulas": "embed"}), ("bdlan", {})])
def test_the_seed_decides_the_model(recipe, changes, train, starter):
    first, again, other = (train(recipe, seed, epochs=1, **changes).suggest(questions(starter)) for seed in (1, 1, 2))
    assert first == again != other


@KINDS
def test_evidence_is_specific_and_reaches_inside_formulas(recipe, trained):
    question = Question("😀 Solve the equation $2x^{2}+3x=5$.", ("$x=1$",), "Add the fractions.")
    first, second = trained(recipe).suggest([question], explain=True)[0].suggestions[:2]
    texts = dict(question.fields())
    shaded = {texts[span.field][span.start : span.end] for span in first.evidence + second.evidence}
    assert shaded & {"x", "2", "^", "+", "=", "3", "5"}
    assert shaded <= {*"😀2x^+3=5.1", "Solve", "the", "equation", "Add", "fractions"}
    assert first.evidence != second.evidence
    assert max(span.weight for span in first.evidence) == 1


@KINDS
@settings(max_examples=40)
@given(asked=st.lists(st.builds(Question, TEXTS, st.lists(TEXTS, max_size=2).map(tuple), TEXTS), max_size=3))
def test_any_text_gets_ordered_suggestions_with_evidence_inside_it(recipe, trained, asked):
    predictions = trained(recipe).suggest(asked, top=3, explain=True)
    for question, prediction in zip(asked, predictions, strict=True):
        confidences = [one.confidence for one in prediction.suggestions]
        assert confidences == sorted(confidences, reverse=True) and all(0 <= one <= 1 for one in confidences)
        for span in (span for one in prediction.suggestions for span in one.evidence):
            assert 0 <= span.start < span.end <= len(dict(question.fields())[span.field]) and 0 < span.weight <= 1


@pytest.mark.parametrize("recipe", ["default", "names", "labs"])
@pytest.mark.parametrize("stem", ["", "  ", "?!", "Какая сегодня погода в городе?"])
def test_a_question_with_nothing_known_in_it_gets_no_suggestion(recipe, stem, trained):
    assert trained(recipe).suggest([Question(stem)], explain=True)[0].suggestions == ()


def test_too_few_questions_are_counted(starter):
    with pytest.raises(TooFewExamples, match="needs 13 more"):
        recipes.train("default", starter.points, starter.train[:7])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hiden": "3"}, "no setting called hiden"),
        ({"hidden": "big"}, "whole number"),
        ({"rate": "nan"}, "between"),
        ({"formulas": "keep"}, "one of embed, text, drop"),
        ({"attention": "perhaps"}, "true or false"),
    ],
)
def test_a_bad_setting_is_named(changes, message, train):
    with pytest.raises(ModelError, match=message):
        train("labs", **changes)


def test_progress_only_rises_and_can_cancel(starter):
    seen = []

    def progress(done):
        seen.append(done)
        if done > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        recipes.train("default", starter.points, starter.train, progress=progress)
    assert seen == sorted(seen)


@pytest.mark.parametrize("file", storage.FILES)
def test_a_damaged_model_is_refused(file, trained, tmp_path):
    trained("names").save(tmp_path)
    content = bytearray((tmp_path / file).read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / file).write_bytes(content)
    with pytest.raises(ModelError, match="damaged"):
        recipes.load(tmp_path)


def test_a_model_from_a_later_release_is_refused(trained, tmp_path):
    trained("names").save(tmp_path)
    manifest = tmp_path / storage.MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": storage.FORMAT + 1}))
    with pytest.raises(ModelError, match="newer"):
        recipes.load(tmp_path)


def test_guessing_from_names_loads_neither_torch_nor_django():
    script = """
import sys
from mlcore import recipes, questions
model = recipes.train("names", [questions.Point(1, None, "Fractions")], [])
print(model.suggest([questions.Question("A fraction")])[0].suggestions[0].point, {"torch", "django"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 set()\n"
