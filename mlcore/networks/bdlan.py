"""BdLAN: BERT, a BiLSTM and doc-label attention.

Equation numbers are the paper's. docs/papers.md says how its unclear places are read.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore.networks.base import Batch, Network
from mlcore.networks.bilstm import BiLSTM
from mlcore.settings import BdlanSettings


class Bdlan(Network):
    def __init__(self, settings: BdlanSettings, reader: nn.Module, width: int, names: Tensor) -> None:
        """`reader` turns a batch into (b, n, width) vectors, and `names` are the labels' first vectors."""
        super().__init__()
        self.settings = settings
        labels, d = len(names), settings.dimensions
        self.reader = reader
        self.encoder = BiLSTM(width, settings.hidden) if settings.lstm else None
        width = 2 * settings.hidden if settings.lstm else width
        self.labels = nn.Parameter(names)  # eq. 6
        self.self_attention = nn.Sequential(
            nn.Linear(width, d, bias=False), nn.Tanh(), nn.Linear(d, labels, bias=False)
        )
        self.document_gate = nn.Linear(width, 1, bias=False)  # W1″
        self.label_keys = nn.Linear(names.shape[1], d, bias=False)  # W2
        self.token_keys = nn.Linear(width, d, bias=False)  # W2′
        self.label_gate = nn.Linear(width, 1, bias=False)  # W2″
        self.hidden = nn.Linear(width, d, bias=False)  # Wp
        self.output = nn.Linear(d, labels)  # Wp′: row j reads label j's own vector
        self.dropout = nn.Dropout(settings.dropout)
        # Eq. 9 has no softmax, so its sum over tokens starts small enough to leave eq. 14's tanh unsaturated.
        self.scale = (d * settings.length) ** -0.5

    @property
    def biases(self) -> Tensor:
        return self.output.bias

    def rates(self, rate: float) -> list[dict[str, Any]]:
        tuned = [
            weight for weight in self.reader.parameters() if weight.requires_grad and self.settings.reading == "encoder"
        ]
        own = [weight for weight in super().rates(rate)[0]["params"] if not any(weight is other for other in tuned)]
        return [{"params": own, "lr": rate}, {"params": tuned, "lr": self.settings.encoder_rate}]

    def attend(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """(b, l, n) weights and (b, n, width) states, whose product is eq. 13's S."""
        states = self.dropout(self.reader(batch)) * batch.mask[..., None]  # eq. 1
        if self.encoder:
            states = self.dropout(torch.cat(self.encoder(states, batch.mask), 2))  # eq. 2-5
        mask = batch.mask[:, None]
        if not self.settings.attention:
            return (mask / mask.sum(2, keepdim=True)).expand(-1, len(self.labels), -1), states
        own = self.self_attention(states).mT.masked_fill(~mask, -torch.inf).softmax(2)  # eq. 7: (b, l, n)
        if not self.settings.label_vectors:
            return own, states
        matched = self.label_keys(self.labels) @ self.token_keys(states).mT * self.scale  # eq. 9: (b, l, n)
        # Each gate is applied to the states before the attention is, so no (b, l, width) matrix is built.
        document = (own @ self.document_gate(states)).float().sigmoid()  # eq. 8: (b, l, 1)
        label = (matched @ self.label_gate(states)).float().sigmoid()  # eq. 10-11
        return label / (label + document + 1e-12) * matched, states  # eq. 12-13

    def forward(self, batch: Batch) -> Tensor:
        weights, states = self.attend(batch)
        hidden = (weights @ self.hidden(states)).tanh()  # (b, l, d)
        return (hidden * self.output.weight).sum(2) + self.output.bias  # eq. 14, before its sigmoid

    def loss(self, batch: Batch, tags: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self(batch).float(), tags, reduction="none").sum(1)  # eq. 15

    def shares(self, batch: Batch, labels: Tensor) -> Tensor:
        weights, states = self.attend(batch)
        weights, values = weights.take_along_dim(labels[..., None], 1), self.hidden(states)  # (b, s, n), (b, n, d)
        inner = weights @ values  # (b, s, d)
        # With tanh(u) written as u · tanh(u)/u, the logit is a sum over tokens.
        slope = torch.where(inner == 0, 1.0, inner.tanh() / inner)
        return weights * ((slope * self.output.weight[labels]) @ values.mT)
