"""The OpenAPI document, and the page that shows it. Both are served from here, with no CDN."""

from functools import cache
from typing import Any

from csp.decorators import csp_update
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tagger.api.tokens import TokenAuthentication


@cache
def document() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    with translation.override("en"):
        return SchemaGenerator().get_schema(public=True)


@extend_schema(exclude=True)
class Document(APIView):
    authentication_classes = [TokenAuthentication, SessionAuthentication]

    def get(self, request: Request) -> Response:
        return Response(document())


@login_required
@csp_update({"img-src": ["'self'", "data:"]})  # Swagger UI's icons
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/documentation.html")
