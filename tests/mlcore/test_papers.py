"""How the papers' recipes read a question."""

import numpy as np
import pytest
from gensim.models import KeyedVectors

from mlcore import recipes
from mlcore.errors import ModelError
from mlcore.experiments.bdlan import ABLATIONS
from mlcore.papers import encoders, word_vectors, words
from mlcore.papers.tangent import FormulaVectors
from mlcore.questions import Question


@pytest.mark.parametrize(
    ("treatment", "expected"),
    [
        ("embed", ["已知", "函数", "x^{2}", "is", "even"]),
        ("text", ["已知", "函数", "x", "^", "2", "is", "even"]),
        ("drop", ["已知", "函数", "is", "even"]),
    ],
)
def test_the_three_treatments_of_formulas(treatment, expected):
    assert [word.text for word in words.read(Question("已知函数$x^{2}$ is Even"), treatment)] == expected


def test_formula_vectors_follow_the_layout_and_not_the_spelling():
    vectors = FormulaVectors.learn(["x^2+1", r"\frac{a}{b}", "y=x^2-3x", r"\sqrt{x+1}"], 16, seed=0)
    assert np.array_equal(vectors.of("x^{2}"), vectors.of("{{x}^{2}}"))
    assert np.array_equal(vectors.of("x^{2}"), vectors.of("x^2"))
    assert not np.allclose(vectors.of("x^2"), vectors.of("x_2"))
    assert vectors.of(r"\oint_\gamma \zeta").any()


def test_embedded_formulas_survive_saving(train, tmp_path):
    model, asked = train("labs", formulas="embed", epochs=2), [Question(r"$\frac{7}{q}$"), Question("$q^7$")]
    model.save(tmp_path)
    first, second = model.suggest(asked)
    assert first != second
    assert recipes.load(tmp_path).suggest(asked) == [first, second]


@pytest.mark.parametrize("form", ["word2vec.txt", "word2vec.bin", "glove.txt"])
def test_pretrained_vectors_are_used_and_stay_frozen(form, train, tmp_path):
    given, file = KeyedVectors(6), str(tmp_path / form)
    given.add_vectors(["The", "函数", "unseen"], np.arange(18).reshape(3, 6) / 16)
    given.save_word2vec_format(file, binary=form.endswith("bin"), write_header=form != "glove.txt")
    model = train("labs", vectors=file, epochs=1)
    for word, spelt in [("the", "The"), ("函数", "函数"), ("unseen", "unseen")]:
        assert model.network.words.weight[model.vocabulary[word]].tolist() == given[spelt].tolist()
    assert train("bdlan", vectors=file, reading="fixed", epochs=1).network.labels.shape[1] == 6


def test_a_file_that_is_not_word_vectors_is_refused_without_being_quoted(tmp_path):
    (tmp_path / "notes").write_text("the password is hunter2\n")
    with pytest.raises(ModelError, match="cannot be read as word vectors") as refusal:
        word_vectors.read(str(tmp_path / "notes"))
    assert "password" not in str(refusal.value)


def test_an_encoder_that_cannot_be_loaded_is_named(train, tmp_path):
    with pytest.raises(ModelError, match=f"encoder {tmp_path} cannot be loaded"):
        train("bdlan", encoder=str(tmp_path))


def test_the_default_encoder_follows_the_language():
    assert encoders.for_bank([Question("求函数的值域"), Question("$x=1$")]) == encoders.MULTILINGUAL
    assert encoders.for_bank([Question("Find the range")]) == encoders.ENGLISH


def test_word_pieces_lead_back_to_the_stored_text(encoder):
    stem, tokenizer = r"😀 Solveeee $\dfrac{1}{x}$ 函数", encoders.fetch(encoder)[1]
    [encoded] = encoders.encode(tokenizer, [Question(stem, (), "the")], 64)
    assert [stem[start:end] for field, start, end in encoded.spans if field == "stem"][-6:] == [
        *("Solveeee", r"\dfrac", "1", "x", "函", "数")
    ]
    assert encoded.spans[-1] == ("solution", 0, 3)
    assert len(encoded.owners) > len(encoded.spans) + 2 and encoded.owners[0] == encoded.owners[-1] == -1


@pytest.mark.parametrize("changes", [*list(ABLATIONS.values())[1:], {"tune": "always"}])
def test_each_ablation_changes_bdlan_and_can_be_saved(changes, train, trained, starter, tmp_path):
    model, asked = train("bdlan", epochs=1, **changes), [starter.test[0].question]
    model.save(tmp_path)
    assert recipes.load(tmp_path).suggest(asked) == model.suggest(asked) != trained("bdlan", epochs=1).suggest(asked)
