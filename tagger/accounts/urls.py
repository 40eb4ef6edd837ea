from django.contrib.auth import views as auth
from django.urls import path, reverse_lazy

from tagger.accounts import members, views

account_patterns = [
    path("sign-in/", auth.LoginView.as_view(template_name="accounts/sign_in.html"), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url=reverse_lazy("home")),
        name="password",
    ),
    path("link/<str:token>/", views.follow_link, name="link"),
    path("banks/", views.bank_list, name="banks"),
]

member_patterns = [
    path("", members.member_list, name="list"),
    path("invite/", members.invite, name="invite"),
    path("invitations/<int:link_id>/withdraw/", members.withdraw, name="withdraw"),
    path("<int:member_id>/role/", members.change_role, name="role"),
    path("<int:member_id>/remove/", members.remove, name="remove"),
    path("<int:member_id>/reset/", members.reset_password, name="reset"),
]
