from django.urls import path

from tagger.review.queue import Lane
from tagger.review.views import automatic, by_point, dashboard, history, points, screen

app_name = "review"
urlpatterns = [
    path("review/", screen.review, {"lane": Lane.REVIEW}, name="screen"),
    path("review/second-look/", screen.review, {"lane": Lane.SECOND_LOOK}, name="second_look"),
    path("review/disagreements/", screen.review, {"lane": Lane.DISAGREEMENTS}, name="disagreements"),
    path("review/lease/", screen.keep_lease, name="keep_lease"),
    path("review/lease/end/", screen.end_lease, name="end_lease"),
    path("review/search/", points.search, name="search"),
    path("review/browse/", points.browse, name="browse"),
    path("review/similar/<int:point_id>/", points.similar, name="similar"),
    path("review/propose/", points.propose, name="propose"),
    path("review/points/", by_point.point_list, name="points"),
    path("review/points/<int:point_id>/", by_point.review_point, name="point"),
    path("review/questions/<int:question_id>/", screen.open_question, name="question"),
    path("review/questions/<int:question_id>/history/", history.history, name="history"),
    path("review/decisions/<int:decision_id>/revert/", history.revert, name="revert"),
    path("dashboard/", dashboard.dashboard, name="dashboard"),
    path("dashboard/policy/", dashboard.set_policy, name="policy"),
    path("automatic/", automatic.overview, name="automatic"),
    path("automatic/apply/", automatic.apply, name="apply_automatic"),
    path("automatic/<int:run_id>/take-back/", automatic.take_back, name="take_back"),
]
