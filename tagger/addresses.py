"""Where the site is reached, and where a request comes from."""

import re
import socket
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from django.http import HttpRequest


def site_url(given: str) -> str:
    """KNOWPOINT_URL as a browser writes an origin."""
    url = given.strip().rstrip("/").lower()
    if url and not re.fullmatch(r"https?://[a-z0-9.-]+(:[0-9]+)?", url):
        raise SystemExit(f"KNOWPOINT_URL must look like https://maths.example.org, with no path. It is: {given}")
    return url.removesuffix(":443" if url.startswith("https:") else ":80")


def machine_addresses() -> list[str]:
    """This machine's addresses on its networks."""
    import psutil

    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    cards = (card for name, card in psutil.net_if_addrs().items() if name in up)
    addresses = (one.address for card in cards for one in card if one.family == socket.AF_INET)
    return [address for address in addresses if not address.startswith("127.")]


def machine_names() -> list[str]:
    """Only these are answered, so that a page elsewhere cannot reach the site through a name of its own."""
    name = socket.gethostname().lower()
    return [*machine_addresses(), name, f"{name}.local"]


def behind_proxy(request: "HttpRequest") -> str:
    """The client's address. The proxy adds the last entry; the client may have made up any before it."""
    return str(request.headers.get("X-Forwarded-For", request.META["REMOTE_ADDR"]).rpartition(",")[2].strip())
