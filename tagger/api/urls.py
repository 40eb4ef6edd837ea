from django.urls import include, path, re_path, register_converter
from django.urls.converters import IntConverter
from rest_framework.routers import SimpleRouter

from tagger.api import (
    banks,
    decisions,
    documentation,
    errors,
    exports,
    imports,
    job_control,
    points,
    questions,
    suggestions,
    versions,
)


class IdConverter(IntConverter):
    regex = "[0-9]{1,15}"  # a longer number would overflow the database's integers


register_converter(IdConverter, "id")

router = SimpleRouter(use_regex_path=False)
router.register("banks", banks.Banks, "banks")
for name, endpoints in {
    "suggest": suggestions.Suggest,
    "points": points.Points,
    "questions": questions.Questions,
    "images": questions.Images,
    "suggestions": suggestions.Suggestions,
    "decisions": decisions.Decisions,
    "imports": imports.Imports,
    "exports": exports.Exports,
    "models": versions.Versions,
    "jobs": job_control.Jobs,
}.items():
    router.register(f"banks/<id:bank_id>/{name}", endpoints, name)

app_name = "api"
urlpatterns = [
    path("", documentation.page, name="documentation"),
    path("v1/openapi.json", documentation.Document.as_view(), name="document"),
    path("v1/", include(router.urls)),
    re_path("^v1/", errors.no_such_address, name="unknown"),
]
