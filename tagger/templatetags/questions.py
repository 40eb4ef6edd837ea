"""Question text and points' names, with their formulas ready to render."""

from functools import lru_cache

from django import template
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from mlcore.markup.html import to_html
from questionbank.models import Bank

register = template.Library()


@register.simple_tag
def markup(text: str, bank: Bank, field: str = "") -> SafeString:
    """A block of stored text. `field` is the name that evidence gives it, where heat is to be painted."""
    return mark_safe(to_html(text, field, lambda name: reverse("banks:image", args=[bank.pk, name])))


@register.simple_tag
def option_markup(text: str, bank: Bank, number: int) -> SafeString:
    return markup(text, bank, f"options.{number}")


@register.filter
@lru_cache(maxsize=20_000)
def point_name(name: str) -> SafeString:
    """A point's name, inline. Most have no formula, and need no parsing."""
    if "$" not in name and "\\" not in name:
        return escape(name)
    inner = to_html(name).partition(">")[2].removesuffix("</div>")
    return mark_safe(f'<span class="markup">{inner}</span>')


@register.filter
def point_path(path: tuple[str, ...]) -> SafeString:
    return mark_safe(" › ".join(map(point_name, path)))
