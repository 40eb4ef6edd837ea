from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from questionbank import limits
from questionbank.models.bank import Bank


class Point(models.Model):
    """A knowledge point. Read the tree through `questionbank.tree.tree_of`, which knows paths and what is in use."""

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="points")
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="children")
    name = models.CharField(_("name"), max_length=limits.NAME_CHARS)
    position = models.PositiveIntegerField(default=0)
    code = models.CharField(_("code"), max_length=limits.NAME_CHARS, blank=True)
    description = models.TextField(_("description"), blank=True)
    aliases = models.JSONField(_("aliases"), default=list, blank=True)
    # Each [parent id, name] that the point has had, so that files written then still import.
    former_places = models.JSONField(default=list, blank=True)
    # A retired point keeps its tags, but is neither suggested nor offered.
    retired = models.BooleanField(default=False)
    # A merged point stays, out of the tree, because old decisions and models cite its id.
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    added_by = models.ForeignKey("Import", models.SET_NULL, null=True, blank=True, related_name="points")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["parent", "name"], condition=models.Q(merged_into=None), name="point_name_among_siblings"
            ),
            models.UniqueConstraint(
                fields=["bank", "name"],
                condition=models.Q(merged_into=None, parent=None),
                name="point_name_among_roots",
            ),
        ]

    def __str__(self) -> str:
        return self.name


class TreeChange(models.Model):
    """One line of a tree's log."""

    class Action(models.TextChoices):
        ADD = "add", _("Added")
        EDIT = "edit", _("Edited")
        MOVE = "move", _("Moved")
        REORDER = "reorder", _("Reordered")
        MERGE = "merge", _("Merged")
        RETIRE = "retire", _("Retired")
        RESTORE = "restore", _("Restored")
        REQUEUE = "requeue", _("Sent back for review")
        IMPORT = "import", _("Imported")

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="tree_changes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    action = models.CharField(max_length=10, choices=Action)
    path_before = models.JSONField(default=list)
    path_after = models.JSONField(default=list)
    points = models.PositiveIntegerField(default=0)
    questions = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-id"]


class Proposal(models.Model):
    """A point that a teacher found missing."""

    class State(models.TextChoices):
        OPEN = "open", _("Open")
        ACCEPTED = "accepted", _("Accepted")
        DECLINED = "declined", _("Declined")

    bank = models.ForeignKey(Bank, models.CASCADE, related_name="proposals")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    name = models.CharField(_("name"), max_length=limits.NAME_CHARS)
    parent = models.ForeignKey(Point, models.SET_NULL, null=True, blank=True, related_name="+")
    note = models.TextField(_("note"), blank=True)
    # Gets the point as a tag when the proposal is accepted.
    question = models.ForeignKey("Question", models.SET_NULL, null=True, blank=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)

    class Meta:
        ordering = ["id"]
