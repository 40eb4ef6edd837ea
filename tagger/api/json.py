"""JSON in and out."""

from typing import IO, Any

import orjson
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer

from questionbank.limits import MEGABYTE
from tagger.api.errors import TooLarge

BODY_BYTES = 2 * MEGABYTE


class Parser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[bytes], media_type: Any = None, parser_context: Any = None) -> Any:
        if len(body := stream.read(BODY_BYTES + 1)) > BODY_BYTES:
            message = _("The request is larger than %(limit)d MB. Send many questions as an import.")
            raise TooLarge(message % {"limit": BODY_BYTES // MEGABYTE})
        try:
            return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))  # PowerShell and Notepad write this mark
        except orjson.JSONDecodeError as error:
            raise ParseError(_("The request is not JSON in UTF-8: %(error)s") % {"error": error}) from None


class Renderer(BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else orjson.dumps(data, default=str, option=orjson.OPT_NON_STR_KEYS)


class AlwaysJson(DefaultContentNegotiation):
    """Whoever fetches an export may well accept only that file's type."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type
