"""Run a paper's experiments on banks, and draw its tables and figures. Run it again to resume."""

from argparse import ArgumentParser
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mlcore.bank_files import Bank
from mlcore.experiments.runs import Runs

STUDIES = {
    "labs": "mlcore.experiments.labs:study",
    "bdlan": "mlcore.experiments.bdlan:study",
    "recipe": "mlcore.experiments.runs:study",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", choices=STUDIES, help="a paper's experiments, or one training of --recipe")
    parser.add_argument("banks", nargs="+", type=Path, help="folders that each hold train.jsonl and test.jsonl")
    parser.add_argument("--out", type=Path, required=True, help="folder for the runs, tables and figures")
    parser.add_argument("--recipe", default="labs", help="for the study `recipe`")
    parser.add_argument("--set", action="append", default=[], dest="changes", metavar="KEY=VALUE", help="a setting")
    parser.add_argument("--questions", type=int, help="use at most this many questions of each file")
    parser.add_argument("--seed", type=int, default=0)


def run(
    *,
    study: str,
    banks: list[Path],
    out: Path,
    recipe: str,
    changes: list[str],
    questions: int | None,
    seed: int,
    **_: Any,
) -> Path:
    """Returns the page of tables, which lies beside the figures."""
    settings = dict(change.partition("=")[::2] for change in changes)
    runs = Runs(out, [Bank.read(folder) for folder in banks], recipe, settings, questions, seed)
    sections = resolve_name(STUDIES[study])(runs)
    page = out / f"{recipe}-alone.md" if study == "recipe" else out / f"{study}.md"
    page.write_text("\n\n".join([f"# {study}", runs.description(), *sections]) + "\n", encoding="utf-8")
    return page
