"""The site's settings, in a home folder that lasts for one run of the tests."""

import atexit
import os
import shutil
import tempfile

os.environ["KNOWPOINT_HOME"] = tempfile.mkdtemp(prefix="knowpoint-test-")
atexit.register(shutil.rmtree, os.environ["KNOWPOINT_HOME"], ignore_errors=True)

from tagger.settings import *  # noqa: E402, F403
from tagger.settings import DATABASES, KNOWPOINT_HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, unlike the default in-memory database, can be shared with threads and workers.
    DATABASES["default"]["TEST"] = {"NAME": str(KNOWPOINT_HOME / "test.sqlite3")}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
