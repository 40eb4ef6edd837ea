from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from mlcore.errors import ModelError
from questionbank.examples import model_question
from questionbank.formats.checks import tidy
from questionbank.formats.record import Record
from questionbank.models import Bank
from questionbank.tree import tree_of
from tagger.celery import app
from tagger.learning.predictions import suggest_plain
from tagger.learning.versions import serving


@app.task(ignore_result=False)
def answer(*, bank_id: int, language: str, questions: list[dict[str, Any]], top: int, explain: bool) -> dict[str, Any]:
    """The live model's suggestions for questions that are not in the bank, or why there are none."""
    from questionbank.formats.html import convert_records  # which the other workers may never need

    bank, records = Bank.objects.get(pk=bank_id), [Record(**question) for question in questions]
    with translation.override(language):
        convert_records(records)
        for place, record in enumerate(records):
            tidy(record)
            if record.problems:
                return {"refused": f"questions.{place}: {' '.join(record.problems)}"}
        try:
            live = serving(bank)
        except ModelError as error:
            return {"refused": str(error)}
        if live is None:
            return {"refused": _("This bank has no model yet. Train one first.")}
    version, model = live
    read = [model_question(record) for record in records]
    found = suggest_plain(model, tree_of(bank), read, top=top, explain=explain)
    results = [
        {"id": record.id, "suggestions": suggestions} | ({"fields": dict(question.fields())} if explain else {})
        for record, question, suggestions in zip(records, read, found, strict=True)
    ]
    return {"model": str(version), "results": results}
