"""HTML, with its MathML, formula images, pictures and tables, converted to stored form."""

import re
from collections.abc import Callable
from html import escape, unescape

from django.utils.translation import gettext as _
from lxml import etree

from mlcore.markup.segments import split
from questionbank import limits
from questionbank.formats import stored
from questionbank.formats.held import Held, without_placeholders
from questionbank.formats.record import Record

#: Gives the content of a picture that came with the file, from the address that the HTML uses for it.
Files = Callable[[str], bytes | None]

_STYLES = {
    "b": "textbf",
    "strong": "textbf",
    "i": "emph",
    "em": "emph",
    "u": "uline",
    "s": "sout",
    "del": "sout",
    "strike": "sout",
    "sup": "textsuperscript",
    "sub": "textsubscript",
}
_BLOCKS = frozenset(
    ("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "tr", "pre", "hr", "blockquote", "center", "section", "article")
) | {"figure", "figcaption", "caption", *(f"h{level}" for level in range(1, 7))}
_KNOWN = _BLOCKS | _STYLES.keys() | {"span", "font", "a", "code", "small", "table", "td", "th", "math", "body", "svg"}
_UNCLOSED = frozenset(("br", "img", "hr", "p", "li", "tr", "td", "th", "col", "meta", "link", "input"))
_UNSEEN = frozenset(("script", "style", "head", "title", "template"))
_MEDIA = frozenset(("svg", "canvas", "iframe", "video", "audio", "embed", "applet"))
_RENDERED_COPY = re.compile(r"katex-html|MathJax_Preview")

_TAG = re.compile(
    r"""<(?P<closing>/)?(?P<name>[A-Za-z][A-Za-z0-9:-]*+)
    (?P<attributes>(?:\s*+(?:[\w:.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)|nowrap|noshade|controls))*+)
    \s*+(?P<empty>/)?>""",
    re.VERBOSE,
)
_TAG_OR_SIGN = re.compile(rf"{_TAG.pattern}|<(?!!--|!DOCTYPE|!doctype|\?xml|!\[)", re.VERBOSE)
_SURELY_A_TAG = re.compile(r"</[A-Za-z][A-Za-z0-9:]*>|<br ?/?>|<img\s")
_WIRIS = str.maketrans("«»¨§`", "<>\"&'")


def convert_records(records: list[Record]) -> None:
    """Convert, in place, the fields of table rows that are HTML."""
    held = Held()
    changed = []
    for record in records:
        texts = record.texts()
        marked = ["<" in text and is_html(text) for text in texts]
        if any(marked):
            record.original = record.original or "\n\n".join(filter(None, texts))
            record.stem, *record.options, record.answer, record.solution = (
                convert(text, held) if html else without_placeholders(text)
                for text, html in zip(texts, marked, strict=True)
            )
            changed.append(record)
        record.tags = [_plain(tag) if isinstance(tag, str) and "<" in tag else tag for tag in record.tags]
    held.fill(changed)


def _plain(text: str) -> str:
    """A cell of tags without the HTML that an editor has wrapped it in."""
    if not is_html(text):
        return text
    return unescape(_TAG.sub(lambda tag: "\n" * (tag["name"].lower() in (*_BLOCKS, "br")), _protect_formulas(text)))


def is_html(text: str) -> bool:
    """Whether `text` holds a well-formed known element outside its maths."""
    if not _TAG.search(text):
        return False
    opened = set()
    for tag in _TAG.finditer(_protect_formulas(text)):
        name = _local(tag["name"])
        if name in ("br", "hr") or (name == "img" and tag["attributes"]) or (tag["closing"] and name in opened):
            return True
        if name in _KNOWN and not tag["closing"]:
            opened.add(name)
    return False


def convert(html: str, held: Held, files: Files | None = None) -> str:
    """Stored text with placeholders that `held` will fill."""
    html = _protect_formulas(html)
    closed = {tag["name"].lower() for tag in _TAG.finditer(html) if tag["closing"]} | _UNCLOSED

    def tag_or_text(tag: re.Match[str]) -> str:  # in `a<b and c>d` there is no tag
        return tag[0] if tag["name"] and (tag["empty"] or tag["name"].lower() in closed) else escape(tag[0], False)

    page = f"<body>{_TAG_OR_SIGN.sub(tag_or_text, html)}".encode(errors="replace")
    root = etree.fromstring(page, etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True))
    return convert_element(root, held, files)


def convert_element(root: etree._Element, held: Held, files: Files | None = None) -> str:
    """The same for markup that is already parsed, as HTML or as XML."""
    # Where nothing else breaks the lines, as in a spreadsheet's `x<sup>2</sup>`, the author's newlines do.
    flowing = any(_local(element.tag) in _BLOCKS or _local(element.tag) == "br" for element in root.iter("*"))
    text = _Walker(held, files, flowing or root.tag != "html").content(root, 0)
    text = "\n".join(line.strip() for line in text.split("\n") if line.strip())
    return text.replace("<", r"\textless{}") if "<" in text and is_html(text) else text


def _protect_formulas(text: str) -> str:
    parts, done = [], 0
    for kind, start, end, _value in split(text):
        if kind == "formula" and "<" in (latex := text[start:end]) and not _SURELY_A_TAG.search(latex):
            parts += [text[done:start], latex.replace("<", "&lt;")]
            done = end
    return "".join(parts) + text[done:]


def _local(tag: object) -> str:
    """An element's name without its prefix or namespace. Comments and the like have none."""
    return tag.rpartition("}")[2].rpartition(":")[2].lower() if isinstance(tag, str) else ""


class _Walker:
    def __init__(self, held: Held, files: Files | None, flowing: bool) -> None:
        self.held = held
        self.files = files
        self.flowing = flowing

    def content(self, element: etree._Element, depth: int) -> str:
        parts = [self._text(element.text)]
        for child in element:
            parts += [self._element(child, depth + 1), self._text(child.tail)]
        return "".join(parts)

    def _text(self, text: str | None) -> str:
        text = without_placeholders(text or "")
        return re.sub(r"[\t\r\n][ \t\r\n]*", " ", text) if self.flowing else text

    def _element(self, element: etree._Element, depth: int) -> str:
        name = _local(element.tag)
        if depth > limits.NESTING:
            return self._too_deep()
        if not name or _RENDERED_COPY.search(element.get("class", "")):
            return ""
        if (formula := self._formula(element, name)) is not None:
            return formula
        if name == "img" or (name == "object" and element.get("type", "").startswith("image")):
            address = element.get("src") or element.get("data") or ""
            return self.held.picture(self.files(address) if self.files else None, address)
        if name in _MEDIA or name == "object":
            return self.held.drawing()
        if name in _UNSEEN:
            return ""
        if name == "table":
            return self._table(element, depth)
        if name == "ol":
            _number_items(element)
        text = self.content(element, depth)
        if name in _BLOCKS or name == "br":
            return f"\n{text}\n"
        if name == "input":
            return stored.BLANK
        if "underline" in element.get("style", ""):
            name = "u"
        return stored.styled(_STYLES[name], text) if name in _STYLES else text

    def _too_deep(self) -> str:
        return self.held.problem(_("The HTML is nested more than %(limit)d deep.") % {"limit": limits.NESTING})

    def _formula(self, element: etree._Element, name: str) -> str | None:
        latex = element.get("data-latex") or element.get("data-tex")
        if "ql-formula" in element.get("class", ""):
            latex = element.get("data-value")
        elif name == "script" and element.get("type", "").startswith("math/tex"):
            latex = unescape(element.text or "")  # the parser leaves entities in a script
        elif name == "math":
            latex = latex or next((e.text for e in element.iter("*") if e.get("encoding") == "application/x-tex"), None)
        if latex:
            latex = without_placeholders(latex).strip()
            delimited = latex.startswith(("$", r"\(", r"\[")) and len(split(latex)) == 1
            return self.held.text(latex) if delimited else self.held.latex(latex)
        if name == "img" and (mathml := element.get("data-mathml")):
            return convert(mathml.translate(_WIRIS).replace("data-mathml", ""), self.held)
        if name != "math":
            return None
        try:
            return self.held.mathml(_mathml(element, 0)) if len(element) or (element.text or "").strip() else ""
        except RecursionError:
            return self._too_deep()

    def _table(self, element: etree._Element, depth: int) -> str:
        rows, captions = [], ""
        for part in element:
            for row in part if _local(part.tag) in ("thead", "tbody", "tfoot") else [part]:
                if _local(row.tag) == "tr":
                    rows.append([self._cell(cell, depth + 2) for cell in row if _local(cell.tag)])
                else:
                    captions += self._element(row, depth + 1)
        return self._text(element.text) + captions + stored.table(rows)

    def _cell(self, cell: etree._Element, depth: int) -> stored.Cell:
        text = self._element(cell, depth)
        return stored.Cell(text, stored.span(cell.get("colspan")), stored.span(cell.get("rowspan")))


def _number_items(ordered: etree._Element) -> None:
    items = [item for item in ordered if _local(item.tag) == "li"]
    for number, item in enumerate(items, stored.span(ordered.get("start"))):
        kind = ordered.get("type", "")
        label = chr(ord(kind) + number - 1) if kind in ("a", "A") and number <= 26 else number
        first = item[0] if len(item) and not (item.text or "").strip() and _local(item[0].tag) == "p" else item
        first.text = f"{label}. {first.text or ''}"


def _mathml(element: etree._Element, depth: int) -> str:
    """The element without prefixes, which pandoc's HTML reader does not know."""
    if depth > limits.NESTING:
        raise RecursionError
    if not (name := _local(element.tag)):
        return ""
    attributes = "".join(
        f' {key}="{escape(value)}"' for key, value in element.items() if key.isalpha() and key != "xmlns"
    )
    inner = "".join(_mathml(child, depth + 1) + escape((child.tail or "").strip()) for child in element)
    text = element.text or ""
    return f"<{name}{attributes}>{escape(text if name == 'mtext' else text.strip())}{inner}</{name}>"
