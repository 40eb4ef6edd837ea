import json
from pathlib import Path

import pytest
from django.core.management import call_command

from mlcore import recipes
from mlcore.bank_files import rows
from tagger import demo

TINY = ["--set", "hidden=8", "--set", "dimensions=8", "--set", "epochs=1"]


@pytest.fixture
def folder(tmp_path):
    lines = [
        json.dumps(row) for row in rows(Path(demo.__file__).parent / "demo-en.jsonl") if row.get("knowledge_points")
    ]
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny" / "train.jsonl").write_text("\n".join(lines[::2]))
    (tmp_path / "tiny" / "test.jsonl").write_text("\n".join(lines[1::2]))
    return str(tmp_path / "tiny")


def test_an_interrupted_experiment_goes_on_where_it_stopped(folder, tmp_path, monkeypatch):
    real, trainings = recipes.train, []

    def train(*given, **options):
        trainings.append(given[0])
        if len(trainings) == 5:
            raise KeyboardInterrupt
        return real(*given, **options)

    monkeypatch.setattr(recipes, "train", train)
    command = ["experiment", "labs", folder, "--out", tmp_path / "out", *TINY]
    with pytest.raises(KeyboardInterrupt):
        call_command(*command)
    call_command(*command)
    assert len(trainings) == 4 * 3 + 1
    assert (tmp_path / "out" / "labs.md").read_text().count("| tiny |") == 4 + 3 + 1 + 1
    assert len(list((tmp_path / "out").glob("*.png"))) == 6


def test_the_bdlan_experiment_has_every_ablation_and_size(folder, encoder, tmp_path):
    call_command("experiment", "bdlan", folder, "--out", tmp_path / "out", "--set", f"encoder={encoder}", *TINY)
    assert (tmp_path / "out" / "bdlan.md").read_text().count("| tiny |") == 6 + 6
    assert (tmp_path / "out" / "bdlan-sensitivity.png").exists()
