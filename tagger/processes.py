"""The processes of a site on one machine, started and stopped together."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from http.client import HTTPConnection

from django.conf import settings

NAMES = ("web", "io", "suggest", "train", "ask", "beat")
STOP_SECONDS = 3
WEB_PROCESSES = 2
WEB_THREADS = 8
# Each worker would print a screenful in a container, and hide the site's address.
AS_ROOT = "ignore:You're running the worker with superuser privileges"
# Ends its process group when its input closes, so that nothing is left running even if this process is killed.
WATCHER = ["sh", "-c", "read -r line; kill -9 0"]


def commands(host: str, port: int) -> dict[str, list[str]]:
    python = [sys.executable, "-m"]
    celery = [*python, "celery", "--app", "tagger.celery", "--quiet"]

    def worker(queue: str, pool: str, size: int) -> list[str]:
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        return [*celery, "worker", "-Q", queue, "-n", f"{queue}@%h", "--pool", pool, "-c", str(size), *alone]

    return {
        "web": [
            *python,
            *("granian", "--interface", "wsgi", "--host", host, "--port", str(port), "--log-level", "error"),
            *("--workers", str(WEB_PROCESSES), "--blocking-threads", str(WEB_THREADS), "--respawn-failed-workers"),
            "tagger.wsgi:application",
        ],
        "io": ["nice", "-n", "5", *worker("io", "threads", 4)],
        "suggest": ["nice", "-n", "10", *worker("suggest", "prefork", 1)],
        # A new process for each training gives its memory back.
        "train": ["nice", "-n", "19", *worker("train", "prefork", 1), "--max-tasks-per-child", "1"],
        # Answers the API while the others are busy. It loads no model until it is asked.
        "ask": worker("ask", "solo", 1),
        "beat": ["nice", *celery, "beat", "--scheduler", "celery.beat:Scheduler"],
    }


class Site:
    def __init__(self, port: int, host: str = "127.0.0.1", environment: Mapping[str, str] = {}) -> None:
        self.host, self.port = host, port
        self.commands = commands(host, port)
        self.environment = {
            **os.environ,
            "KNOWPOINT_HOME": str(settings.KNOWPOINT_HOME),
            "PYTHONWARNINGS": AS_ROOT,
            "CELERY_SKIP_CHECKS": "1",  # Django's checks would load every view into each worker
            **environment,
        }
        self.running: dict[str, subprocess.Popen[bytes]] = {}
        self._watchers: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str) -> None:
        # A training leaves one core to the rest, and threads that compete for a core only slow each other.
        threads = max(1, (os.cpu_count() or 1) - 1) if name == "train" else 1
        # glibc would otherwise give each of the web's threads a heap of its own, which never shrinks.
        environment = {"OMP_NUM_THREADS": str(threads), "MALLOC_ARENA_MAX": "1", **self.environment}
        # Each has a process group, so that Ctrl-C reaches only this process and its children can all be stopped.
        self.running[name] = subprocess.Popen(
            self.commands[name], cwd=settings.BASE_DIR, env=environment, stdin=subprocess.DEVNULL, process_group=0
        )
        group = self.running[name].pid
        self._watchers[name] = subprocess.Popen(WATCHER, stdin=subprocess.PIPE, process_group=group)

    def answers(self) -> bool:
        web = HTTPConnection("127.0.0.1" if self.host == "0.0.0.0" else self.host, self.port, timeout=5)
        try:
            web.request("GET", "/health/", headers={"Host": "localhost"})
            web.getresponse()
        except OSError:
            return False
        finally:
            web.close()
        return True

    def kill(self, name: str) -> None:
        process = self.running.pop(name)
        _signal_group(process, signal.SIGKILL)
        process.wait()
        self._watchers.pop(name).communicate()

    def restart_ended(self) -> None:
        for name, process in list(self.running.items()):
            if process.poll() is not None:
                print(f"The {name} process ended with status {process.returncode}: starting it again.", file=sys.stderr)
                self.kill(name)
                self.start(name)

    def stop(self) -> None:
        """The web process may finish its requests. Workers are killed, since their jobs start again by themselves."""
        for name in self.running.keys() - {"web"}:
            self.kill(name)
        if web := self.running.get("web"):
            _signal_group(web, signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                web.wait(STOP_SECONDS)
            self.kill("web")


def _signal_group(process: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
