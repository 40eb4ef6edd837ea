import numpy as np
import pytest
import torch
from torch.testing import assert_close

from mlcore.errors import ModelError
from mlcore.networks import devices, training
from mlcore.networks.base import Input
from mlcore.networks.labs import Labs
from mlcore.settings import LabsSettings
from mlcore.tree import indicator

SETTINGS = LabsSettings(hidden=4, dimensions=4, dropout=0.0, batch=12, epochs=50)
INPUTS = [Input(np.arange(3, 4 + number % 7)) for number in range(24)]
TAGS = indicator([[number % 7 % 3] for number in range(24)], 3)


class Cramped(Labs):
    """Fails as CUDA does when a batch has more questions than `room`."""

    def __init__(self, room):
        torch.manual_seed(0)
        super().__init__(SETTINGS, 12, 3)
        self.room = room

    def states(self, batch):
        if len(batch.tokens) > self.room:
            raise torch.OutOfMemoryError
        return super().states(batch)


def test_out_of_memory_halves_the_batch_and_changes_nothing_else(monkeypatch):
    monkeypatch.setattr(devices, "mixed_precision", lambda device: torch.autocast(device.type, enabled=False))
    results = []
    for room in (99, 5):
        trainer = training.Trainer(Cramped(room), SETTINGS, 0)
        results.append((trainer.epoch(INPUTS, TAGS, lambda done: None), training.logits(trainer.network, INPUTS)))
    assert trainer.halving.limit == 3
    assert_close(*results, atol=1e-4, rtol=0)


def test_no_memory_for_one_question_is_said_plainly():
    with pytest.raises(ModelError, match="too little memory"):
        training.logits(Cramped(0), INPUTS)


def test_batches_hold_every_question_once_and_little_padding():
    random = np.random.default_rng(0)
    lengths = random.integers(1, 120, 2000)
    groups = training.training_groups(lengths, 32, random)
    assert sorted(np.concatenate(groups)) == list(range(2000))
    assert sum(lengths[group].max() * len(group) for group in groups) < 1.1 * lengths.sum()


def test_training_stops_when_held_out_questions_stop_gaining_and_keeps_the_best():
    trainer, contrary = training.Trainer(Cramped(99), SETTINGS, 0), (INPUTS, TAGS[:, [1, 2, 0]])
    curve = training.fit(trainer, (INPUTS, TAGS), contrary, 2, lambda done: None)
    assert len(curve) < SETTINGS.epochs
    assert training.average_precision(trainer.network, *contrary) == pytest.approx(curve[-3]["held_out"])
