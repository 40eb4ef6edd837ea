"""Django's settings. What an operator may change comes from the environment: see docs/running.md and deployment.md."""

import gc
import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from platformdirs import user_data_path
from tzlocal import get_localzone_name

from tagger.addresses import site_url
from tagger.assets import digest
from tagger.home import prepare_home, stored_secret_key

# Threads that spin while they wait slow torch tenfold when another process shares its cores.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
# Imports and trainings make millions of objects, and looking for cycles after every 700 takes a tenth of their time.
gc.set_threshold(20_000)

env = environ.Env()

BASE_DIR = Path(__file__).resolve().parent.parent
IN_CHECKOUT = not (BASE_DIR / "tagger" / "static").exists()  # the wheel has templates/ and static/ in tagger/
PROGRAM = "./run" if IN_CHECKOUT else "knowpoint"
KNOWPOINT_HOME = prepare_home(default=BASE_DIR / ".knowpoint" if IN_CHECKOUT else user_data_path("knowpoint"))

SECRET_KEY = env.str("KNOWPOINT_SECRET_KEY", default="") or stored_secret_key(KNOWPOINT_HOME)
DEBUG = env.bool("KNOWPOINT_DEBUG", default=False)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", *map(str.strip, env.list("KNOWPOINT_HOSTS", default=[]))]

SITE_URL = site_url(env.str("KNOWPOINT_URL", default=""))
if SITE_URL:
    ALLOWED_HOSTS.append(str(urlsplit(SITE_URL).hostname))
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    # A proxy ends TLS, and is the only way to reach the web process.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    AXES_CLIENT_IP_CALLABLE = "tagger.addresses.behind_proxy"
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^health/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "axes",
    "django_htmx",
    "drf_spectacular_sidecar",
    "questionbank",
    "tagger",
    "tagger.accounts",
    "tagger.jobs",
    "tagger.banks",
    "tagger.learning",
    "tagger.review",
    "tagger.api",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tagger.banks.uploads.refuse_huge_requests",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "tagger.urls"
WSGI_APPLICATION = "tagger.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"] if IN_CHECKOUT else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

if env.str("DATABASE_URL", default=""):
    DATABASES = {"default": env.db("DATABASE_URL")}
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": KNOWPOINT_HOME / "knowpoint.sqlite3"}}
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A transaction takes the write lock at its start, so it waits its turn and never fails half-way.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="") or f"sqla+sqlite:///{KNOWPOINT_HOME / 'broker.sqlite3'}"

# Uploads, images, exports and models. No URL serves this folder: views check membership first.
MEDIA_ROOT = KNOWPOINT_HOME / "files"
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("KNOWPOINT_S3_BUCKET", default=""):
    # boto3 reads the endpoint and the keys from its own AWS_* variables.
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {"bucket_name": _bucket, "location": "knowpoint", "file_overwrite": False, "max_memory_size": 2**22},
    }

STATICFILES_DIRS = [BASE_DIR / "static"] if IN_CHECKOUT else []
# The address changes whenever a file does, so browsers never need to ask for one twice.
STATIC_URL = f"/static/{digest(BASE_DIR / ('static' if IN_CHECKOUT else 'tagger/static'))}/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = "."

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "accounts:sign_in"

# A school shares one address, so a lock-out is for one name at one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["tagger.api.tokens.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["tagger.api.json.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["tagger.api.json.Renderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "tagger.api.json.AlwaysJson",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PAGINATION_CLASS": "tagger.api.paging.Paging",
    "DEFAULT_SCHEMA_CLASS": "tagger.api.schema.Schema",
    "EXCEPTION_HANDLER": "tagger.api.errors.answer",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Knowpoint",
    "VERSION": "1",
    "DESCRIPTION": "Make a token on the API tokens page, and send it as `Authorization: Bearer TOKEN`.",
    "SCHEMA_PATH_PREFIX": "/api/v1(/banks/{bank_id}(?=/.))?",
    "PATH_CONVERTER_OVERRIDES": {"id": {"type": "integer", "minimum": 1, "maximum": 10**15 - 1}},
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [BASE_DIR / "tagger" / "locale"]
TIME_ZONE = env.str("KNOWPOINT_TIME_ZONE", default="") or get_localzone_name() or "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "tagger": {"level": "INFO"}},
}
