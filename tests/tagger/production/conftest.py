import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import boto3
import orjson
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings

from tests.running_site import free_port


@pytest.fixture
def outside():
    """The environment of someone who has never seen the checkout."""
    ours = ("KNOWPOINT_", "DJANGO_", "PYTHON", "DATABASE_URL", "CELERY_", "AWS_", "XDG_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


@pytest.fixture
def start(tmp_path):
    """Starts a program outside the checkout, and stops it after the test."""
    processes = []

    def start_(*command, environment):
        words = list(map(str, command))
        processes.append(subprocess.Popen(words, env=environment, cwd=tmp_path, stdout=subprocess.PIPE, text=True))
        return processes[-1]

    with ExitStack() as stack:
        yield start_
        for process in processes:
            stack.enter_context(process).terminate()


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder with the wheel installed in it. What it depends on comes from this Python."""
    folder, pip = tmp_path_factory.mktemp("wheel"), [sys.executable, "-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-index", "--disable-pip-version-check"]
    subprocess.run([*pip, "wheel", *alone, "--no-build-isolation", "-w", folder, settings.BASE_DIR], check=True)
    subprocess.run([*pip, "install", *alone, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"


@pytest.fixture
def s3(tmp_path):
    """SeaweedFS on the loopback address. Gives the settings that make a site use it."""
    if not shutil.which("weed"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("SeaweedFS (weed) is not installed")
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    keys = {"accessKey": "tests", "secretKey": "only-for-tests"}
    (tmp_path / "s3").mkdir()
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (config := tmp_path / "s3.json").write_bytes(orjson.dumps({"identities": [identity]}))
    command = [
        *("weed", "server", "-ip=127.0.0.1", "-master.telemetry=false", "-dir=s3", "-s3", f"-s3.config={config}"),
        *("-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock", "-volume.max=20"),
        *("-master.volumeSizeLimitMB=32", "-volume.minFreeSpace=10MiB", "-master.electionTimeout=1s"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    found = {
        "KNOWPOINT_S3_BUCKET": "school",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": keys["accessKey"],
        "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with (
        (tmp_path / "s3.log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            for name, value in found.items():
                patch.setenv(name, value)
            _make_bucket(server, found["KNOWPOINT_S3_BUCKET"])
            yield found
        finally:
            server.kill()


def _make_bucket(server, name):
    client, deadline = boto3.Session().client("s3", config=Config(retries={"max_attempts": 0})), time.monotonic() + 90
    while True:
        try:
            return client.create_bucket(Bucket=name)
        except (BotoCoreError, ClientError):
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.2)
