"""Large banks, made by varying a real one. They measure cost only: their questions are near-copies."""

import random
import re
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from mlcore.bank_files import Row, rows

_DIGIT = re.compile(r"[1-9]")


def varied(folder: Path, count: int, seed: int = 0) -> Iterator[Row]:
    """`count` distinct rows in the JSONL form: the folder's train.jsonl, then the same with other numbers."""
    real, draw = rows(folder / "train.jsonl"), random.Random(seed)

    def vary(text: str) -> str:
        return _DIGIT.sub(lambda _: draw.choice("123456789"), text)

    for number, row in zip(range(count), cycle(real), strict=False):
        if number < len(real):
            yield row
        else:
            yield row | {
                "id": f"{row['id']}-{number}",
                "stem": f"{vary(row['stem'])} ({number})",
                "options": [vary(option) for option in row["options"]],
                "solution": vary(row["solution"]),
            }
