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


def posted_token(request: BankRequest, name: str = "token") -> UUID:
    try:
        return forms.UUIDField().clean(request.POST.get(name))
    except forms.ValidationError:
        raise BadRequest(f"{name} is not a token.") from None
