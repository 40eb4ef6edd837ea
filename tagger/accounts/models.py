from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.IntegerChoices):
    """Each role may do all that the ones below it may. A superuser is an admin of every bank."""

    TEACHER = 1, _("Teacher")
    LEAD = 2, _("Lead")
    ADMIN = 3, _("Admin")


class Membership(models.Model):
    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "bank"], name="one_role_in_a_bank")]


class Link(models.Model):
    """A one-time link. Only its digest is stored, and using it deletes it."""

    class Purpose(models.TextChoices):
        SET_UP = "set_up"
        INVITE = "invite"
        RESET = "reset"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=10, choices=Purpose)
    expires = models.DateTimeField()
    issuer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    bank = models.ForeignKey("questionbank.Bank", models.CASCADE, null=True, related_name="links")
    role = models.PositiveSmallIntegerField(choices=Role, null=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
