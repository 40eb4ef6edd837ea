"""Making tokens, and recognising them."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from tagger.api.models import Token


def issue(*, user: User, name: str, read_only: bool = False) -> str:
    secret = f"kp_{secrets.token_urlsafe(32)}"
    Token.objects.create(user=user, name=name, read_only=read_only, digest=_digest(secret))
    return secret


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        if not (header := request.headers.get("Authorization")):
            return None
        scheme, _space, secret = header.partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed(_("Send the token as “Authorization: Bearer TOKEN”."))
        token = Token.objects.select_related("user").filter(digest=_digest(secret.strip())).first()
        if token is None or not token.user.is_active:
            raise AuthenticationFailed(_("That token is unknown, or has been revoked."))
        if token.last_used != (today := timezone.localdate()):  # by the day, so that reading takes no write lock
            Token.objects.filter(pk=token.pk).update(last_used=today)
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
