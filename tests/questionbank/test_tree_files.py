import io
import json

import pytest

from questionbank.errors import UnreadableFile
from questionbank.exporting import export_tree
from questionbank.formats.tree_files import WRITES
from questionbank.models import Bank
from questionbank.tree import current_tree
from tests.banks import lines, notes, paths

NESTED = [
    {"name": "代数", "children": [{"name": "方程", "children": [{"name": "根"}]}, {"name": "函数"}]},
    {"name": "几何"},
]
WRITTEN = {
    "spaces.txt": "代数\n  方程\n    根\n  函数\n几何\n",
    "tabs.txt": "代数\r\n\t方程\r\n\t\t根\r\n\r\n\t函数\r\n几何".encode("gbk"),
    "bullets.txt": "• 代数 (zsd1001)\n  • 方程 (zsd1002)\n    • 根\n  • 函数\n• 几何\n",
    "drawn.txt": "代数\n├── 方程\n│   └── 根\n└── 函数\n几何\n",
    "numbered.txt": "1 代数\n1.1 方程\n1.1.1 根\n1.2 函数\n2 几何\n",
    "headings.md": "# 代数\n## 方程\n- 根\n## 函数\n# 几何\n",
    "paths.txt": "代数 > 方程 > 根\n代数 > 函数\n几何\n",
    "paths.csv": "路径\n代数->方程->根\n代数->函数\n几何\n",
    "bare.csv": "代数 > 方程 > 根\n代数 > 函数\n几何\n",
    "levels.csv": "一级,二级,三级\n代数,方程,根\n,函数,\n几何,,\n",
    "parents.csv": "知识点树,,\nid,parent,name\n3,2,根\n1,0,代数\n2,1,方程\n4,1,函数\n5,,几何\n",
    "nested.json": json.dumps(NESTED),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_however_a_tree_is_written(bank, bring, name):
    assert not bring(WRITTEN[name], name, of_tree=True).notes.exists()
    assert paths(bank) == ["代数", "代数/方程", "代数/方程/根", "代数/函数", "几何"]
    assert bring(WRITTEN[name], name, of_tree=True).report["points"] == 0


def test_a_title_over_an_outline_is_left_out_and_mentioned(bank, bring):
    batch = bring("Our tree\n\n• Algebra (A-101)\n  • Roots (of 2)\n• Shapes\n", "a.txt", of_tree=True)
    assert [(node.name, node.code) for node in current_tree(bank)][:2] == [("Algebra", "A-101"), ("Roots (of 2)", "")]
    assert "Our tree" in notes(batch, "warning")[0]


def test_broken_links_are_reported_by_line(bank, bring):
    batch = bring("id,parent,name\n1,,A\n2,9,B\n3,4,C\n4,3,D\n1,,E\n", "a.csv", of_tree=True)
    assert paths(bank) == ["A"]
    assert notes(batch, "rejected") == [
        "line 3: No row has the parent's id “9”.",
        "line 4: Its parents go round in a circle.",
        "line 5: Its parents go round in a circle.",
        "line 6: The id “1” is used twice.",
    ]


def test_a_table_of_something_else_is_refused(bring):
    with pytest.raises(UnreadableFile, match="needs a column"):
        bring("stem,answer\nOne?,1\n", "a.csv", of_tree=True)


@pytest.mark.parametrize("extension", WRITES)
def test_an_exported_tree_imports_again(bank, bring, extension):
    detailed = {"code": "007", "description": "Say; why", "aliases": ["a; b", "c"]}
    points = [{"path": ["=Z", "a > b / c"], **detailed}, {"path": ["=Z", "1. One"], "retired": True}, {"path": ["- A"]}]
    bring(lines(*points), of_tree=True)
    export_tree(bank=bank, name=extension, out=(out := io.BytesIO()))
    bring(out.getvalue(), f"a{extension}", into=(other := Bank.objects.create(name="Other")), of_tree=True)
    kept = ("path", "code") if extension == ".txt" else ("path", "code", "description", "aliases", "retired")
    first, second = ([[getattr(node, name) for name in kept] for node in current_tree(one)] for one in (bank, other))
    assert second == first
