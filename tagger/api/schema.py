"""What the OpenAPI document says beyond the endpoints' own declarations."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

FAILURES = {
    "400": "The input is malformed.",
    "401": "There is no valid token.",
    "403": "The role, or the token, does not allow this.",
    "404": "There is no such thing in a bank that you belong to.",
}
FAILED_CHANGES = {
    "409": "Something changed meanwhile, or an import is under way. Read it again, and retry.",
    "413": "The request is too large.",
    "415": "The Content-Type is not the one listed here.",
    "422": "The input is well formed, but cannot be carried out.",
}


class Failure(serializers.Serializer):
    detail = serializers.CharField(help_text="Why, in the language of Accept-Language.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {"fields": serializers.DictField(child=serializers.CharField(), required=False)}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "tagger.api.tokens.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    def get_operation(self, path: str, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        from tagger.api.endpoints import least_role  # which imports this module, through DRF's settings

        operation = super().get_operation(path, *args, **kwargs)
        if operation is None:
            return None
        content = {"application/json": {"schema": self.resolve_serializer(Failure(), "response").ref}}
        for status, meaning in (FAILURES if self.method == "GET" else FAILURES | FAILED_CHANGES).items():
            operation["responses"].setdefault(status, {"description": meaning, "content": content})
        operation["summary"], _gap, more = operation.get("description", "").partition("\n\n")
        role = f"Least role: {least_role(getattr(self.view, self.view.action)).name.lower()}."
        operation["description"] = f"{more}\n\n{role if '{bank_id}' in path else ''}".strip()
        return operation

    def _map_serializer(self, serializer: Any, direction: str, bypass_extensions: bool = False) -> dict[str, Any]:
        schema = super()._map_serializer(serializer, direction, bypass_extensions)
        return schema | {"additionalProperties": False} if direction == "request" else schema
