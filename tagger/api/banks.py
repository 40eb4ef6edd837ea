from typing import Any

from django.db.models import Count
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank.models import Bank, Question, Status
from questionbank.tree import tree_of
from tagger.accounts.access import banks_of
from tagger.accounts.models import Role
from tagger.api.endpoints import Endpoints, Input, needs
from tagger.learning.versions import live_version


class BankSerializer(Input, serializers.ModelSerializer):
    class Meta:
        model = Bank
        fields = ["id", "name"]


class BankDetailSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    role = serializers.ChoiceField([role.name.lower() for role in Role], help_text="Yours.")
    points = serializers.IntegerField()
    questions = serializers.DictField(child=serializers.IntegerField(), help_text="How many have each status.")
    model = serializers.CharField(allow_null=True, help_text="The live version.")


class Banks(Endpoints):
    serializer_class = BankSerializer
    lookup_url_kwarg = "bank_id"

    def list(self, request: Request) -> Response:
        """List the banks that you belong to"""
        return self.page(banks_of(self.user))

    def create(self, request: Request) -> Response:
        """Make a bank

        Only the site's admin may.
        """
        if not self.user.is_superuser:
            raise PermissionDenied(_("Only the site's admin can make a bank."))
        return Response(BankSerializer(Bank.objects.create(**self.body(BankSerializer))).data, status=201)

    @extend_schema(responses=BankDetailSerializer)
    @needs(Role.TEACHER)
    def retrieve(self, request: Request, **_path: Any) -> Response:
        """See how far a bank has got"""
        bank = self.bank
        counts = dict(Question.objects.of(bank).values_list("status").annotate(Count("pk")))
        detail = {
            "id": bank.pk,
            "name": bank.name,
            "role": self.role.name.lower(),
            "points": len(tree_of(bank)),
            "questions": dict.fromkeys(Status.values, 0) | counts,
            "model": live_version(bank),
        }
        return Response(BankDetailSerializer(detail).data)
