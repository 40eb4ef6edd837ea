"""What every endpoint shares: the gate, and reading input."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from questionbank.models import Bank
from tagger.accounts.access import bank_and_role
from tagger.accounts.models import Role

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Id(serializers.IntegerField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=10**15 - 1, **options)


def needs(role: Role, *, changes_nothing: bool = False) -> Callable[[Handler], Handler]:
    """The least role in the bank. An endpoint that does not say is for admins."""

    def mark(handler: Handler) -> Handler:
        vars(handler).update(role=role, changes_nothing=changes_nothing)
        return handler

    return mark


def least_role(handler: Any) -> Role:
    return getattr(handler, "role", Role.ADMIN)


class Endpoints(GenericViewSet):
    """A resource. One with `bank_id` in its address has `bank` and `role`."""

    lookup_value_converter = "id"
    user: User
    bank: Bank
    role: Role

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.user = request.user
        if not self.action_map.get(request.method.lower()):
            return
        handler = getattr(self, self.action)
        if "bank_id" in kwargs:
            self.bank, self.role = bank_and_role(self.user, kwargs["bank_id"])
            if self.role < (least := least_role(handler)):
                raise PermissionDenied(_("This needs at least the role “%(role)s”.") % {"role": least.label})
        harmless = request.method in SAFE_METHODS or getattr(handler, "changes_nothing", False)
        if request.auth.read_only and not harmless:
            raise PermissionDenied(_("This token may not change anything."))

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        response = super().finalize_response(request, response, *args, **kwargs)
        del response["Cache-Control"]
        patch_cache_control(response, no_store=True)
        return response

    def body(self, form: type[serializers.Serializer], **options: Any) -> dict[str, Any]:
        return _valid(form(data=self.request.data, **options))

    def query(self, form: type[serializers.Serializer]) -> dict[str, Any]:
        given = self.request.query_params.copy()
        for name in ("cursor", "limit"):
            given.pop(name, None)
        return _valid(form(data=given))

    def page(self, rows: Any, show: Callable[[list[Any]], Any] | None = None) -> Response:
        found = self.paginate_queryset(rows)
        return self.get_paginated_response(show(found) if show else self.get_serializer(found, many=True).data)


class Input(serializers.Serializer):
    """A misspelt name is refused: ignoring a filter would change every question, and ignoring a field would lose it."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [name for name in data if not self.knows(name)]):
            message = _("There is no such field. Choose from: %(names)s.") % {"names": ", ".join(self.fields)}
            raise serializers.ValidationError({unknown[0][:100]: [message]})
        return super().to_internal_value(data)

    def knows(self, name: str) -> bool:
        prefix, dot, _rest = name.partition(".")  # a query or a form writes a dictionary as columns.grade=7
        takes_dots = dot and hasattr(self.root.initial_data, "getlist")
        return name in self.fields or bool(takes_dots and isinstance(self.fields.get(prefix), serializers.DictField))


def _valid(form: serializers.Serializer) -> dict[str, Any]:
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)
