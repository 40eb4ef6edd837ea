"""The site's real processes, on the test's own database."""

import os
import socket
import time
from urllib.parse import urlencode, urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from django.db import connection

from tagger.celery import QUEUES, app, create_queues
from tagger.jobs.models import Job
from tagger.processes import NAMES, Site

PATIENCE_SECONDS = 120


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def database_url():
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def until(condition, seconds=PATIENCE_SECONDS, every=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        jobs = Job.objects.values_list("kind", "state", "note", "error")
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain. Jobs: {list(jobs)}"
        time.sleep(every)
    return value


def ended(job):
    """The job, once it has ended."""
    until(lambda: job.refresh_from_db() or not job.active)
    return job


class RunningSite(Site):
    def __init__(self):
        environment = {"DJANGO_SETTINGS_MODULE": "tagger.settings", "DATABASE_URL": database_url()}
        super().__init__(free_port(), environment=environment)
        self.url = f"http://127.0.0.1:{self.port}"
        create_queues()
        self.forget_messages()  # that earlier tests sent

    def forget_messages(self):
        with app.connection() as broker:
            for queue in QUEUES:
                broker.default_channel.queue_purge(queue)

    def run(self, *names):
        """Start these processes, or all of them. Each costs a second or two, so name only those that the test needs."""
        for name in names or NAMES:
            self.start(name)
        if "web" in self.running:
            until(self.answers)


class Visitor:
    """A `member` at the running site, over plain HTTP. An error status is raised."""

    def __init__(self, site, client):
        token = "t" * 32
        cookies = f"sessionid={client.cookies['sessionid'].value}; csrftoken={token}"
        self.site, self.headers = site, {"Cookie": cookies, "X-CSRFToken": token}

    def get(self, path, data=None):
        request = Request(self.site.url + path, data, self.headers)
        with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
            return response.read().decode()

    def post(self, path, **fields):
        return self.get(path, urlencode(fields).encode())
