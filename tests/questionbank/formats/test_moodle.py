import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from questionbank.errors import UnreadableFile
from questionbank.formats import moodle, moodle_writer
from questionbank.formats.record import Record

QUIZ = """
<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<question type="category"><category><text>$course$/top/Default for 7B/速度/km//h</text></category></question>
<question type="multichoice"><name><text>Trip</text></name><idnumber>q1</idnumber><single>false</single>
  <questiontext format="html"><text><![CDATA[<p>已知 \\(a<b\\)，如图 <img src="@@PLUGINFILE@@/a%20b.png"></p>]]></text>
    <file name="a b.png" path="/" encoding="base64">cGljdHVyZQ==</file></questiontext>
  <answer fraction="50"><text>1</text><feedback><text>对</text></feedback></answer>
  <answer fraction="-100"><text>2</text></answer><answer fraction="50"><text>3</text></answer>
  <tags><tag><text>行程问题</text></tag></tags></question>
<question type="cloze">
  <questiontext><text>\\(\\frac{6}{2}\\) is {1:NM:=3} and {:MC:even~=odd#Yes}</text></questiontext></question>
<question type="matching"><questiontext><text>Match</text></questiontext>
  <subquestion><text>2+2</text><answer><text>4</text></answer></subquestion>
  <subquestion><text>1+2</text><answer><text>3</text></answer></subquestion></question>
<question type="formulas"><questiontext><text>Add {a} and {b}</text></questiontext></question>
</quiz>"""


def read(folder, text, encoding="utf-8"):
    (path := folder / "quiz.xml").write_text(text, encoding=encoding)
    return list(moodle.read(path))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_reads_each_kind_of_question(tmp_path, encoding):
    text = QUIZ.replace('\n<?xml version="1.0" encoding="UTF-8"?>', '<?xml version="1.0" encoding="GBK"?>\n')
    choice, cloze, matching, plugin = read(tmp_path, text if encoding == "gbk" else QUIZ, encoding)
    ((name, content),) = choice.images.items()
    assert (choice.stem, content) == (rf"已知 \(a<b\)，如图 \includegraphics{{{name}}}", b"picture")
    assert (choice.id, choice.line, choice.options, choice.answer) == ("q1", 5, ["1", "2", "3"], "AC")
    assert (choice.solution, choice.tags) == ("A: 对", [("速度", "km/h"), "行程问题"])
    assert cloze.stem == r"\(\frac{6}{2}\) is \uline{~~~~~~} and \uline{~~~~~~} (even / odd)"
    assert cloze.answer == "3; odd"
    assert (matching.stem, matching.options, matching.answer) == ("Match\n(1) 2+2\n(2) 1+2", ["3", "4"], "(1) B; (2) A")
    assert "“formulas”" in plugin.warnings[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<quiz><question>", "not well formed"),
        ("<notes/>", "no Moodle questions"),
        ('<!DOCTYPE quiz [<!ENTITY a "b">]><quiz><question><text>&a;</text></question></quiz>', "entity"),
        ("<quiz><question>" + "<a>" * 150 + "</a>" * 150 + "</question></quiz>", "nested more than 100"),
    ],
)
def test_unreadable_files_say_why(tmp_path, text, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(tmp_path, text)


def test_a_flood_of_elements_is_refused_under_a_memory_cap(tmp_path):
    (path := tmp_path / "flood.xml").write_text("<quiz><question>" + "<a/>" * 10_000_000)
    script = (
        "import resource, sys, pathlib, django.conf; django.conf.settings.configure(USE_I18N=False);"
        "from questionbank.formats import moodle; resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2);"
        "list(moodle.read(pathlib.Path(sys.argv[1])))"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, cwd=Path(__file__).parents[3])
    assert done.stderr.endswith(b"is too large to import.\n")


def round_trip(folder, records):
    with (path := folder / "out.xml").open("wb") as out:
        moodle_writer.write(records, out)
    return list(moodle.read(path))


def test_export_keeps_formulas_pictures_and_whose_tags_they_are(tmp_path):
    record = Record(id="7", options=["$1$", "2"], answer="B", tags=[("Rates", "km/h"), ("Ratio", "Parts")])
    record.machine_tags = [("Number",)]
    picture = rf"\includegraphics{{{record.attach(b'picture', 'png')}}}"
    record.stem = r"For \$5, $$x\textless{}2%$$" + f"\n{picture}"
    back, short, essay = round_trip(tmp_path, [record, Record(stem="a", answer="2*3"), Record(stem="b", answer="$y$")])
    assert back.stem == r"For \$5, \(x<2\%\)" + f"\n{picture}"
    assert (back.id, back.options, back.answer, back.images) == ("7", [r"\(1\)", "2"], "B", record.images)
    assert (back.tags, back.machine_tags) == (record.tags, record.machine_tags)
    assert [(r.extra["type"], r.answer, r.tags) for r in (short, essay)] == [
        ("shortanswer", "2*3", []),
        ("essay", r"\(y\)", []),
    ]


words = st.text('ab 甲<>&/"]%', min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(max_examples=40)
@given(words, st.lists(words, min_size=2, max_size=4), st.lists(words, min_size=1, max_size=3).map(tuple))
def test_plain_text_and_paths_survive_export(tmp_path_factory, stem, options, path):
    (back,) = round_trip(tmp_path_factory.mktemp("moodle"), [Record(stem=stem, options=options, tags=[path])])
    assert (back.stem, back.options, back.tags) == (stem, options, [path])
