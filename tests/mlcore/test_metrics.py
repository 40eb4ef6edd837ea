import pytest

from mlcore import metrics
from mlcore.metrics import Outcome

A, B, C, D = ("x", "a"), ("x", "b"), ("y", "c"), ("y",)
OUTCOMES = [Outcome({A, B}, [A, C, B], {A, C}, 0.9), Outcome({C}, [A, C], set(), 0.3), Outcome({D}, [], set())]


def test_the_overall_figures_of_a_worked_example():
    expected = {
        **{"P@1": 1 / 3, "R@1": 1 / 6, "F1@1": 2 / 9, "P@2": 1 / 3, "R@2": 1 / 2, "F1@2": 2 / 5},
        **{"P@3": 1 / 3, "R@3": 2 / 3, "F1@3": 4 / 9, "P@5": 1 / 5, "R@5": 2 / 3, "F1@5": 4 / 13},
        **{
            "micro_P": 1 / 2,
            "micro_R": 1 / 4,
            "micro_F1": 1 / 3,
            "macro_P": 1 / 4,
            "macro_R": 1 / 4,
            "macro_F1": 1 / 4,
        },
        **{"ece": 0.2, "skill": 0.8, "edits": 4 / 3, "hamming": 1 / 3, "answered": 2 / 3},
    }
    assert metrics.summary(OUTCOMES, 4) == pytest.approx(expected)


def test_each_point_and_each_level():
    assert metrics.by_point(OUTCOMES) == {A: (1, 1, 1, 1), B: (1, 0, 0, 0), C: (1, 0, 0, 0), D: (1, 0, 0, 0)}
    levels = metrics.by_level(OUTCOMES)
    assert [levels[level]["questions"] for level in (1, 2)] == [3, 2]
    assert [levels[level]["R@2"] for level in (1, 2)] == pytest.approx([2 / 3, 3 / 4])
