"""The jobs endpoints. A module called jobs.py would be loaded by every worker and command, and DRF with it."""

from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from questionbank.errors import Refused
from tagger.accounts.models import Role
from tagger.api.endpoints import Endpoints, Input, needs
from tagger.jobs import service
from tagger.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    active = serializers.BooleanField(help_text="Waiting or running. Ask again until it is not.")
    seconds_left = serializers.FloatField(allow_null=True)
    result = serializers.JSONField(allow_null=True)

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "active", "share_done", "seconds_left", "note", "error", "result"]
        fields += ["created", "started", "finished"]
        read_only_fields = fields


class JobFilterInput(Input):
    state = serializers.ChoiceField(Job.State.values, required=False)
    kind = serializers.CharField(max_length=40, required=False, help_text="Such as train, import or export.")


class Jobs(Endpoints):
    serializer_class = JobSerializer

    @extend_schema(parameters=[JobFilterInput])
    @needs(Role.TEACHER)
    def list(self, request: Request, **_path: Any) -> Response:
        """List jobs: your own or, for an admin, all of the bank's"""
        return self.page(service.visible_jobs(self.bank, self.user, self.role).filter(**self.query(JobFilterInput)))

    @needs(Role.TEACHER)
    def retrieve(self, request: Request, pk: int, **_path: Any) -> Response:
        """See a job's progress, result or failure"""
        return Response(JobSerializer(self._job(pk)).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @needs(Role.TEACHER)
    def cancel(self, request: Request, pk: int, **_path: Any) -> Response:
        """Cancel a job

        A waiting job ends now, and a running one within seconds.
        """
        service.cancel(self._job(pk))
        return Response(JobSerializer(self._job(pk)).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: int, **_path: Any) -> Response:
        """Run a failed or cancelled job again"""
        if not (job := self._job(pk)).retriable:
            raise Refused(_("That job cannot be run again."))
        return Response(JobSerializer(service.retry(job, self.user)).data, status=202)

    def _job(self, pk: int) -> Job:
        return get_object_or_404(service.visible_jobs(self.bank, self.user, self.role), pk=pk)
