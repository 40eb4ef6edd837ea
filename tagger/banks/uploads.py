from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from questionbank import limits
from tagger.banks.answers import number


def refuse_huge_requests(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware. Django would write a whole upload to disk before any view could look at its size."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if number(str(request.META.get("CONTENT_LENGTH"))) > limits.FILE_BYTES + limits.MEGABYTE:
            message = _("The file is larger than %(limit)d MB. Split it into several.")
            return HttpResponse(message % {"limit": limits.FILE_BYTES // limits.MEGABYTE}, status=413)
        return get_response(request)

    return middleware
