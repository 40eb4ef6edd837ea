import uuid

from django.db import models
from django.utils.translation import gettext_lazy as _


class Bank(models.Model):
    """Questions with their own tree of knowledge points."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    # Replaced at every change of the tree, which tells each process that its cached copy is old.
    tree_version = models.UUIDField(default=uuid.uuid4, editable=False)
    # What an admin last said a column heading means, as {heading: role}.
    column_roles = models.JSONField(default=dict, editable=False)
    # The questions' ordinary columns, to offer as filters: {name: its values, or null if it has too many}.
    columns = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
