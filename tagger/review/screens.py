"""What the review screen shows for one question."""

from collections.abc import Collection
from dataclasses import dataclass, field
from uuid import UUID

import orjson
from django.utils.translation import gettext as _

from mlcore.suggestions import Suggestion
from questionbank.models import Bank, Origin, Question
from questionbank.tree import Node, Tree, tree_of
from tagger.learning.examples import still_needed
from tagger.learning.models import GUESSING_RECIPE, Prediction
from tagger.learning.predictions import in_use
from tagger.learning.reasons import too_few_message
from tagger.review.models import Entry, Reason
from tagger.review.tickets import Ticket


@dataclass
class Row:
    """A point that can be ticked."""

    node: Node
    ticked: bool = False
    suggestion: Suggestion | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def evidence(self) -> str:
        return orjson.dumps([span._asdict() for span in self.suggestion.evidence] if self.suggestion else []).decode()


@dataclass
class Screen:
    question: Question
    entry: Entry | None
    ticket: Ticket
    rows: list[Row]
    chapter: tuple[Node, float] | None
    advice: str

    @property
    def unscored(self) -> bool:
        return self.ticket.reason == Reason.FIRST and self.ticket.version is None


def suggested_rows(question: Question, prediction: Prediction | None, tree: Tree) -> dict[Node, Row]:
    if prediction is None:
        return {}
    suggestions = in_use(prediction.read().suggestions, tree)
    if prediction.revision != question.revision:  # its offsets are in another text
        suggestions = {node: suggestion._replace(evidence=()) for node, suggestion in suggestions.items()}
    return {node: Row(node, suggestion.ticked, suggestion) for node, suggestion in suggestions.items()}


def ticket_for(
    question: Question, token: UUID, prediction: Prediction | None, rows: Collection[Row], reason: str, blind: bool
) -> Ticket:
    shown = [(row.node.id, round(row.suggestion.confidence, 3), row.ticked) for row in rows if row.suggestion]
    version = prediction.version_id if prediction else None
    return Ticket(token, question.pk, question.revision, question.tags_version, reason, blind, version, shown)


def build(
    bank: Bank, question: Question, entry: Entry | None, token: UUID, *, blind: bool, ticks: Collection[int] | None
) -> Screen:
    """`ticks` are the teacher's own from an earlier attempt, which take the place of those suggested."""
    tree, reason = tree_of(bank), entry.reason if entry else ""
    stored = Prediction.objects.filter(question=question).select_related("version").defer("version__figures")
    prediction = None if reason == Reason.DOUBTFUL else stored.first()
    rows = suggested_rows(question, prediction, tree)

    def row(point: int) -> Row | None:
        return rows.setdefault(node, Row(node)) if (node := tree.get(point)) else None

    if not blind and not question.untouched:
        _show_tags(question, rows, tree)
    if entry and entry.detail and reason == Reason.DOUBTFUL:
        for point, note in ((entry.detail["point"], _("doubted")), (entry.detail["rival"], _("the model's choice"))):
            if found := row(point):
                found.notes.append(note)
    if entry and entry.detail and reason == Reason.DISPUTED:
        second = [found for point in entry.detail["chosen"] if (found := row(point))]
        for one in rows.values():
            one.notes = [
                name for name, chose in zip(_disputants(entry), (one.ticked, one in second), strict=True) if chose
            ]
            one.ticked = len(one.notes) == 2

    ticket = ticket_for(question, token, prediction, rows.values(), reason, blind)
    if ticks is not None:
        kept = [row(point) for point in ticks]
        for one in rows.values():
            one.ticked = one in kept
    ordered = sorted(rows.values(), key=lambda one: not one.notes and reason == Reason.DISPUTED)
    hint = prediction.read().chapter if prediction and reason != Reason.DISPUTED else None
    chapter = (node, hint.confidence) if hint and (node := tree.in_use(hint.point)) else None
    advice = _advice(bank, prediction, rows) if reason == Reason.FIRST else ""
    return Screen(question, entry, ticket, ordered, chapter, advice)


def _disputants(entry: Entry) -> tuple[str, str]:
    detail = entry.detail or {}
    return detail["first"], detail["second"]


def _show_tags(question: Question, rows: dict[Node, Row], tree: Tree) -> None:
    """What people have said of the question overrules the model."""
    rejected = {tree.get(point) for point in question.rejections.values_list("point", flat=True)}
    for node, row in rows.items():
        if node in rejected:
            row.notes.append(_("rejected"))
        if node in rejected or question.complete:
            row.ticked = False
    for point, origin in question.tags.order_by("pk").values_list("point", "origin"):
        if found := tree.get(point):
            row = rows.setdefault(found, Row(found))
            row.ticked = True
            row.notes.append(_("tagged automatically") if origin == Origin.MACHINE else _("current tag"))


def _advice(bank: Bank, prediction: Prediction | None, rows: Collection[Node]) -> str:
    if prediction and prediction.version.recipe != GUESSING_RECIPE:
        return "" if rows else _("The model has no suggestion for this question.")
    if missing := still_needed(bank):
        return too_few_message(missing)
    if prediction:
        return _("These are first guesses, until a trained model is ready.")
    return _("Suggestions are on their way. You can tag by hand meanwhile.")
