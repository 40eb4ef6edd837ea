from django.urls import path

from tagger.learning import views

app_name = "learning"
urlpatterns = [
    path("", views.model_list, name="models"),
    path("<int:number>/", views.version_page, name="version"),
    path("prune/", views.prune, name="prune"),
    path("<int:number>/live/", views.put_live, name="put_live"),
    path("schedule/", views.set_schedule, name="schedule"),
]
