"""The banks that benchmarks/review.py times. This runs inside the scratch site, through its `shell` command."""

import json
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from benchmarks.banks import varied
from mlcore.bank_files import rows
from questionbank.batches import batched
from questionbank.importing.run import import_file
from questionbank.models import Bank
from tagger.accounts.models import Membership, Role
from tagger.jobs.service import enqueue, run_now
from tagger.learning import versions
from tagger.learning.models import Learning, Prediction
from tagger.learning.predictions import predict
from tagger.review import entries

TEACHERS = 10
POINTS = 10_000


def prepare(source: str, count: int, folder: str) -> None:
    """Bank 1 has the source's questions tagged and the rest waiting. Bank 2 has a large tree. Prints sessions."""
    real = rows(Path(source, "train.jsonl"))
    questions = (
        row if number < len(real) else row | {"knowledge_points": []}
        for number, row in enumerate(varied(Path(source), count))
    )
    bank = _imported("Questions", questions, Path(folder))
    run_now("train", bank=bank, recipe="default", settings={"epochs": 1})
    _store_suggestions(bank, len(real))

    paths = sorted({tuple(path[:n]) for row in real for path in row["knowledge_points"] for n in range(1, 9)})
    copies = ([f"第{number // len(paths)}册", *paths[number % len(paths)]] for number in range(POINTS))
    tree = _imported(
        "Tree", ({"stem": str(n), "knowledge_points": [one]} for n, one in enumerate(copies)), Path(folder)
    )
    Learning.objects.filter(bank=tree).update(refresh_due=False, training_due=False)

    sessions = []
    for number in range(TEACHERS):
        user, client = User.objects.create_user(f"teacher{number}"), Client()
        Membership.objects.bulk_create(Membership(bank=one, user=user, role=Role.TEACHER) for one in (bank, tree))
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        sessions.append(client.cookies["sessionid"].value)
    print(json.dumps(sessions))


def start_training() -> None:
    enqueue("train", bank=Bank.objects.get(name="Questions"), recipe="default", settings={})


def _imported(name: str, questions, folder: Path) -> Bank:
    bank, path = Bank.objects.create(name=name), folder / f"{name}.jsonl"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in questions)
    import_file(bank=bank, path=path)
    path.unlink()
    Learning.objects.update_or_create(bank=bank, defaults={"schedule": Learning.Schedule.NEVER})
    return bank


def _store_suggestions(bank: Bank, period: int) -> None:
    """The model reads one round of the variants. Later rounds differ only in digits, and are given the same."""
    (version, model), waiting = versions.serving(bank), bank.entries.order_by("pk")
    first = predict(version, model, [entry.question for entry in waiting.select_related("question")[:period]])
    for batch in batched(enumerate(list(waiting.values_list("pk", flat=True)))):
        made = {
            pk: Prediction(question_id=pk, version=version, revision=1, content=first[number % period].content)
            for number, pk in batch
        }
        with transaction.atomic():
            Prediction.objects.bulk_create(made.values())
            entries.score(bank, made)
    bank.jobs.all().delete()
