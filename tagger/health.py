"""For monitors and load balancers. These need no sign-in, so they say nothing of any bank."""

from django.db import Error, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


@require_safe
@never_cache
def web(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except Error:
        return JsonResponse({"ok": False, "missing": ["database"]}, status=503)
    return JsonResponse({"ok": True, "missing": []})
