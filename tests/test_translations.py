"""Every string is marked, translated and compiled. docs/architecture.md says how to update the catalogue."""

import gettext
import io
import re
from pathlib import Path

import polib
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from django.template.base import Lexer, TokenType
from django.urls import reverse
from django.utils.translation.template import templatize
from lxml import html

ROOT = Path(__file__).parent.parent
CATALOGUE = ROOT / "tagger/locale/zh_Hans/LC_MESSAGES/django.po"
TEMPLATES = sorted((ROOT / "templates").rglob("*.html"))
KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}
PLACEHOLDER = re.compile(r"%\(\w+\)[-+.\d]*[a-z]|%[sd%]|\{\w*\}|</?\w+")
SAME_IN_BOTH = {"Knowpoint", "English", "Enter", "Esc"}


def marked_strings():
    sources = [path.read_text() for top in ("mlcore", "questionbank", "tagger") for path in (ROOT / top).rglob("*.py")]
    sources += [re.sub(r"(?m)^\s+", "", templatize(path.read_text())) for path in TEMPLATES]
    return {
        (context, message if isinstance(message, str) else message[0])
        for source in sources
        for _line, message, _comments, context in extract("python", io.BytesIO(source.encode()), KEYWORDS)
    }


def test_the_catalogue_has_every_marked_string_and_no_other():
    assert not {(entry.msgctxt, entry.msgid) for entry in polib.pofile(CATALOGUE)} ^ marked_strings()


def test_every_string_is_translated_with_its_placeholders_and_compiled():
    with CATALOGUE.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for entry in polib.pofile(CATALOGUE):
        assert entry.translated(), entry.msgid
        chinese = entry.msgstr or entry.msgstr_plural[0]
        assert set(PLACEHOLDER.findall(chinese)) == set(PLACEHOLDER.findall(entry.msgid_plural or entry.msgid))
        assert chinese == compiled.gettext(f"{entry.msgctxt}\x04{entry.msgid}" if entry.msgctxt else entry.msgid)


def unmarked_words(template):
    pieces, marked = [], False
    for token in Lexer(re.sub(r"{% block layout %}\w+", "", template)).tokenize():
        if token.token_type == TokenType.BLOCK and "blocktranslate" in token.contents:
            marked = not marked
        pieces.append(token.contents if token.token_type == TokenType.TEXT and not marked else " ")
    page = html.fromstring(f"<div>{''.join(pieces)}</div>")
    shown = page.xpath("//text()[not(ancestor::code|ancestor::pre)]|//@aria-label|//@placeholder|//@title|//@alt")
    return set(re.findall(r"[A-Za-z]{3,}", " ".join(shown + page.xpath("//@data-confirm")))) - SAME_IN_BOTH


def test_no_template_has_unmarked_words():
    assert unmarked_words('<p title="Hint">{% translate "Save" %} now</p>') == {"Hint", "now"}
    assert not {path.name: words for path in TEMPLATES if (words := unmarked_words(path.read_text()))}


def test_the_browsers_language_is_used_until_another_is_chosen(client, db):
    def sign_in_page():
        return client.get(reverse("accounts:sign_in"), headers={"Accept-Language": "zh-CN,zh"}).text

    assert "<h1>登录</h1>" in sign_in_page()
    client.post(reverse("set_language"), {"language": "en"})
    assert "<h1>Sign in</h1>" in sign_in_page()
