import signal
import socket
import threading
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from tagger.addresses import machine_addresses, machine_names
from tagger.processes import NAMES, Site


class Command(BaseCommand):
    help = "Serve the site on this machine, with its workers and beat, until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="add two small banks to try the site with")
        parser.add_argument("--network", action="store_true", help="let other computers on the network reach the site")
        parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, help="start only these processes")

    def handle(self, *args: Any, port: int, demo: bool, network: bool, only: list[str], **options: Any) -> None:
        stopping, site = threading.Event(), Site(port)
        if network:
            names = settings.ALLOWED_HOSTS + ([] if settings.SITE_URL else machine_names())
            site = Site(port, "0.0.0.0", {"KNOWPOINT_HOSTS": ",".join(names)})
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
        address = settings.SITE_URL or f"http://127.0.0.1:{site.port}"
        shared = machine_addresses() if site.host == "0.0.0.0" and not settings.SITE_URL else []
        # Invitation links are made from the address in the admin's browser, so that must be one that others can reach.
        address, *others = [f"http://{host}:{site.port}" for host in shared] or [address]
        self.stdout.write(f"Knowpoint is at {' and '.join(f'{one}/' for one in (address, *others))} (Ctrl-C stops it)")
        if link := set_up_link():
            self.stdout.write(f"Create the admin account with this one-time link: {address}{link}")
        self.stdout.flush()


def _require_free(site: Site) -> None:
    try:
        socket.create_server((site.host, site.port)).close()
    except (OSError, OverflowError) as error:
        raise CommandError(f"Port {site.port} cannot be used ({error}). Choose another with --port.") from error
