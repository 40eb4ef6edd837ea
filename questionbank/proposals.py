"""Points that teachers find missing, and the admin's answer."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db import transaction
from django.utils.translation import gettext as _

from questionbank import signals
from questionbank.errors import Refused
from questionbank.importing.turns import lock_bank
from questionbank.lookup import check_path
from questionbank.models import Bank, Proposal, Question
from questionbank.tags import settle_point
from questionbank.tree import tree_of
from questionbank.tree_editing import add_point


def propose(
    *,
    bank: Bank,
    author: AbstractBaseUser,
    name: str,
    parent_id: int | None = None,
    note: str = "",
    question: Question | None = None,
) -> Proposal:
    """Sending the same proposal twice makes one."""
    check_path((name.strip(),) if name.strip() else ())
    parent = tree_of(bank).get(parent_id) if parent_id else None
    if parent_id and not parent:
        raise Refused(_("That knowledge point is not in this bank's tree."))
    fields = {"author_id": author.pk, "name": name.strip(), "parent_id": parent and parent.id, "question": question}
    same = bank.proposals.filter(state=Proposal.State.OPEN, **fields).first()
    return same or bank.proposals.create(note=note.strip(), **fields)


@transaction.atomic
def accept_proposal(*, proposal: Proposal, author: AbstractBaseUser, name: str, parent_id: int | None) -> int:
    """Add the point, unless it is there by now, and tag the question that it was proposed for."""
    bank = proposal.bank
    lock_bank(bank)
    _close(proposal, Proposal.State.ACCEPTED)
    tree = tree_of(bank)
    parent = tree.get(parent_id or 0)
    existing = [node.id for node in (parent.children if parent else tree.roots) if node.name == name.strip()]
    point_id = (
        existing[0]
        if existing
        else add_point(bank=bank, author=author, name=name, parent_id=parent.id if parent else parent_id)
    )
    if proposal.question_id:
        settle_point(
            bank=bank, point_id=point_id, confirmed=[proposal.question_id], rejected=[], author=proposal.author
        )
        questions = Question.objects.filter(pk=proposal.question_id)
        signals.tags_changed.send(Bank, bank=bank, questions=questions, author=proposal.author)
    return point_id


def decline_proposal(*, proposal: Proposal) -> None:
    _close(proposal, Proposal.State.DECLINED)


def _close(proposal: Proposal, state: str) -> None:
    if not Proposal.objects.filter(pk=proposal.pk, state=Proposal.State.OPEN).update(state=state):
        raise Refused(_("That proposal has been answered already."))
