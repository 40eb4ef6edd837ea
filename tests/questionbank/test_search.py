import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from questionbank.search import search_points
from questionbank.tree import current_tree
from questionbank.tree_editing import add_point, retire_point
from tests.banks import point

POINTS = [
    {"path": ["Algebra", "Quadratic equations", "Completing the square"]},
    {"path": ["Algebra", "Linear equations"], "code": "8.EE.C.7", "description": "Collect like terms."},
    {"path": ["Geometry", "Square"]},
    {"path": ["Geometry", "Pythagoras' theorem"], "aliases": ["Gougu rule"]},
    {"path": ["圆锥曲线", "双曲线", "离心率"]},
    {"path": ["圆锥曲线", "椭圆", "离心率"]},
    {"path": ["函数", "函数的奇偶性"]},
    {"path": ["函数", "二次函数的最值"]},
]


@pytest.fixture
def find(bank, bring):
    bring(POINTS, of_tree=True)
    return lambda query: current_tree(bank) and ["/".join(node.path) for node in search_points(bank, query)]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("square", "Geometry/Square"),
        ("SQ alg", "Algebra/Quadratic equations/Completing the square"),
        ("equations linear", "Algebra/Linear equations"),
        ("qaudratic", "Algebra/Quadratic equations"),
        ("pythagorus", "Geometry/Pythagoras' theorem"),
        ("gougu", "Geometry/Pythagoras' theorem"),
        ("8.ee.c.7", "Algebra/Linear equations"),
        ("like terms", "Algebra/Linear equations"),
        ("square zzzz", "Geometry/Square"),
        ("椭圆 离心率", "圆锥曲线/椭圆/离心率"),
        ("椭圆的离心率", "圆锥曲线/椭圆/离心率"),
        ("shuangquxian", "圆锥曲线/双曲线"),
        ("shuang qu", "圆锥曲线/双曲线"),
        ("shuagnquxian", "圆锥曲线/双曲线"),
        ("ｓｑｘ", "圆锥曲线/双曲线"),
        ("ty lxl", "圆锥曲线/椭圆/离心率"),
        ("tuoyuanlixinlv", "圆锥曲线/椭圆/离心率"),
        ("tylxl", "圆锥曲线/椭圆/离心率"),
        ("jiouxing", "函数/函数的奇偶性"),
        ("双区线", "圆锥曲线/双曲线"),
        ("二次函数最值", "函数/二次函数的最值"),
        ("erci函数", "函数/二次函数的最值"),
    ],
)
def test_the_point_that_was_meant_comes_first(find, query, best):
    assert find(query)[0] == best


@pytest.mark.parametrize("query", ["", " ?! ", "zzzz"])
def test_nothing_matches_nothing(find, query):
    assert find(query) == []


def test_it_follows_the_tree(bank, find):
    assert find("square")[0] == "Geometry/Square"
    retire_point(bank=bank, author=None, point_id=point(bank, "Geometry"))
    add_point(bank=bank, author=None, name="Squares")
    assert find("square") == ["Squares", "Algebra/Quadratic equations/Completing the square"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from("sqx函数双 (\\.*\n\0ü") | st.characters()))
def test_any_query_is_answered_without_repeats(find, query):
    found = find(query)
    assert len(found) == len(set(found))
