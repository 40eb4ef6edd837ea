"""One training and its figures, kept on disk so that an interrupted experiment goes on where it stopped."""

import hashlib
import json
import random
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mlcore import recipes
from mlcore.bank_files import Bank
from mlcore.questions import Example
from mlcore.settings import adjusted

Result = dict[str, Any]


@dataclass
class Runs:
    out: Path
    banks: list[Bank]
    recipe: str
    settings: dict[str, str]
    questions: int | None
    seed: int

    def __post_init__(self) -> None:
        (self.out / "runs").mkdir(parents=True, exist_ok=True)
        self.banks = [replace(bank, train=self._some(bank.train), test=self._some(bank.test)) for bank in self.banks]

    def _some(self, examples: list[Example]) -> list[Example]:
        if self.questions is None or self.questions >= len(examples):
            return examples
        return random.Random(self.seed).sample(examples, self.questions)

    def description(self) -> str:
        sizes = ", ".join(f"{bank.name} ({len(bank.train)} to train, {len(bank.test)} to test)" for bank in self.banks)
        changes = " ".join(f"{name}={value}" for name, value in self.settings.items()) or "none"
        return f"Banks: {sizes}. Settings changed: {changes}. Seed {self.seed}."

    def get(
        self, bank: Bank, recipe: str, look: Callable[[Any, Bank], Result] | None = None, **changes: object
    ) -> Result:
        """The run's figures, and whatever `look` sees in its model."""
        settings = self.settings | changes
        chosen = adjusted(recipes.find(recipe).settings, settings)
        identity = hashlib.sha256(repr((bank, chosen, self.seed, bool(look))).encode()).hexdigest()[:12]
        file = self.out / "runs" / f"{bank.name}-{recipe}-{identity}.json"
        if not file.exists():
            print(f"Training {recipe} on {bank.name} {changes or ''}", file=sys.stderr, flush=True)
            started = time.perf_counter()
            model = recipes.train(recipe, bank.points, bank.train, seed=self.seed, settings=settings)
            result = {"settings": vars(chosen), "seconds": time.perf_counter() - started, **model.findings.report}
            result |= bank.score(model) | (look(model, bank) if look else {})
            partial = file.with_suffix(".part")
            partial.write_text(json.dumps(result))
            partial.replace(file)
        return dict(json.loads(file.read_bytes()))


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join([f"## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines)])


def percents(result: Result, names: Iterable[str]) -> list[str]:
    return [f"{100 * result[name]:.1f}" for name in names]


def study(runs: Runs) -> list[str]:
    names = ["P@1", "R@5", "F1@2", "micro_P", "micro_R", "micro_F1"]
    results = {bank.name: runs.get(bank, runs.recipe) for bank in runs.banks}
    rows = [
        [name, *percents(one, names), f"{one['hamming']:.4f}", f"{one['seconds']:.0f}"] for name, one in results.items()
    ]
    return [table(runs.recipe, ["Bank", *names, "Hamming loss", "Seconds"], rows)]
