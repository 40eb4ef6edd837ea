"""Filling a bank and looking at what it holds."""

import io
import json

from questionbank.exporting import export_questions
from questionbank.formats.registry import writer_for
from questionbank.models import Question
from questionbank.tree import current_tree


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def row(id, stem, *paths, **more):
    """`row(1, "Add", "Number/Sums")`"""
    return {"id": str(id), "stem": stem, "knowledge_points": [path.split("/") for path in paths], **more}


def export(bank, extension=".jsonl", questions=None):
    chosen = Question.objects.of(bank) if questions is None else questions
    export_questions(bank=bank, questions=chosen, known=writer_for(extension), out=(out := io.BytesIO()))
    return out.getvalue()


def contents(bank):
    """The bank's questions, as they are exported."""
    return [json.loads(line) for line in export(bank).splitlines()]


def tags(bank):
    """For each stem, its tags from people, as `row` takes them."""
    return {one["stem"]: sorted("/".join(path) for path in one["knowledge_points"]) for one in contents(bank)}


def paths(bank):
    return ["/".join(node.path) for node in current_tree(bank)]


def point(bank, path):
    return next(node.id for node in current_tree(bank) if "/".join(node.path) == path)


def question(bank, stem):
    return Question.objects.of(bank, archived=None).get(stem=stem)


def notes(batch, kind):
    return [str(note) for note in batch.notes.filter(kind=kind)]
