"""Reading what the review pages send."""

from uuid import UUID

from django import forms
from django.core.exceptions import BadRequest
from django.core.signing import BadSignature

from tagger.accounts.access import BankRequest
from tagger.review.tickets import Ticket


def number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 19 else None


def posted_ticket(request: BankRequest, text: str) -> Ticket:
    try:
        return Ticket.read(text, request.bank, request.user)
    except BadSignature:
        raise BadRequest("The ticket was not issued to this user.") from None


def token_from(text: str | None) -> UUID:
    try:
        return forms.UUIDField().clean(text)
    except forms.ValidationError:
        raise BadRequest("That is not a token.") from None


def posted_leases(request: BankRequest) -> list[UUID]:
    """Of the page's screen, and of the one that it has ready."""
    return [token_from(text) for text in request.POST.getlist("lease")]
