from collections.abc import Sequence
from typing import Any

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank import limits
from questionbank.browsing import Selection
from questionbank.editing import BulkAction, add_question, edit_question
from questionbank.formats.record import Record
from questionbank.models import Origin, Question, Status
from tagger.accounts.models import Role
from tagger.api.endpoints import Endpoints, Id, Input, needs
from tagger.api.job_control import JobSerializer
from tagger.banks import actions
from tagger.banks.question import image_response
from tagger.banks.questions import tags_of

EDITABLE = ("stem", "options", "answer", "solution", "extra")


class TagSerializer(serializers.Serializer):
    point = serializers.IntegerField()
    path = serializers.ListField(child=serializers.CharField())
    origin = serializers.ChoiceField(Origin.values)


class QuestionSerializer(serializers.ModelSerializer):
    options = serializers.ListField(child=serializers.CharField())
    extra = serializers.DictField(help_text="Ordinary columns, such as grade and difficulty.")
    tags = serializers.SerializerMethodField()

    class Meta:
        model = Question
        fields = ["id", "source", "external_id", *EDITABLE, "needs_formula", "archived", "status", "tags"]
        fields += ["revision", "tags_version"]
        read_only_fields = fields

    @extend_schema_field(TagSerializer(many=True))
    def get_tags(self, question: Question) -> list[dict[str, Any]]:
        tags = self.context["tags"][question.pk]
        return [{"point": node.id, "path": node.path, "origin": origin} for node, origin in tags]


def _text(**options: Any) -> serializers.CharField:
    return serializers.CharField(max_length=limits.QUESTION_CHARS, trim_whitespace=False, **options)


class TextInput(Input):
    stem = _text(help_text="Text with LaTeX, or HTML with MathML.")
    options = serializers.ListField(child=_text(allow_blank=True), max_length=limits.OPTIONS, required=False)
    answer = _text(allow_blank=True, required=False)
    solution = _text(allow_blank=True, required=False)


class QuestionInput(TextInput):
    extra = serializers.DictField(required=False)


class EditInput(QuestionInput):
    revision = Id(required=False, help_text="The one that you read. The edit is refused if the text has changed since.")


class FilterInput(Input):
    """Every condition that is given must hold."""

    text = serializers.CharField(max_length=200, required=False, help_text="Words in the stem or options, or an id.")
    in_solutions = serializers.BooleanField(default=False, help_text="Look for `text` in answers and solutions too.")
    point = Id(required=False, help_text="Tagged with this point, or one below it.")
    status = serializers.ChoiceField(Status.values, required=False)
    origin = serializers.ChoiceField(Origin.values, required=False)
    teacher = Id(required=False, help_text="The id of the account that gave a tag.")
    added_by = Id(required=False, help_text="The id of an import.")
    needs_formula = serializers.BooleanField(default=False, help_text="Only those with a formula to be typed in.")
    archived = serializers.BooleanField(default=False, help_text="The archived questions, and not the others.")
    ids = serializers.ListField(child=Id(), max_length=900, required=False)


class SelectionInput(FilterInput):
    """Every condition that is given must hold."""

    columns = serializers.DictField(child=serializers.CharField(max_length=300), required=False)

    def validate_columns(self, columns: dict[str, str]) -> dict[str, str]:
        if len(columns) > 20:
            raise serializers.ValidationError(_("At most 20 columns can be filtered on at once."))
        return {self.fields["columns"].child.run_validation(name): value for name, value in columns.items()}


class ChangeInput(Input):
    selection = SelectionInput(help_text="An empty one is every question.")
    action = serializers.ChoiceField(list(map(str, BulkAction)))
    point = Id(required=False, help_text="To tag or untag with.")


class ChangedSerializer(serializers.Serializer):
    changed = serializers.IntegerField()


class Questions(Endpoints):
    serializer_class = QuestionSerializer

    @extend_schema(parameters=[FilterInput])
    @needs(Role.TEACHER)
    def list(self, request: Request, **_path: Any) -> Response:
        """List and search questions

        An ordinary column is filtered on as `columns.grade=7`.
        """
        matches = Selection(**self.query(SelectionInput)).questions(self.bank).values("pk")
        wide = Question.objects.defer("original").order_by("pk")
        return self.page(matches, lambda some: self._show(list(wide.filter(pk__in=[row["pk"] for row in some]))))

    @needs(Role.TEACHER)
    def retrieve(self, request: Request, pk: int, **_path: Any) -> Response:
        """See a question with its tags"""
        return Response(self._show([self._question(pk)])[0])

    @extend_schema(request=QuestionInput)
    @needs(Role.LEAD)
    def create(self, request: Request, **_path: Any) -> Response:
        """Add one question

        For many, or to keep your own ids, use an import.
        """
        question = add_question(bank=self.bank, record=Record(**self.body(QuestionInput)))
        return Response(self._show([question])[0], status=201)

    @extend_schema(request=EditInput)
    @needs(Role.LEAD)
    def partial_update(self, request: Request, pk: int, **_path: Any) -> Response:
        """Edit a question's text or columns

        `extra` replaces all of the columns. Tags stay as they are, and suggestions are made again.
        """
        question, given = self._question(pk), self.body(EditInput, partial=True)
        record = Record(**{name: given.get(name, getattr(question, name)) for name in EDITABLE})
        seen = given.get("revision", question.revision)
        edit_question(question=question, record=record, author=self.user, seen_revision=seen)
        return Response(self._show([self._question(pk)])[0])

    @extend_schema(request=ChangeInput, responses={200: ChangedSerializer, 202: JobSerializer})
    @action(detail=False, methods=["post"])
    @needs(Role.LEAD)
    def change(self, request: Request, **_path: Any) -> Response:
        """Tag, untag, requeue, archive or unarchive many questions

        A large change is left to a job.
        """
        given = self.body(ChangeInput)
        done = actions.change(
            bank=self.bank,
            user=self.user,
            selection=Selection(**given["selection"]),
            action=BulkAction(given["action"]),
            point_id=given.get("point"),
        )
        return Response({"changed": done}) if isinstance(done, int) else Response(JobSerializer(done).data, status=202)

    def _question(self, pk: int) -> Question:
        return get_object_or_404(Question.objects.of(self.bank, archived=None), pk=pk)

    def _show(self, questions: Sequence[Question]) -> Any:
        tags = tags_of(self.bank, [question.pk for question in questions])
        return QuestionSerializer(questions, many=True, context={"tags": tags}).data


class Images(Endpoints):
    lookup_url_kwarg, lookup_value_converter = "name", "str"

    @extend_schema(
        parameters=[OpenApiParameter("name", location="path", pattern=r"^[0-9a-f]{32}\.[a-z0-9]{1,8}$")],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
    )
    @needs(Role.TEACHER)
    def retrieve(self, request: Request, name: str, **_path: Any) -> FileResponse:
        """Fetch a picture that a question's text names in `\\includegraphics{name}`"""
        return image_response(self.bank, name)
