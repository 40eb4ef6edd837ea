import signal
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import connection

from tagger.processes import NAMES, Site


class Command(BaseCommand):
    help = "Serve the site on this machine, with its workers and beat, until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add two small banks to try the site with")
        parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, help="start only these processes")

    def handle(self, *args: Any, port: int, demo: bool, only: list[str], **options: Any) -> None:
        stopping, site = threading.Event(), Site(port)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())
        try:
            if "web" in only:
                _require_free(site)
                site.start("web")
            if demo:
                from tagger.demo import create_demo_banks

                create_demo_banks()
            if "web" in only:
                self.announce(site, stopping)
            from tagger.celery import create_queues

            create_queues()
            connection.close()
            for name in set(only) - {"web"}:
                site.start(name)
            while not stopping.wait(2):
                site.restart_ended()
        finally:
            site.stop()

    def announce(self, site: Site, stopping: threading.Event) -> None:
        from tagger.accounts.links import set_up_link

        while not site.answers() and not stopping.wait(0.05):
            if site.running["web"].poll() is not None:
                raise CommandError("The web server could not start: see the messages above.")
        address = f"http://127.0.0.1:{site.port}"
        self.stdout.write(f"Knowpoint is at {address}/ (Ctrl-C stops it)")
        if link := set_up_link():
            self.stdout.write(f"Create the admin account with this one-time link: {address}{link}")
        self.stdout.flush()


def _require_free(site: Site) -> None:
    try:
        socket.create_server((site.host, site.port)).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Port {site.port} cannot be used ({error}). Choose another with --port.") from error
