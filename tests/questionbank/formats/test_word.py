import io
import zipfile

import pytest
from PIL import Image

from questionbank.errors import UnreadableFile
from questionbank.formats import word, word_writer
from questionbank.formats.record import Record
from questionbank.formats.word_package import NAMESPACES

PREFIXES = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in (NAMESPACES | {"o": "urn:o", "v": "urn:v"}).items())
HALF = "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>n</m:t></m:r></m:den></m:f></m:oMath>"


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, level=None, list_id=1):
    numbered = "" if level is None else f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>'
    return f"<w:p><w:pPr>{numbered}</w:pPr>{''.join(r if r[0] == '<' else run(r) for r in runs)}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


@pytest.fixture
def read(tmp_path):
    def read(*blocks, numbering="", files=()):
        with zipfile.ZipFile(path := tmp_path / "paper.docx", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(
                "word/document.xml", f"<w:document {PREFIXES}><w:body>{''.join(blocks)}</w:body></w:document>"
            )
            archive.writestr("word/numbering.xml", f"<w:numbering {PREFIXES}>{numbering}</w:numbering>")
            links = "".join(f'<Relationship Id="{name}" Target="media/{name}"/>' for name in files)
            archive.writestr("word/_rels/document.xml.rels", f"<Relationships>{links}</Relationships>")
            for name in files:
                archive.writestr(f"word/media/{name}", name)
        return list(word.read(path))

    return read


def test_an_equation_keeps_its_place_among_styled_runs(read):
    scripted = run("2", '<w:vertAlign w:val="superscript"/>')
    blank = run("  ", '<w:u w:val="single"/>') * 2
    deleted = "<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    angle = '<w:r><w:sym w:font="Symbol" w:char="F0D0"/></w:r>'
    (record,) = read(paragraph(run("1", "<w:b/>"), ". For $5, ", HALF, " m", scripted, deleted, angle, "A=", blank))
    assert record.stem == r"For \$5, $\frac{1}{n}$ m\textsuperscript{2}∠A=\uline{~~~~~~}"
    assert "<m:f>" in record.original


def test_automatic_numbers_and_letters(read):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="%{n + 1}."/></w:lvl>'
        for n, form in enumerate(("decimal", "upperLetter"))
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{more}</w:num>' for n, more in ((1, ""), (2, restart))
    )
    texts = [("First", 0), ("a", 1), ("b", 1), ("Second", 0), ("c", 1), ("d", 1)]
    records = read(
        *(paragraph(t, level=n) for t, n in texts), paragraph("Third", level=0, list_id=2), numbering=numbering
    )
    assert [(r.id, r.stem, r.options) for r in records] == [
        ("1", "First", ["a", "b"]),
        ("2", "Second", ["c", "d"]),
        ("7", "Third", []),
    ]


def test_a_table_is_data_unless_it_lays_out_options(read):
    (record,) = read(paragraph("1. See:"), table(["x", "1"], ["y", "2"]), table(["A. up", "B. down"]))
    assert record.stem == "See:\n" + r"\begin{tabular}{cc} x & 1 \\ y & 2 \end{tabular}"
    assert record.options == ["up", "down"]


def test_mathtype_and_eq_fields_are_kept_and_flagged(read):
    embedded = (
        '<w:r><w:object><v:imagedata r:id="e.wmf"/><o:OLEObject ProgID="Equation.DSMT4" r:id="e.bin"/></w:object></w:r>'
    )
    field = '<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>eq \\f(1,2)</w:instrText>'
    field += '<w:fldChar w:fldCharType="end"/></w:r>'
    records = read(
        paragraph("1. a", embedded, "b"), paragraph("2. c"), paragraph("3. d", field), files=["e.wmf", "e.bin"]
    )
    assert [record.needs_formula for record in records] == [True, False, True]
    assert [list(record.images.values()) for record in records] == [[b"e.bin"], [], [rb"eq \f(1,2)"]]
    assert records[0].stem == rf"a\unconverted{{{next(iter(records[0].images))}}}b"


def test_a_figure_under_the_options_is_the_stems_and_a_shape_is_reported(read):
    picture, shape = (
        '<w:r><w:drawing><a:blip r:embed="p.png"/></w:drawing></w:r>',
        "<w:r><w:pict><v:line/></w:pict></w:r>",
    )
    (record,) = read(paragraph("1. Which?", shape), paragraph("A. 1  B. 2"), paragraph(picture), files=["p.png"])
    ((name, content),) = record.images.items()
    assert (record.stem, content) == (f"Which?\\includegraphics{{}}\n\\includegraphics{{{name}}}", b"p.png")
    assert record.options == ["1", "2"]
    assert "drawing" in record.warnings[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [("", "no text"), ("<w:p>", "not well formed"), ("<w:p>" + "<w:r>" * 200 + "</w:r>" * 200 + "</w:p>", "nested")],
)
def test_unreadable_documents_say_why(read, body, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(body)


def test_a_written_paper_has_real_equations_and_reads_back(tmp_path):
    first = Record(
        stem=r"若 $\frac{1}{x}\textless{}2$，则",
        options=["$3$", r"${\rm e}^{2}$"],
        answer="B",
        solution="步骤：\n1. 通分\n2. 求解",
        tags=[("不等式", "分式")],
        machine_tags=[("函数",)],
    )
    Image.new("RGB", (8, 4)).save(picture := io.BytesIO(), "PNG")
    second = Record()
    cells = r"\multirow{2}{*}{a} & b \\ c \\ \multicolumn{2}{c}{d}"
    second.stem = (
        rf"See \includegraphics{{{second.attach(picture.getvalue(), 'png')}}} and $\nonsense$ m\textsuperscript{{2}}"
        f"\n\\begin{{tabular}}{{cc}} {cells} \\end{{tabular}}"
    )
    with (path := tmp_path / "out.docx").open("wb") as out:
        word_writer.write([first, second], out)

    assert zipfile.ZipFile(path).read("word/document.xml").count(b"<m:oMath>") == 3
    one, two = word.read(path)
    assert (one.stem, one.options) == (r"若 $\frac{1}{x} < 2$，则", ["$3$", "$e^{2}$"])
    assert (one.answer, one.solution, one.tags, one.machine_tags) == ("B", first.solution, ["不等式 > 分式"], ["函数"])
    assert (two.stem, two.images) == (second.stem, second.images)
