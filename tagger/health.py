"""For monitors and load balancers. It needs no sign-in, so it says nothing of any bank."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from tagger.jobs.workers import missing_queues


@require_safe
@never_cache
def health(request: HttpRequest, workers: bool = False) -> JsonResponse:
    """Teachers can tag with no worker, so a load balancer should not ask about those."""
    try:
        absent = missing_queues()
        missing = absent if workers else []
    except Error:
        missing = ["database"]
    return JsonResponse({"ok": not missing, "missing": missing}, status=503 if missing else 200)
