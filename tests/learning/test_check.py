"""The check before a model goes live."""

import json
import random
from uuid import uuid4

import pytest

from mlcore.questions import Example, Question
from mlcore.suggestions import Prediction, Suggestion
from questionbank.importing.run import import_file
from questionbank.models import Tag
from questionbank.tree import current_tree
from tagger.learning import check, files, service, training, versions
from tagger.learning.models import Verdict
from tagger.review.models import Decision

TOPICS = ["circle", "ratio", "prime", "angle", "vector", "matrix", "limit", "median", "cube", "slope", "area", "root"]


def filler(draw):
    return " ".join("".join(draw.choices("bcdfghjklmnpqrstvwxz", k=5)) for _word in range(4))


@pytest.fixture
def add(bank, tmp_path):
    """Imports tagged questions. Each is told by a word that is not its point's name, among others that mean nothing."""
    draw = random.Random(0)

    def add_(count):
        rows = [
            {"stem": f"{filler(draw)} {topic} {filler(draw)}", "knowledge_points": [[f"P{TOPICS.index(topic)}"]]}
            for topic in draw.choices(TOPICS, k=count)
        ]
        path = tmp_path / f"{draw.random()}.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return set(import_file(bank=bank, path=path).questions.values_list("pk", flat=True))

    return add_


def example(number, stem, complete=True):
    return Example(number, Question(stem), frozenset({1}), complete)


def test_only_new_complete_questions_of_this_bank_are_held_out():
    stems = ["Find the radius", "Is 7 prime?", "Solve for x", "What is a median", "Name this shape"]
    examples = [example(n, stem, complete=n != 3) for n, stem in zip([1, 2, 3, -4, 5], stems, strict=True)]
    assert {one.id for one in check.hold_out(examples, {1}, spare=99, seed=0)} == {2, 5}
    assert len(check.hold_out(examples, {1}, spare=1, seed=0)) == 1


def test_a_stem_that_ends_as_it_begins_is_no_copy_of_itself():
    one = example(1, "Find the remainder, 7. Add up both. Find the remainder, 9.")
    assert check.hold_out([one], set(), spare=9, seed=0) == [one]


@pytest.mark.parametrize("seed", range(5))
def test_near_copies_stay_on_one_side(seed):
    draw = random.Random(seed)
    families = [f"{filler(draw)} {{}} {filler(draw)}" for _family in range(100)]
    examples = [example(n + 1, families[n % 100].format(draw.randrange(10**6))) for n in range(400)]
    held = {one.id for one in check.hold_out(examples, set(range(1, 21)), spare=400, seed=seed)}
    assert 150 < len(held) <= 190
    assert not {number % 100 for number in held} & {one.id % 100 for one in examples if one.id not in held}


def test_the_winner_gets_the_questions_that_neither_model_saw(bank, add, train, refresh, monkeypatch):
    old = add(80)
    train(bank)
    new = add(40)
    assert refresh(bank).examples == 120
    remembered, compare = [], check.compare

    def spy(bank, held, *, live, new):
        remembered.extend(set(model.knowledge.memory.questions.tolist()) for model in (live, new))
        return compare(bank, held, live=live, new=new)

    monkeypatch.setattr(check, "compare", spy)
    second = train(bank)
    assert remembered == [old, old]
    assert (second.verdict, second.comparison["questions"]) == (Verdict.NO_WORSE, 40)
    assert files.taught(second.folder) == old | new
    assert versions.live_version(bank) == second


def test_a_winner_that_missed_only_a_few_takes_them_in_by_a_refresh(bank, add, train):
    old = add(80)
    train(bank)
    new = add(3)
    second = train(bank)
    assert (second.verdict, files.taught(second.folder)) == (Verdict.SAME_RECIPE, old)
    assert set(files.load(second.folder).knowledge.memory.questions.tolist()) == old | new


def test_a_worse_model_stays_off_unless_it_is_forced(bank, add, train):
    add(80)
    first = train(bank)
    add(40)
    assert train(bank, "basic", rate=1e-7).verdict == Verdict.WORSE
    assert versions.live_version(bank) == first
    assert train(bank, "basic", live=True, rate=1e-7) == versions.live_version(bank)


def test_another_recipe_needs_new_decisions_to_prove_itself_on(bank, add, train):
    add(40)
    first = train(bank)
    assert train(bank, "names").verdict == Verdict.UNPROVEN
    assert versions.live_version(bank) == first


def test_a_model_from_spoilt_tags_stays_off_though_nothing_is_new(bank, add, train):
    add(120)
    first = train(bank)
    points, draw = [node.id for node in current_tree(bank)], random.Random(0)
    for tag in Tag.objects.all():
        tag.point_id = draw.choice(points)
        tag.save()
    assert train(bank).verdict == Verdict.FELL
    assert versions.live_version(bank) == first


def test_an_admins_choice_during_a_training_stands(bank, add, train, monkeypatch):
    add(40)
    first, _second = train(bank), train(bank)
    made = training.train
    monkeypatch.setattr(training, "train", lambda *given: (made(*given), service.roll_back(first))[0])
    assert train(bank).verdict == Verdict.OVERTAKEN
    assert versions.live_version(bank) == first


class Scripted:
    """A model that puts each question's point at the rank given for it, counting from 0."""

    def __init__(self, points, ranks):
        self.right, *self.wrong = points
        self.ranks = ranks

    def suggest(self, questions, top):
        rankings = ([*self.wrong[:rank], self.right] for rank in self.ranks)
        return [Prediction(tuple(Suggestion(point, 0.5, False) for point in ranking)) for ranking in rankings]


def compared(bank, user, ids, live_ranks, new_ranks, accepted):
    points = [node.id for node in current_tree(bank)]
    common = {"bank": bank, "user": user, "action": "save", "revision": 1, "tags_before": {}, "tags_version": 1}
    shown = [[points[0] if accepted else points[1], 0.9, True]]
    Decision.objects.bulk_create(
        Decision(question_id=pk, token=uuid4(), shown=shown, chosen=points[:1], **common) for pk in ids
    )
    held = [Example(pk, Question(""), frozenset(points[:1])) for pk in ids]
    return check.compare(bank, held, live=Scripted(points, live_ranks), new=Scripted(points, new_ranks))


def test_teachers_who_accept_everything_do_not_freeze_the_model_that_showed_it(bank, add, admin):
    ids, shown_first = add(200), [0] * 200
    other = [0] * 140 + [1] * 35 + [2] * 15 + [5] * 10  # agrees on 70% of first suggestions
    assert not compared(bank, admin, ids, shown_first, other, accepted=True).worse
    assert compared(bank, admin, ids, shown_first, other, accepted=False).worse
    assert compared(bank, admin, ids, shown_first, [0] * 140 + [5] * 60, accepted=True).worse


def test_one_unlucky_question_is_noise(bank, add, admin):
    assert not compared(bank, admin, sorted(add(60))[:1], [0], [9], accepted=False).worse
