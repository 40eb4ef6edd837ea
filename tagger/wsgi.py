import os
import sys
from importlib import import_module

from django.core.wsgi import get_wsgi_application
from django.db import connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagger.settings")

# DRF loads each of these if it is installed, for features that the site does not use: 20 MB in each process.
for unused in ("jinja2", "pydantic", "pygments", "requests", *(["psycopg"] if connection.vendor == "sqlite" else [])):
    sys.modules.setdefault(unused, None)  # type: ignore[arg-type]

application = get_wsgi_application()
# Loading Celery and the broker's client takes half a second, which the first teacher to queue a job would wait.
import_module("tagger.celery").app.connection().get_transport_cls()
