"""What the default tagger does beyond the other recipes."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

from mlcore import recipes
from mlcore.blend import heat, ridge
from mlcore.blend.grams import Reading
from mlcore.blend.knowledge import Knowledge
from mlcore.questions import Example, Point, Question
from mlcore.tree import Tree

LOGARITHMS = Point(900, None, "Logarithms")
ABOUT_LOGS = Question(r"Evaluate $\log_{2} 32$.")


def best(model, question):
    return model.suggest([question], explain=True)[0].suggestions[0]


def learn(bank):
    return Knowledge.learn(Tree(bank.points), bank.train, lambda done: None)


@pytest.mark.parametrize("common", [3, 1000])
def test_the_memory_is_kernel_ridge_regression_and_leaves_one_out_exactly(common, starter, monkeypatch):
    monkeypatch.setattr(ridge, "COMMON", common)
    knowledge, fitted = learn(starter)
    x, y = fitted.remembered, fitted.tags.toarray()
    kernel = (x @ x.T).toarray()

    def solved(rows):
        return np.linalg.solve(kernel[np.ix_(rows, rows)] + ridge.PENALTY * np.eye(len(rows)), y[rows])

    new = knowledge.vocabulary.vectors(Reading([one.question for one in starter.test]).present)
    everyone = np.arange(len(y))
    assert knowledge.memory.recall(new).scores == pytest.approx((new @ x.T) @ solved(everyone), abs=0.005)
    [left_out] = fitted.left_out(everyone[:5])
    for row, scores in enumerate(left_out.recall.scores):
        others = np.delete(everyone, row)
        assert scores == pytest.approx(kernel[row, others] @ solved(others), abs=0.005)


def test_a_bank_larger_than_the_memory_is_all_learnt_from(starter, train, monkeypatch):
    monkeypatch.setattr(ridge, "REMEMBERED", 40)
    model = train("default", epochs=1)
    assert len(model.knowledge.memory.questions) == 40
    assert model.knowledge.memory.tags.sum(0).all()
    forgotten = [one for one in starter.train if one.id not in model.knowledge.memory.questions]
    assert starter.score(model, forgotten)["P@1"] > 0.7


def test_the_tokens_shares_add_up_to_the_memorys_score(starter, monkeypatch):
    monkeypatch.setattr(ridge, "COMMON", 3)
    monkeypatch.setattr(heat, "LEAST_PULL", 0)
    knowledge, _ = learn(starter)
    reading = Reading([Question("$ $"), *(one.question for one in starter.test)], located=True)
    vectors = knowledge.vocabulary.vectors(reading.present)
    recall = knowledge.memory.recall(vectors)
    points = np.tile(knowledge.labels, (len(reading), 1))
    pull = np.stack([recall.scores.clip(heat.LEAST_SCORE), 0 * points, 0 * points])
    scored = recall, knowledge.matches(vectors), heat.carriers(knowledge, recall.likeness, points)
    shares = heat.shares(knowledge, reading, vectors, scored, points, pull)
    assert np.add.reduceat(shares[:-1], reading.starts[1:-1]) == pytest.approx(recall.scores[1:], abs=1e-4)


def test_the_network_counts_in_the_confidence_and_in_the_heat(train, starter):
    model, question = train("default", epochs=2), starter.test[0].question
    model.reader.mix = np.array([1.0, 0.0, 0.0])
    unheard = best(model, question)
    model.reader.mix = np.array([1.0, 0.3, 0.0])
    heard = best(model, question)
    assert (
        heard.point == unheard.point and heard.confidence != unheard.confidence and heard.evidence != unheard.evidence
    )


@pytest.mark.parametrize(
    ("stem", "name"),
    [
        (r"$\log_{2} 32$", "Logarithms"),
        ("甲、乙两车同时出发，速度是每小时60千米。", "行程问题"),
        ("How long is the hypotenuse?", "Pythagoras"),
        ("用勾股定理求边长。", "Pythagoras"),
    ],
)
def test_day_one_guesses_come_from_names_descriptions_aliases_and_cues(stem, name):
    points = [
        LOGARITHMS,
        Point(1, None, "行程问题"),
        Point(2, None, "Pythagoras", "Finding a hypotenuse", ("勾股定理",)),
    ]
    guess = best(recipes.train("names", points, []), Question(stem))
    assert {point.id: point.name for point in points}[guess.point] == name
    assert guess.guess and not guess.ticked and guess.evidence


def test_the_first_decision_counts():
    points = [LOGARITHMS, Point(1, None, "Unit 7")]
    example = Example(5, Question("Share 12 sweets among 3 children."), frozenset({1}))
    first = best(recipes.train("names", points, [example]), Question("Share 20 sweets among 5 children."))
    assert (first.point, first.guess, first.similar) == (1, False, (5,))


def test_a_refresh_takes_in_new_points_and_decisions_and_leaves_the_old_model_alone(trained, starter):
    model, points = trained("default"), [*starter.points, LOGARITHMS]
    before = model.suggest([ABOUT_LOGS])
    guesses = model.refresh(points, starter.train).suggest([ABOUT_LOGS], top=3)[0].suggestions
    assert [one.guess for one in guesses if one.point == 900] == [True]
    decided = [Example(700 + n, Question(rf"Evaluate $\log_{{{n}}} {n**3}$."), frozenset({900})) for n in (3, 4)]
    refreshed = model.refresh(points, starter.train + decided)
    assert best(refreshed, ABOUT_LOGS)[::3] == (900, False)
    assert set(best(refreshed, ABOUT_LOGS).similar) == {703, 704}
    assert refreshed.reader is model.reader and model.suggest([ABOUT_LOGS]) == before


def test_a_refresh_never_suggests_a_point_that_has_gone(trained, starter):
    question = starter.train[0].question
    gone = best(trained("default"), question).point
    refreshed = trained("default").refresh([one for one in starter.points if one.id != gone], starter.train)
    assert gone not in [one.point for one in refreshed.suggest([question], top=99)[0].suggestions]


def test_a_partly_tagged_question_says_nothing_against_its_other_points(starter):
    example, points = starter.train[0], [*starter.points, LOGARITHMS]
    [point, *_] = example.points

    def confidence(complete):
        others = [Example(700 + n, example.question, frozenset({900}), complete) for n in range(3)]
        suggested = recipes.train("names", points, starter.train + others).suggest([example.question])[0].suggestions
        return next(one.confidence for one in suggested if one.point == point)

    assert confidence(complete=False) > confidence(complete=True) + 0.2


def test_a_wrong_tag_is_doubted_and_the_right_one_offered(starter):
    copies = [replace(one, id=1000 * n + one.id) for n in range(3) for one in starter.train]
    wrong = replace(copies[0], points=copies[30].points)
    model = recipes.train("default", starter.points, [wrong, *copies[1:]], settings={"epochs": 1})
    doubt = model.findings.doubts[0]
    assert doubt.question == wrong.id and doubt.point in wrong.points and doubt.rival in copies[0].points


def test_the_chapter_is_named_when_its_points_cannot_be_told_apart():
    points = [Point(1, None, "A"), Point(2, None, "B"), *(Point(n, 1, f"A{n}") for n in (3, 4, 5)), Point(6, 2, "B6")]
    alike = [Example(n, Question("Find the area of the circle."), frozenset({3 + n % 3})) for n in range(9)]
    others = [Example(n, Question("Roll two dice together."), frozenset({6})) for n in range(9, 20)]
    model = recipes.train("names", points, alike + others)
    unsure, sure = model.suggest([alike[0].question, others[0].question])
    assert unsure.chapter.point == 1 and not any(one.ticked for one in unsure.suggestions)
    assert sure.chapter is None and sure.suggestions[0].ticked


def test_a_bare_stem_a_lone_formula_and_a_very_long_question_are_tagged(trained, starter):
    example = starter.train[0]
    for stem in (example.question.stem, f"{example.question.stem} " * 5000):
        assert best(trained("default"), Question(stem)).point in example.points
    assert best(trained("default"), Question(r"$\frac{1}{2}+\frac{1}{3}$")).evidence
    for formula in ("$-5b-17b$", "$|-13|$", "62%"):
        assert trained("default").suggest([Question(formula)])[0].suggestions, formula


def test_chunks_side_by_side_give_the_same_suggestions_in_order(trained, starter):
    model, questions = trained("default"), [one.question for one in starter.train]
    alone = [one.suggestions[0] for one in model.suggest(questions, explain=True)]
    with threadpool_limits(2):
        threads = torch.get_num_threads()
        together = [one.suggestions[0] for one in model.suggest(questions * 8, explain=True)]
        assert torch.get_num_threads() == threads
    assert [one.point for one in together] == [one.point for one in alone] * 8
    assert [one.confidence for one in together] == pytest.approx([one.confidence for one in alone] * 8, abs=1e-4)
