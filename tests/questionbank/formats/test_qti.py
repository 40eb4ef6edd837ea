import zipfile

import pytest

from questionbank.errors import UnreadableFile
from questionbank.formats import qti
from questionbank.formats.registry import reader_for


def item(body, right="b", kind="identifier", after=""):
    return f"""<assessmentItem xmlns="http://www.imsglobal.org/xsd/imsqti_v2p1" xmlns:m="urn:mathml" identifier="i1">
      <responseDeclaration baseType="{kind}">
      <correctResponse><value>{right}</value></correctResponse></responseDeclaration>
      <itemBody>{body}</itemBody>{after}</assessmentItem>"""


def read(folder, text):
    (path := folder / "item.xml").write_text(text, encoding="utf-8")
    (record,) = reader_for(path).module.read(path)
    return record


def test_a_choice_item_with_mathml_and_feedback(tmp_path):
    body = """<p>Let <m:math><m:msup><m:mi>x</m:mi><m:mn>2</m:mn></m:msup></m:math> be 4.</p>
      <choiceInteraction><prompt>Then x is</prompt><simpleChoice identifier="a">4</simpleChoice>
      <simpleChoice identifier="b">±2<feedbackInline>Both roots.</feedbackInline></simpleChoice></choiceInteraction>"""
    record = read(tmp_path, item(body, after="<modalFeedback>Take roots.</modalFeedback>"))
    assert (record.id, record.stem, record.options) == ("i1", "Let $x^{2}$ be 4.\nThen x is", ["4", "±2"])
    assert (record.answer, record.solution) == ("B", "Both roots.\nTake roots.")


def test_gaps_become_blanks(tmp_path):
    record = read(tmp_path, item("<p>6 is <textEntryInteraction/> threes.</p>", "2", "integer"))
    assert (record.stem, record.answer) == (r"6 is \uline{~~~~~~} threes.", "2")
    choices = '<inlineChoice identifier="a">odd</inlineChoice><inlineChoice identifier="b">even</inlineChoice>'
    gap = f"<inlineChoiceInteraction>{choices}</inlineChoiceInteraction>"
    record = read(tmp_path, item(f"<p>6 is {gap}.</p>"))
    assert (record.stem, record.options, record.answer) == (r"6 is \uline{~~~~~~}.", ["odd", "even"], "B")
    record = read(tmp_path, item(f"<p>{gap}, {gap}</p>"))
    assert (record.stem, record.answer) == (", ".join([r"\uline{~~~~~~} (odd / even)"] * 2), "even")


def test_a_package_gives_its_pictures_and_reports_a_broken_item(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "items.zip", "w") as archive:
        archive.writestr("imsmanifest.xml", "<manifest/>")
        archive.writestr("items/1.xml", item('<p><img src="../media/a.png"/></p>'))
        archive.writestr("items/2.xml", item("<p>"))
        archive.writestr("media/a.png", b"picture")
    good, broken = qti.read(path)
    assert (good.sheet, list(good.images.values())) == ("items/1.xml", [b"picture"])
    assert (broken.sheet, "not well formed" in broken.problems[0]) == ("items/2.xml", True)


def test_an_older_version_is_named(tmp_path):
    with pytest.raises(UnreadableFile, match=r"QTI 1\.2"):
        read(tmp_path, "<questestinterop><item/></questestinterop>")
