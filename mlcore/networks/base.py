"""What the training loop asks of a network, and the batches that it is given."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn


class Input(NamedTuple):
    """One question, of at least one token."""

    tokens: np.ndarray  # (n,)
    vectors: np.ndarray | None = None  # (at most n, d): ready-made vectors for some tokens, in order


class Batch(NamedTuple):
    tokens: Tensor  # (b, n), padded with zeros
    mask: Tensor  # (b, n), false on padding
    vectors: Tensor | None  # the questions' ready-made vectors, end to end


def collate(inputs: Sequence[Input], device: torch.device) -> Batch:
    lengths = np.array([len(one.tokens) for one in inputs])
    mask = np.arange(lengths.max()) < lengths[:, None]
    tokens = np.zeros(mask.shape, np.int64)
    tokens[mask] = np.concatenate([one.tokens for one in inputs])
    given = [one.vectors for one in inputs if one.vectors is not None]
    vectors = torch.from_numpy(np.concatenate(given)).to(device).float() if given else None
    return Batch(torch.from_numpy(tokens).to(device), torch.from_numpy(mask).to(device), vectors)


class Network(nn.Module, ABC):
    @property
    @abstractmethod
    def biases(self) -> Tensor:
        """(l,)"""

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """(b, l) logits."""

    @abstractmethod
    def loss(self, batch: Batch, tags: Tensor) -> Tensor:
        """(b,) losses against the (b, l) true tags."""

    @abstractmethod
    def shares(self, batch: Batch, labels: Tensor) -> Tensor:
        """(b, s, n): each token's part in the logit of each of the (b, s) labels."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def start_at(self, rates: np.ndarray) -> None:
        """Begin by giving each label its share of the questions, which would take many steps to learn."""
        self.biases.data.copy_(torch.from_numpy(rates).logit(1e-4))

    def rates(self, rate: float) -> list[dict[str, Any]]:
        """The weights to be trained, in groups that each have a learning rate."""
        return [{"params": [weight for weight in self.parameters() if weight.requires_grad], "lr": rate}]

    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}

    def load_weights(self, weights: dict[str, np.ndarray]) -> None:
        self.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
