"""Two small banks to try the site with. Their questions and tags are model-written, and say nothing of accuracy."""

from pathlib import Path

from questionbank.importing.run import import_file
from questionbank.models import Bank

FILES = {"Demo (model-written)": "demo-en.jsonl", "演示题库（模型编写）": "demo-zh.jsonl"}


def create_demo_banks() -> None:
    for name, file in FILES.items():
        bank, _created = Bank.objects.get_or_create(name=name)
        if not bank.points.exists():
            import_file(bank=bank, path=Path(__file__).with_name(file))
