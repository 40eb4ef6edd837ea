"""A site in a scratch folder, used from outside as a person would: commands, the real server and a browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Page, Playwright, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
PASSWORD = "only-for-a-benchmark"


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the most that the process, or any program that it ran, held at once
    output: str


def open_page(playwright: Playwright) -> Page:
    chromium = shutil.which(os.environ.get("KNOWPOINT_CHROMIUM", "chromium"))
    quiet = ["--disable-background-networking", "--disable-component-update"]
    return playwright.chromium.launch(executable_path=chromium, args=quiet).new_page(
        viewport={"width": 1440, "height": 900}
    )


class ScratchSite:
    """It has SQLite in `folder`, whatever database this shell's own site has."""

    def __init__(self, folder: Path) -> None:
        inherited = {name: os.environ[name] for name in os.environ.keys() - {"DATABASE_URL", "CELERY_BROKER_URL"}}
        self.environment = inherited | {"KNOWPOINT_HOME": str(folder / "home"), "PYTHONPATH": str(ROOT)}
        self.url, self.start_seconds = "", 0.0
        self.run("migrate")

    def start(self, *words: object, **streams: object) -> subprocess.Popen[str]:
        command = [sys.executable, "-m", "tagger", *map(str, words)]
        return subprocess.Popen(command, env=self.environment, text=True, **streams)

    def run(self, *words: object) -> Cost:
        """Run one of `./run`'s commands to its end."""
        with tempfile.TemporaryFile("w+") as output:
            began = time.perf_counter()
            process = self.start(*words, stdout=output, stderr=output)
            _pid, status, usage = os.wait4(process.pid, 0)
            seconds, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
            output.seek(0)
            if process.returncode:
                raise SystemExit(f"{words} failed:\n{output.read()[-2000:]}")
            return Cost(seconds, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024), output.read())

    @contextmanager
    def started(self, *only: str) -> Iterator[subprocess.Popen[str]]:
        """Serve it with these processes."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, began = f"http://127.0.0.1:{port}", time.perf_counter()
        with self.start("serve", "--port", port, "--only", *only, stdout=subprocess.PIPE) as server:
            try:
                server.stdout.readline()  # it prints its address once it answers
                self.start_seconds = time.perf_counter() - began
                yield server
            finally:
                server.terminate()

    @contextmanager
    def serving(self, *only: str) -> Iterator[Page]:
        """Serve it, and give a page that is signed in as its first admin. Use it once."""
        with self.started(*only) as server, sync_playwright() as playwright:
            page = open_page(playwright)
            page.goto(re.search(r"link: (http\S+)", server.stdout.readline())[1])
            page.fill("[name=username]", "admin")
            for field in ("password1", "password2"):
                page.fill(f"[name={field}]", PASSWORD)
            with page.expect_navigation():
                page.keyboard.press("Enter")
            yield page
