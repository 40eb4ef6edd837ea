from django.urls import include, path
from django.views.i18n import set_language

from tagger.accounts import views
from tagger.accounts.urls import account_patterns, member_patterns
from tagger.health import health

bank_patterns = [
    path("", include("tagger.banks.urls")),
    path("", include("tagger.review.urls")),
    path("models/", include("tagger.learning.urls")),
    path("jobs/", include("tagger.jobs.urls")),
    path("members/", include((member_patterns, "members"))),
]

urlpatterns = [
    path("", views.home, name="home"),
    path("", include((account_patterns, "accounts"))),
    path("language/", set_language, name="set_language"),
    path("banks/<int:bank_id>/", include(bank_patterns)),
    path("tokens/", include("tagger.api.token_pages")),
    path("api/", include("tagger.api.urls")),
    path("health/", health, name="health"),
    path("health/workers/", health, {"workers": True}, name="workers_health"),
]
