from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank.browsing import Selection
from questionbank.formats import tree_files
from questionbank.formats.registry import writable_formats
from tagger.accounts.models import Role
from tagger.api.endpoints import Endpoints, Input, needs
from tagger.api.job_control import JobSerializer
from tagger.api.questions import SelectionInput
from tagger.banks import actions
from tagger.banks.exports import download_response
from tagger.jobs.models import Job


class ExportInput(Input):
    format = serializers.ChoiceField([known.writes[1:] for known in writable_formats()], help_text="xml is Moodle's.")
    selection = SelectionInput(required=False, help_text="By default, every question that is not archived.")


class TreeExportInput(Input):
    format = serializers.ChoiceField([extension[1:] for extension in tree_files.WRITES])


class Exports(Endpoints):
    serializer_class = JobSerializer

    @needs(Role.LEAD)
    def list(self, request: Request, **_path: Any) -> Response:
        """List exports, which are jobs"""
        return self.page(self._exports())

    @extend_schema(request=ExportInput, responses={202: JobSerializer})
    @needs(Role.LEAD)
    def create(self, request: Request, **_path: Any) -> Response:
        """Start an export of questions"""
        given = self.body(ExportInput)
        selection, extension = Selection(**given.get("selection", {})), f".{given['format']}"
        job = actions.export_questions(bank=self.bank, user=self.user, selection=selection, extension=extension)
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(request=TreeExportInput, responses={202: JobSerializer})
    @action(detail=False, methods=["post"])
    @needs(Role.LEAD)
    def tree(self, request: Request, **_path: Any) -> Response:
        """Start an export of the tree"""
        job = actions.export_tree(bank=self.bank, user=self.user, extension=f".{self.body(TreeExportInput)['format']}")
        return Response(JobSerializer(job).data, status=202)

    @needs(Role.LEAD)
    def retrieve(self, request: Request, pk: int, **_path: Any) -> Response:
        """See an export's progress"""
        return Response(JobSerializer(get_object_or_404(self._exports(), pk=pk)).data)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY})
    @action(detail=True)
    @needs(Role.LEAD)
    def file(self, request: Request, pk: int, **_path: Any) -> FileResponse:
        """Fetch a finished export"""
        return download_response(self.bank, pk)

    def _exports(self) -> QuerySet[Job]:
        return self.bank.jobs.filter(kind="export")
