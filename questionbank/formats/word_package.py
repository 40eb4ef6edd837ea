"""The parts that make a zip file a Word document."""

import io
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager

_SCHEMAS = "http://schemas.openxmlformats.org"
NAMESPACES = {
    "w": f"{_SCHEMAS}/wordprocessingml/2006/main",
    "m": f"{_SCHEMAS}/officeDocument/2006/math",
    "r": f"{_SCHEMAS}/officeDocument/2006/relationships",
    "a": f"{_SCHEMAS}/drawingml/2006/main",
    "wp": f"{_SCHEMAS}/drawingml/2006/wordprocessingDrawing",
    "pic": f"{_SCHEMAS}/drawingml/2006/picture",
}
PICTURE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "bmp": "bmp", "tiff": "tiff"}

_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_A4 = (
    '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1304" w:right="1304" w:bottom="1304" w:left="1304"'
    ' w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>'
)
_STYLES = (
    f'<w:styles xmlns:w="{NAMESPACES["w"]}"><w:docDefaults><w:rPrDefault><w:rPr>'
    '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:eastAsia="SimSun"/><w:sz w:val="22"/>'
    '</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr><w:spacing w:after="80"/></w:pPr></w:pPrDefault></w:docDefaults>'
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Question"><w:name w:val="Question"/>'
    '<w:pPr><w:spacing w:before="280"/></w:pPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>'
    '<w:pPr><w:pageBreakBefore/><w:jc w:val="center"/></w:pPr><w:rPr><w:b/><w:sz w:val="32"/></w:rPr></w:style>'
    + "".join(
        f'<w:style w:type="paragraph" w:styleId="Options{across}"><w:name w:val="Options, {across} across"/><w:pPr>'
        "<w:tabs>"
        + "".join(f'<w:tab w:val="left" w:pos="{360 + 8800 * place // across}"/>' for place in range(across))
        + '</w:tabs><w:ind w:left="360"/></w:pPr></w:style>'
        for across in (1, 2, 4)
    )
    + "</w:styles>"
)


@contextmanager
def open_document(archive: zipfile.ZipFile, pictures: Collection[str] = ()) -> Iterator[io.TextIOWrapper]:
    """A stream for the body's paragraphs. `pictures` is read on leaving: names that the caller puts in word/media/.

    A picture's relationship id is `picture_id(name)`.
    """
    types = "".join(f'<Default Extension="{end}" ContentType="image/{kind}"/>' for end, kind in PICTURE_TYPES.items())
    archive.writestr(
        "[Content_Types].xml",
        f'{_DECLARATION}<Types xmlns="{_SCHEMAS}/package/2006/content-types">{types}'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Override PartName="/word/document.xml" ContentType="{_WORD_TYPE}.document.main+xml"/>'
        f'<Override PartName="/word/styles.xml" ContentType="{_WORD_TYPE}.styles+xml"/></Types>',
    )
    archive.writestr("_rels/.rels", _relationships([("document", "officeDocument", "word/document.xml")]))
    archive.writestr("word/styles.xml", _DECLARATION + _STYLES)
    prefixes = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    with io.TextIOWrapper(archive.open("word/document.xml", "w"), encoding="utf-8") as body:
        body.write(f"{_DECLARATION}<w:document {prefixes}><w:body>")
        yield body
        body.write(f"{_A4}</w:body></w:document>")
    links = [(picture_id(name), "image", f"media/{name}") for name in pictures]
    archive.writestr("word/_rels/document.xml.rels", _relationships([("styles", "styles", "styles.xml"), *links]))


def picture_id(name: str) -> str:
    return f"picture-{name}"


def _relationships(links: list[tuple[str, str, str]]) -> str:
    items = "".join(
        f'<Relationship Id="{name}" Type="{NAMESPACES["r"]}/{kind}" Target="{target}"/>' for name, kind, target in links
    )
    return f'{_DECLARATION}<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{items}</Relationships>'
