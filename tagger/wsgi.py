import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tagger.settings")
application = get_wsgi_application()
# Loading Celery and the broker's client takes half a second, which the first teacher to queue a job would wait.
import_module("tagger.celery").app.connection().get_transport_cls()
