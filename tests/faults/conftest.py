import json
from uuid import uuid4

import pytest
from django.utils import timezone

from questionbank.models import Tag
from questionbank.tree import current_tree
from tagger.jobs import service
from tagger.jobs.models import Job
from tagger.learning import files, versions
from tagger.review import decisions, screens
from tagger.review.queue import Queue


class School:
    """The demo bank, with a live model and a teacher's decision that no fault may take away."""

    def __init__(self, bank, teacher, folder):
        self.bank, self.teacher, self.folder = bank, teacher, folder
        self.good = versions.live_version(bank)
        self.points = {node.name: node.id for node in current_tree(bank)}
        entry = Queue(bank, teacher).take(token := uuid4())
        ticket = screens.build(bank, entry.question, entry, token, blind=False, ticks=None).ticket
        self.decision = decisions.save(bank=bank, user=teacher, ticket=ticket, points=[self.points["Algebra"]])

    def file_of(self, count):
        """A file of so many new, untagged questions."""
        rows = ({"id": n, "stem": f"Solve the equation ${n}x+1=7$."} for n in range(count))
        path = self.folder / "more.jsonl"
        path.write_text("\n".join(map(json.dumps, rows)))
        return path

    def let_leases_end(self):
        """What beat does, once a dead worker's lease has run out."""
        Job.objects.update(deadline=timezone.now())
        service.recover()

    def served_by(self):
        """The live version, having checked that its files load, and that it was not put there by falling back."""
        files.load.cache_clear()
        live = versions.live_version(self.bank)
        assert versions.serving(self.bank)[0] == live
        return live


@pytest.fixture
def school(site, demo_bank, member, run_jobs, tmp_path):
    service.enqueue("refresh", bank=demo_bank)
    run_jobs()
    Job.objects.all().delete()
    school = School(demo_bank, member().user, tmp_path)
    site.forget_messages()
    yield school
    school.decision.refresh_from_db()
    assert Tag.objects.get(question=school.decision.question).point_id == school.points["Algebra"]
    assert school.served_by()
