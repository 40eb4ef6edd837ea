"""Answers are plain dictionaries here, shared with the `suggest` command: the serializers only describe them."""

from collections.abc import Sequence
from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank import limits
from questionbank.browsing import Selection
from questionbank.models import Question
from questionbank.tree import tree_of
from tagger.accounts.models import Role
from tagger.api.asking import ask
from tagger.api.endpoints import Endpoints, Input, needs
from tagger.api.questions import FilterInput, SelectionInput, TextInput
from tagger.api.schema import Failure
from tagger.learning.models import Prediction
from tagger.learning.predictions import plain
from tagger.review.screens import suggested_rows

MOST_QUESTIONS = 100


class EvidenceSerializer(serializers.Serializer):
    field = serializers.CharField(help_text="stem, options.0, options.1, … or solution.")
    start = serializers.IntegerField(help_text="In code points.")
    end = serializers.IntegerField()
    weight = serializers.FloatField(help_text="Up to 1, for the strongest.")


class SuggestionSerializer(serializers.Serializer):
    point = serializers.IntegerField()
    path = serializers.ListField(child=serializers.CharField())
    confidence = serializers.FloatField()
    ticked = serializers.BooleanField(help_text="The model would give this tag.")
    guess = serializers.BooleanField(required=False, help_text="It rests only on the point's name.")
    evidence = EvidenceSerializer(many=True, required=False)


class StoredSerializer(serializers.Serializer):
    question = serializers.IntegerField()
    revision = serializers.IntegerField()
    tags_version = serializers.IntegerField()
    model = serializers.CharField(allow_null=True, help_text="Null until a worker has come to this question.")
    suggestions = SuggestionSerializer(many=True, help_text="Best first.")


class AskedInput(TextInput):
    id = serializers.CharField(max_length=limits.ID_CHARS, default="", help_text="Your own, to be given back.")


class AskInput(Input):
    questions = serializers.ListField(child=AskedInput(), min_length=1, max_length=MOST_QUESTIONS)
    top = serializers.IntegerField(min_value=1, max_value=50, default=5)
    explain = serializers.BooleanField(default=False, help_text="Add the evidence.")


class AnswerSerializer(serializers.Serializer):
    id = serializers.CharField(allow_blank=True)
    suggestions = SuggestionSerializer(many=True, help_text="Best first.")

    def get_fields(self) -> dict[str, serializers.Field]:
        about = "With `explain`: the texts that the evidence points into, trimmed and with any HTML converted."
        texts = serializers.DictField(child=serializers.CharField(), required=False, help_text=about)
        return super().get_fields() | {"fields": texts}


class AnswersSerializer(serializers.Serializer):
    model = serializers.CharField()
    results = AnswerSerializer(many=True, help_text="In the order of the questions.")


class Suggestions(Endpoints):
    serializer_class = StoredSerializer

    @extend_schema(parameters=[FilterInput])
    @needs(Role.TEACHER)
    def list(self, request: Request, **_path: Any) -> Response:
        """List the stored suggestions for the bank's questions, with their evidence

        It takes the same filters as the list of questions. Suggestions are made for those that wait for review.
        """
        matches = Selection(**self.query(SelectionInput)).questions(self.bank)
        return self.page(matches.only("revision", "tags_version"), self._show)

    def _show(self, questions: Sequence[Question]) -> Any:
        stored = Prediction.objects.select_related("version").only(
            "revision", "content", "version__number", "version__refresh"
        )
        tree, found = tree_of(self.bank), stored.in_bulk([question.pk for question in questions])
        return [
            {
                "question": question.pk,
                "revision": question.revision,
                "tags_version": question.tags_version,
                "model": str(found[question.pk].version) if question.pk in found else None,
                "suggestions": [
                    plain(node, row.suggestion, explain=True)
                    for node, row in suggested_rows(question, found.get(question.pk), tree).items()
                    if row.suggestion
                ],
            }
            for question in questions
        ]


class Suggest(Endpoints):
    @extend_schema(
        request=AskInput,
        responses={
            200: AnswersSerializer,
            429: OpenApiResponse(Failure, "Too many of these requests are under way."),
            503: OpenApiResponse(Failure, "No worker answered."),
        },
    )
    @needs(Role.TEACHER, changes_nothing=True)
    def create(self, request: Request, **_path: Any) -> Response:
        """Suggest points for your own questions, which are not stored"""
        return Response(ask(self.bank, **self.body(AskInput)))
