"""Every failure is answered as {"detail": "why"}, with "fields" too when the input was malformed."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions
from rest_framework.response import Response

from questionbank.errors import Refused
from questionbank.importing.turns import Busy
from tagger.review.decisions import Stale


class Conflict(exceptions.APIException):
    status_code = 409


class TooLarge(exceptions.APIException):
    status_code = 413


class Unprocessable(exceptions.APIException):
    status_code = 422


class Unavailable(exceptions.APIException):
    status_code, wait = 503, 5


def answer(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # which imports this module, through its settings

    if isinstance(error, exceptions.ValidationError):
        fields = dict(_flat(error.detail))
        detail = " ".join(f"{name}: {message}" if name else message for name, message in fields.items())
        return Response({"detail": detail, "fields": fields}, status=400)
    if isinstance(error, Refused):
        error = (Conflict if isinstance(error, Stale | Busy) else Unprocessable)(str(error))
    elif isinstance(error, SuspiciousOperation):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, Http404):
        error = exceptions.NotFound()
    return exception_handler(error, context)


def _flat(detail: Any, place: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each message under a name such as questions.3.stem."""
    if isinstance(detail, list) and all(isinstance(one, str) for one in detail):
        yield ".".join(place), " ".join(detail)
        return
    for name, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        if inner:
            yield from _flat(inner, place if name == "non_field_errors" else (*place, str(name)))


@csrf_exempt
def no_such_address(request: HttpRequest) -> JsonResponse:
    detail = _("The API has nothing at this address. Its addresses end with a slash, and are listed at /api/.")
    return JsonResponse({"detail": detail}, status=404)
