"""The networks against the literal equations of benchmarks/literal.py."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from benchmarks.literal import LiteralBdlan, LiteralLabs
from mlcore.networks.base import Input, collate
from mlcore.networks.bdlan import Bdlan
from mlcore.networks.bilstm import BiLSTM
from mlcore.networks.labs import Labs
from mlcore.networks.readers import TableReader
from mlcore.settings import BdlanSettings, LabsSettings

WORDS, LABELS = 20, 7
SIZES = {"hidden": 5, "dimensions": 6, "dropout": 0.0}
EVERY_LABEL = torch.arange(LABELS).expand(3, -1)
TAGS = torch.tensor([[1.0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0, 1]])


@pytest.fixture
def batch():
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    return collate([Input(random.integers(3, WORDS, length)) for length in (4, 9, 1)], torch.device("cpu"))


def test_the_bilstm_is_the_textbook_recurrence_in_each_direction(batch):
    def read(lstm, steps):
        h, c, states = torch.zeros(5), torch.zeros(5), []
        for x in steps:
            i, f, g, o = (lstm.weight_ih_l0 @ x + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ h + lstm.bias_hh_l0).chunk(4)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            states.append(h := o.sigmoid() * c.tanh())
        return torch.stack(states)

    network, x = BiLSTM(6, 5), torch.randn(3, 9, 6)
    onward, backward = network(x, batch.mask)
    for row, length in enumerate(batch.mask.sum(1)):
        assert_close(onward[row, :length], read(network.onward, x[row, :length]))
        assert_close(backward[row, :length], read(network.backward, x[row, :length].flip(0)).flip(0))
    assert not onward[~batch.mask].any() and not backward[~batch.mask].any()


@pytest.mark.parametrize("attention", [False, True])
@pytest.mark.parametrize("smoothing", [False, True])
def test_labs_gives_the_literal_scores_losses_and_gradients(batch, attention, smoothing):
    network = Labs(LabsSettings(attention=attention, smoothing=smoothing, **SIZES), WORDS, LABELS)
    literal = LiteralLabs(network)
    assert_close(network(batch).sigmoid(), literal(batch.tokens, batch.mask))
    losses = network.loss(batch, TAGS), literal.loss(batch.tokens, batch.mask, TAGS)
    assert_close(*losses)
    weights = [network.words.weight, network.output.weight, *[network.confusion_labels.weight] * smoothing]
    ours, theirs = (torch.autograd.grad(loss.sum(), weights) for loss in losses)
    assert_close(ours, theirs)
    assert all(gradient.any() for gradient in ours)


@pytest.mark.parametrize("attention", [False, True])
def test_labs_tokens_shares_add_up_to_a_labels_lead_on_the_average(batch, attention):
    network = Labs(LabsSettings(attention=attention, **SIZES), WORDS, LABELS)
    logits = network(batch) - network.biases
    assert_close(network.shares(batch, EVERY_LABEL).sum(2), logits - logits.mean(1, keepdim=True))


@pytest.mark.parametrize("without", [None, "lstm", "label_vectors", "attention"])
def test_bdlan_gives_the_literal_scores_and_its_shares_add_up(batch, without):
    reader = TableReader(torch.randn(WORDS, 8), frozen=True)
    settings = BdlanSettings(length=8, **SIZES, **({without: False} if without else {}))
    network = Bdlan(settings, reader, 8, torch.randn(LABELS, 4))
    literal = LiteralBdlan(network)
    assert_close(network(batch).sigmoid(), literal(reader(batch), batch.mask))
    assert_close(network.loss(batch, TAGS), literal.loss(reader(batch), batch.mask, TAGS))
    assert_close(network.shares(batch, EVERY_LABEL).sum(2), network(batch) - network.biases)
