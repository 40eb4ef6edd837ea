"""Tags and filters that any page may use."""

from datetime import datetime

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext

register = template.Library()


@register.simple_tag(takes_context=True)
def bank_link(context: template.RequestContext, name: str, label: str, exact: bool = False, count: int = 0) -> str:
    """A link to a page of the current bank, marked as current on that page and, unless `exact`, those below it."""
    url, here = reverse(name, args=[context["request"].bank.pk]), context["request"].path
    if count:
        label = format_html('{} <span class="badge warning">{}</span>', label, count)
    if here == url or (here.startswith(url) and not exact):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.filter
def percent(share: float | None) -> str:
    return f"{share:.0%}" if isinstance(share, int | float) else "–"


@register.filter
def chance(confidence: float) -> str:
    """A model is never certain, so its confidence is not rounded to 0% or 100%."""
    return "<1%" if confidence < 0.01 else ">99%" if confidence > 0.99 else percent(confidence)


@register.filter
def moment(time: datetime) -> str:
    return f"{timezone.localtime(time):%Y-%m-%d %H:%M}"


@register.filter
def translated(message: str) -> str:
    """A stored message in the reader's language, if the catalogue has it."""
    return gettext(message)
