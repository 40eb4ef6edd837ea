from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from mlcore import recipes
from tagger.api.endpoints import Endpoints, Input
from tagger.api.job_control import JobSerializer
from tagger.learning import service, versions
from tagger.learning.models import ModelVersion


class VersionSerializer(serializers.ModelSerializer):
    live = serializers.SerializerMethodField(help_text="This version, or a quick refresh of it, makes the suggestions.")
    settings = serializers.DictField()
    figures = serializers.DictField(help_text="Measured on held-out questions.")
    reason = serializers.CharField(source="get_verdict_display", help_text="Why it did or did not go live.")
    comparison = serializers.DictField(help_text="With the model that was live, on questions that neither had seen.")

    class Meta:
        model = ModelVersion
        fields = ["number", "live", "created", "recipe", "settings", "seed", "examples", "points", "seconds", "figures"]
        fields += ["verdict", "reason", "comparison", "rolled_back", "fault"]
        read_only_fields = fields

    def get_live(self, version: ModelVersion) -> bool:
        return bool(self.context["live"] and self.context["live"].number == version.number)


class TrainingInput(Input):
    recipe = serializers.ChoiceField(list(recipes.RECIPES), required=False, help_text="By default, the bank's own.")
    settings = serializers.DictField(default=dict, help_text='The recipe\'s own, such as {"epochs": 10}.')
    seed = serializers.IntegerField(min_value=0, max_value=service.MOST_SEED, default=0)
    live = serializers.BooleanField(default=False, help_text="Put it live without comparing it with the live model.")


class Versions(Endpoints):
    serializer_class = VersionSerializer
    lookup_url_kwarg = "number"

    def list(self, request: Request, **_path: Any) -> Response:
        """List trained models"""
        return self.page(self._trained(), self._show)

    @extend_schema(request=TrainingInput, responses={202: JobSerializer})
    def create(self, request: Request, **_path: Any) -> Response:
        """Train a model now

        The job's result names the version, and says whether it went live.
        """
        job = service.request_training(bank=self.bank, user=self.user, **self.body(TrainingInput))
        return Response(JobSerializer(job).data, status=202)

    def retrieve(self, request: Request, number: int, **_path: Any) -> Response:
        """See a model's recipe and figures"""
        return Response(self._show([get_object_or_404(self._trained(), number=number)])[0])

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def live(self, request: Request, number: int, **_path: Any) -> Response:
        """Put a model live, or roll back to it"""
        service.roll_back(version := get_object_or_404(self._trained(), number=number))
        return Response(self._show([version])[0])

    def _trained(self) -> QuerySet[ModelVersion]:
        return self.bank.versions.filter(refresh=0)

    def _show(self, some: Any) -> Any:
        return VersionSerializer(some, many=True, context={"live": versions.live_version(self.bank)}).data
