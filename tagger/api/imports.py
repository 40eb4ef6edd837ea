from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank import limits
from questionbank.formats.headings import Role as ColumnRole
from questionbank.models import Import, ImportNote
from tagger.api.endpoints import Endpoints, Input
from tagger.api.job_control import JobSerializer
from tagger.banks import actions

COUNTS = ("rows", "added", "updated", "unchanged", "rejected", "duplicate", "similar", "warning", "tagged", "points")


class ColumnSerializer(serializers.Serializer):
    heading = serializers.CharField()
    role = serializers.ChoiceField(ColumnRole.values)


class ImportSerializer(serializers.ModelSerializer):
    counts = serializers.SerializerMethodField(help_text=f"What it did or, before that, would do: {', '.join(COUNTS)}.")
    columns = ColumnSerializer(source="report.columns", many=True, default=list, help_text="As they were guessed.")

    class Meta:
        model = Import
        fields = ["id", "name", "source", "of_tree", "state", "error", "created_at", "counts", "columns"]
        read_only_fields = fields

    def get_counts(self, batch: Import) -> dict[str, int]:
        return {name: batch.report[name] for name in COUNTS if name in batch.report}


class ImportDetailSerializer(ImportSerializer):
    job = serializers.SerializerMethodField(help_text="The latest. Wait until it is not active.")

    class Meta(ImportSerializer.Meta):
        fields = [*ImportSerializer.Meta.fields, "job"]

    @extend_schema_field(JobSerializer(allow_null=True))
    def get_job(self, batch: Import) -> Any:
        return JobSerializer(self.context["job"]).data if self.context["job"] else None


class NoteSerializer(serializers.ModelSerializer):
    class Meta:
        model = ImportNote
        fields = read_only_fields = ["kind", "sheet", "line", "message"]


class ConfirmInput(Input):
    source = serializers.CharField(
        max_length=limits.ID_CHARS, required=False, help_text="Whose ids the file has. By default, the file's name."
    )
    columns = serializers.DictField(
        child=serializers.ChoiceField(ColumnRole.values),
        required=False,
        help_text="Roles by heading, to correct guesses.",
    )


class UploadInput(ConfirmInput):
    file = serializers.FileField()
    of_tree = serializers.BooleanField(default=False, help_text="The file holds knowledge points, and no questions.")
    preview = serializers.BooleanField(default=False, help_text="Only report what it would do, until it is confirmed.")


class Imports(Endpoints):
    serializer_class = ImportDetailSerializer

    def get_parsers(self) -> list[Any]:
        return [MultiPartParser()] if not self.detail else super().get_parsers()

    @extend_schema(responses=ImportSerializer)
    def list(self, request: Request, **_path: Any) -> Response:
        """List imports"""
        return self.page(self.bank.imports.all(), lambda some: ImportSerializer(some, many=True).data)

    @extend_schema(request=UploadInput, responses={202: ImportDetailSerializer})
    def create(self, request: Request, **_path: Any) -> Response:
        """Import a file of questions, or a tree

        The format is told by the file's name. A column's role is given as a field such as `columns.Question=stem`.
        """
        given = self.body(UploadInput)
        batch = actions.upload(bank=self.bank, user=self.user, column_roles=given.pop("columns", None), **given)
        return self._show(batch.pk, status=202)

    def retrieve(self, request: Request, pk: int, **_path: Any) -> Response:
        """See an import's progress and report"""
        return self._show(pk)

    def destroy(self, request: Request, pk: int, **_path: Any) -> Response:
        """Discard a file that was not imported"""
        actions.discard(bank=self.bank, user=self.user, import_id=pk)
        return Response(status=204)

    @extend_schema(responses=NoteSerializer(many=True))
    @action(detail=True)
    def notes(self, request: Request, pk: int, **_path: Any) -> Response:
        """List the rows that were rejected, duplicated or need a look, each with its cause"""
        notes = get_object_or_404(self.bank.imports, pk=pk).notes.defer("row")
        return self.page(notes, lambda some: NoteSerializer(some, many=True).data)

    @extend_schema(request=ConfirmInput, responses={202: ImportDetailSerializer})
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: int, **_path: Any) -> Response:
        """Carry out a previewed import

        If the source or a column is corrected, the file is previewed again instead.
        """
        given = self.body(ConfirmInput)
        actions.confirm(
            bank=self.bank, user=self.user, import_id=pk, source=given.get("source"), corrections=given.get("columns")
        )
        return self._show(pk, status=202)

    @extend_schema(request=None, responses={202: ImportDetailSerializer})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: int, **_path: Any) -> Response:
        """Undo an import"""
        actions.undo(bank=self.bank, user=self.user, import_id=pk)
        return self._show(pk, status=202)

    def _show(self, pk: int, status: int = 200) -> Response:
        batch = get_object_or_404(self.bank.imports, pk=pk)
        job = actions.jobs_of(batch).first()
        batch.refresh_from_db()  # after the job, so that an ended job never comes with a report from before its end
        return Response(ImportDetailSerializer(batch, context={"job": job}).data, status=status)
