"""LABS for small banks, where most points have a handful of questions.

It differs from the paper's in three ways. A label's vector is the sum of its ancestors', its own and its name's,
so rare points borrow from their chapter. Attention is against the largest chapters, not every label, which makes
it cheap. And each unit keeps its strongest attended token, not the sum, which adds more to an n-gram memory.
"""

import math

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from mlcore.networks.base import Batch, Network
from mlcore.networks.bilstm import BiLSTM
from mlcore.networks.labs import PADDING, UNKNOWN, smoothed_loss
from mlcore.settings import TrainingSettings

WORD_DROPOUT = 0.2


class Bags(nn.Module):
    """A fixed sparse matrix, which mixes the rows of a table."""

    rows: Tensor
    starts: Tensor
    weights: Tensor

    def __init__(self, matrix: sparse.csr_array) -> None:
        super().__init__()
        self.register_buffer("rows", torch.tensor(matrix.indices).long(), persistent=False)
        self.register_buffer("starts", torch.tensor(matrix.indptr[:-1]).long(), persistent=False)
        self.register_buffer("weights", torch.tensor(matrix.data).float(), persistent=False)

    def forward(self, table: Tensor) -> Tensor:
        return functional.embedding_bag(self.rows, table, self.starts, mode="sum", per_sample_weights=self.weights)


class TreeLabs(Network):
    def __init__(
        self, settings: TrainingSettings, lines: sparse.csr_array, names: sparse.csr_array, chapters: int
    ) -> None:
        """`lines` is (l + chapters, nodes) and `names` is (l + chapters, words): the labels, then the chapters."""
        super().__init__()
        d, k = settings.dimensions, settings.hidden
        self.count = lines.shape[0] - chapters
        self.lines, self.names = Bags(lines), Bags(names)
        self.words = nn.Embedding(names.shape[1], d, padding_idx=PADDING)
        nn.init.normal_(self.words.weight[UNKNOWN:], std=0.3)
        self.encoder = BiLSTM(d, k)
        self.nodes = nn.Parameter(torch.randn(lines.shape[1], 2 * k) * 0.02)
        self.from_name = nn.Linear(d, 2 * k, bias=False)
        self.bias = nn.Parameter(torch.zeros(self.count))
        self.dropout = nn.Dropout(settings.dropout)
        self.alpha = math.log(self.count) + 3  # leaves about 5% of eq. 7's target to the other labels
        self.settled: Tensor | None = None

    @property
    def biases(self) -> Tensor:
        return self.bias

    def label_vectors(self) -> tuple[Tensor, Tensor]:
        """(l, 2k) for the labels and (chapters, 2k) for the chapters, worked out once when training is over."""
        vectors = self.settled
        if vectors is None or self.training:
            vectors = self.lines(self.nodes) + self.from_name(self.names(self.words.weight))
            self.settled = None if self.training else vectors.detach()
        return vectors[: self.count], vectors[self.count :]

    def attended(self, batch: Batch, chapters: Tensor) -> Tensor:
        """(b, n, 2k): the states, each weighted by eq. 3."""
        tokens = batch.tokens
        if self.training:
            tokens = tokens.masked_fill(torch.rand_like(tokens, dtype=torch.float) < WORD_DROPOUT, UNKNOWN)
        directions = zip(self.encoder(self.words(tokens), batch.mask), chapters.chunk(2, 1), strict=True)
        states = torch.cat([h * (4 * (h @ c.T).sigmoid().mean(2, keepdim=True)) for h, c in directions], 2)
        return states.masked_fill_(~batch.mask[..., None], -torch.inf)

    def forward(self, batch: Batch) -> Tensor:
        labels, chapters = self.label_vectors()
        return self.dropout(self.attended(batch, chapters).amax(1)) @ labels.T + self.bias

    def loss(self, batch: Batch, tags: Tensor) -> Tensor:
        logits = self(batch).float()
        return smoothed_loss(logits, logits - self.bias, tags, self.alpha)

    def shares(self, batch: Batch, labels: Tensor) -> Tensor:
        vectors, chapters = self.label_vectors()
        summary, tokens = self.attended(batch, chapters).max(1)  # (b, 2k)
        by_unit = (vectors[labels] - vectors.mean(0)) * summary[:, None]  # (b, s, 2k)
        return by_unit.new_zeros(*labels.shape, batch.mask.shape[1]).scatter_add_(
            2, tokens[:, None].expand_as(by_unit), by_unit
        )
