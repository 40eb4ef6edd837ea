import sys
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError


def _names() -> list[str]:
    """The modules in benchmarks/ that can be run, found without importing what they need."""
    files = sorted((settings.BASE_DIR / "benchmarks").glob("*.py"))
    return [file.stem for file in files if "\ndef main(" in file.read_text(encoding="utf-8")]


class Command(BaseCommand):
    help = "Run a benchmark on a folder of banks. It prints figures beside targets, and exits 1 if one is missed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", choices=_names())
        parser.add_argument("banks", type=Path, help="a folder holding NAME/train.jsonl and NAME/test.jsonl")

    def handle(self, *args: Any, name: str, banks: Path, **options: Any) -> None:
        if not banks.is_dir():
            raise CommandError(f"{banks} is not a folder.")
        if not import_module(f"benchmarks.{name}").main(banks.resolve()):
            sys.exit(1)
