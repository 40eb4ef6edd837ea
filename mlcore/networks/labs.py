"""LABS: a BiLSTM with label-semantic attention and multi-label smoothing (Wang, Ding and Chen).

Equation numbers are the paper's. docs/papers.md says how its unclear places are read.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mlcore.networks.base import Batch, Network
from mlcore.networks.bilstm import BiLSTM
from mlcore.settings import LabsSettings

PADDING, UNKNOWN, FORMULA = RESERVED = range(3)


class Labs(Network):
    def __init__(self, settings: LabsSettings, words: int, labels: int) -> None:
        super().__init__()
        self.settings = settings
        d, k = settings.dimensions, settings.hidden
        self.words = nn.Embedding(words, d, padding_idx=PADDING)
        nn.init.normal_(self.words.weight[UNKNOWN:], std=0.3)
        self.encoder = BiLSTM(d, k)
        self.labels = nn.Parameter(torch.randn(labels, d))
        self.attention_labels = nn.Linear(d, k)  # C of eq. 3
        self.confusion_labels = nn.Linear(d, 2 * k)  # C of eq. 6
        self.output = nn.Linear(2 * k, labels)
        self.dropout = nn.Dropout(settings.dropout)

    @property
    def biases(self) -> Tensor:
        return self.output.bias

    def states(self, batch: Batch) -> tuple[Tensor, Tensor]:
        x = self.words(batch.tokens)  # (b, n, d)
        if batch.vectors is not None:
            x = x.index_put((batch.tokens == FORMULA,), batch.vectors)
        return self.encoder(self.dropout(x), batch.mask)  # eq. 1-2: (b, n, k) each way

    def attention(self, states: Tensor) -> Tensor:
        """Eq. 3, averaged over labels at once, so that eq. 4's (b, l, 2k) matrix M is never built."""
        c = self.attention_labels(self.labels).tanh()  # (l, k)
        return (states @ c.T).sigmoid_().mean(2, keepdim=True)  # (b, n, 1)

    def parts(self, batch: Batch) -> Tensor:
        """(b, n, 2k): what each token adds to the question's vector M′."""
        onward, backward = self.states(batch)
        if self.settings.attention:
            return torch.cat([self.attention(onward) * onward, self.attention(backward) * backward], 2)  # eq. 4-5
        # Without attention M′ is the two final states, and a final state is the sum of its steps' changes.
        before, after = functional.pad(onward, (0, 0, 1, -1)), functional.pad(backward, (0, 0, -1, 1))
        return torch.cat([onward - before, backward - after], 2) * batch.mask[..., None]

    def forward(self, batch: Batch) -> Tensor:
        return self.output(self.parts(batch).sum(1))  # eq. 5, before its sigmoid

    def confusion(self, summary: Tensor) -> Tensor:
        return (summary @ self.confusion_labels(self.labels).tanh().T).float()  # eq. 6, before its softmax: (b, l)

    def loss(self, batch: Batch, tags: Tensor) -> Tensor:
        summary = self.dropout(self.parts(batch).sum(1))  # (b, 2k)
        logits = self.output(summary).float()
        if not self.settings.smoothing:
            return functional.binary_cross_entropy_with_logits(logits, tags, reduction="none").sum(1)
        return smoothed_loss(logits, self.confusion(summary), tags, self.settings.alpha)

    def shares(self, batch: Batch, labels: Tensor) -> Tensor:
        # Measured from the average label's, since what raises every logit speaks for no point.
        weights = self.output.weight[labels] - self.output.weight.mean(0)  # (b, s, 2k)
        return weights @ self.parts(batch).mT


def predicted(logits: Tensor) -> Tensor:
    """The logarithm of the predicted label distribution: the sigmoids, divided by their sum."""
    return functional.logsigmoid(logits).log_softmax(1)


def simulated(confusion: Tensor, tags: Tensor, alpha: float) -> Tensor:
    """The logarithm of the simulated label distribution. Gradients flow through it, or eq. 6 would not learn."""
    return (confusion.softmax(1) + alpha * tags).log_softmax(1)  # eq. 6-7


def smoothed_loss(logits: Tensor, confusion: Tensor, tags: Tensor, alpha: float) -> Tensor:
    target = simulated(confusion, tags, alpha)
    return (target.exp() * (target - predicted(logits))).sum(1)  # eq. 8
