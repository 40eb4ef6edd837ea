from typing import Any
from uuid import uuid4

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank import limits
from questionbank.errors import Refused
from questionbank.models import Question
from questionbank.tree import tree_of
from tagger.accounts.models import Role
from tagger.api.endpoints import Endpoints, Id, Input, needs
from tagger.learning.models import Prediction
from tagger.review import decisions, screens, undoing
from tagger.review.models import Decision
from tagger.review.tickets import Ticket


class ShownSerializer(serializers.Serializer):
    point = serializers.IntegerField()
    confidence = serializers.FloatField()
    ticked = serializers.BooleanField()

    def to_representation(self, row: Any) -> dict[str, Any]:
        return dict(zip(self.fields, row, strict=True))


class DecisionSerializer(serializers.ModelSerializer):
    user = serializers.CharField()
    points = serializers.ListField(child=serializers.IntegerField(), source="chosen")
    model = serializers.CharField(source="version", allow_null=True, help_text="The version that made `shown`.")
    shown = ShownSerializer(many=True)

    class Meta:
        model = Decision
        fields = ["id", "question", "user", "created", "action", "points", "comment", "takes_back", "model", "shown"]
        fields += ["revision", "tags_version"]
        read_only_fields = fields


class RevertInput(Input):
    tags_version = serializers.IntegerField(min_value=0, max_value=2**31 - 1, help_text="The question's, as read.")


class SeenInput(RevertInput):
    question = Id()
    revision = Id(help_text="The question's, as read.")
    key = serializers.UUIDField(default=uuid4, help_text="Your own. A request that is sent again with it counts once.")
    shown_model = serializers.CharField(
        max_length=20, required=False, help_text="If a person saw the question's stored suggestions: their `model`."
    )


class SaveInput(SeenInput):
    points = serializers.ListField(child=Id(), max_length=limits.TAGS, help_text="All of the question's points.")


class FlagInput(SeenInput):
    comment = serializers.CharField(max_length=decisions.MOST_COMMENT, allow_blank=True, default="")


class DecisionFilterInput(Input):
    question = Id(required=False)
    after = Id(required=False, source="pk__gt", help_text="Only those with a higher id than this.")


class Decisions(Endpoints):
    serializer_class = DecisionSerializer

    @extend_schema(parameters=[DecisionFilterInput])
    @needs(Role.TEACHER)
    def list(self, request: Request, **_path: Any) -> Response:
        """List decisions"""
        rows = self.bank.decisions.filter(**self.query(DecisionFilterInput))
        return self.page(rows.select_related("user", "version").defer("version__figures"))

    @extend_schema(request=SaveInput)
    @needs(Role.TEACHER)
    def create(self, request: Request, **_path: Any) -> Response:
        """Tag a question with these points and no others

        It counts as your own decision, and trains the model. It is refused with 409 if the question's text or tags
        have changed since you read them.
        """
        given = self.body(SaveInput)
        made = decisions.save(bank=self.bank, user=self.user, ticket=self._ticket(given), points=given["points"])
        return Response(DecisionSerializer(made).data, status=201)

    @extend_schema(request=FlagInput, responses={201: DecisionSerializer})
    @action(detail=False, methods=["post"])
    @needs(Role.TEACHER)
    def flag(self, request: Request, **_path: Any) -> Response:
        """Send a question for a second look, with its tags as they are"""
        given = self.body(FlagInput)
        made = decisions.flag(bank=self.bank, user=self.user, ticket=self._ticket(given), comment=given["comment"])
        return Response(DecisionSerializer(made).data, status=201)

    @extend_schema(request=RevertInput, responses={201: DecisionSerializer})
    @action(detail=True, methods=["post"])
    @needs(Role.TEACHER)
    def revert(self, request: Request, pk: int, **_path: Any) -> Response:
        """Give a question the tags that it had before a decision

        A teacher may revert only their own work, and a lead anyone's.
        """
        decision, token = get_object_or_404(self.bank.decisions, pk=pk), uuid4()
        seen = self.body(RevertInput)["tags_version"]
        undoing.revert(decision=decision, user=self.user, seen_version=seen, token=token)
        return Response(DecisionSerializer(self.bank.decisions.get(token=token)).data, status=201)

    def _ticket(self, given: dict[str, Any]) -> Ticket:
        question = Question.objects.of(self.bank).select_related("entry").filter(pk=given["question"]).first()
        if question is None:
            raise Refused(_("That question is not in this bank, or is archived."))
        # Suggestions that have been replaced since are not known any more, and are recorded as none.
        stored = Prediction.objects.filter(question=question).first() if "shown_model" in given else None
        shown = stored if stored and str(stored.version) == given["shown_model"] else None
        rows, entry = screens.suggested_rows(question, shown, tree_of(self.bank)), decisions.entry_of(question)
        ticket = screens.ticket_for(question, given["key"], shown, rows.values(), entry.reason if entry else "", False)
        return ticket._replace(revision=given["revision"], tags_version=given["tags_version"])
