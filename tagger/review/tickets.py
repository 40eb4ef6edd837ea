"""What a screen showed. It travels in the page, signed, since stored suggestions may be replaced before the save."""

from typing import NamedTuple, Self
from uuid import UUID

from django.contrib.auth.models import User
from django.core import signing

from questionbank.models import Bank


class Ticket(NamedTuple):
    token: UUID  # names the screen and its lease
    question: int
    revision: int
    tags_version: int
    reason: str  # why the question was waiting, if it was
    blind: bool  # a second review, which hides the tags and does not change them
    version: int | None
    shown: list[tuple[int, float, bool]]  # point, confidence, ticked

    def signed(self, bank: Bank, user: User) -> str:
        return _signer(bank, user).sign_object([self.token.hex, *self[1:]])

    @classmethod
    def read(cls, text: str, bank: Bank, user: User) -> Self:
        """Raises `BadSignature` for a ticket that this teacher was not given."""
        token, *rest = _signer(bank, user).unsign_object(text)
        return cls(UUID(token), *rest)


def _signer(bank: Bank, user: User) -> signing.Signer:
    return signing.Signer(salt=f"ticket:{bank.pk}:{user.pk}")
