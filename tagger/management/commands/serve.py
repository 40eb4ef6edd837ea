import signal
import socket
import threading
from argparse import ArgumentParser
from http.client import HTTPConnection
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from tagger.accounts.links import set_up_link
from tagger.demo import create_demo_banks
from tagger.learning.schedule import follow_changes
from tagger.processes import Site


class Command(BaseCommand):
    help = "Serve the site on this machine, with its workers and beat, until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add two small banks to try the site with")

    def handle(self, *args: Any, port: int, demo: bool, **options: Any) -> None:
        _require_free(port)
        _create_queues()
        if demo:
            create_demo_banks()
        follow_changes()
        address = f"http://127.0.0.1:{port}"
        link = set_up_link()
        connection.close()

        stopping, site = threading.Event(), Site(port)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        try:
            site.start("web")
            while not _answers(port) and not stopping.wait(0.1):
                if site.running["web"].poll() is not None:
                    raise CommandError("The web server could not start: see the messages above.")
            for name in site.commands.keys() - {"web"}:
                site.start(name)
            self.stdout.write(f"Knowpoint is at {address}/ (Ctrl-C stops it)")
            if link:
                self.stdout.write(f"Create the admin account with this one-time link: {address}{link}")
            self.stdout.flush()
            while not stopping.wait(2):
                site.restart_ended()
        finally:
            site.stop()


def _require_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Port {port} cannot be used ({error}). Choose another with --port.") from error


def _create_queues() -> None:
    """Processes that start together would race to create the embedded broker's tables."""
    from tagger.celery import EMBEDDED_BROKER, app

    if EMBEDDED_BROKER:
        with app.connection() as broker:
            for queue in ("io", "suggest", "train"):
                broker.default_channel.queue_declare(queue)


def _answers(port: int) -> bool:
    web = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        web.request("GET", "/")
        web.getresponse()
    except OSError:
        return False
    finally:
        web.close()
    return True
