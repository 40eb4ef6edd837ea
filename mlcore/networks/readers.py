"""The first layer of BdLAN: from word pieces to (b, n, width) vectors."""

from functools import reduce
from typing import Any

import torch
from torch import Tensor, nn

from mlcore.networks.base import Batch


class EncoderReader(nn.Module):
    """A BERT-like encoder. While it is frozen its states are computed once, and come with the batch."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, batch: Batch) -> Tensor:
        if batch.vectors is not None:
            return batch.vectors.new_zeros(*batch.mask.shape, batch.vectors.shape[1]).index_put_(
                (batch.mask,), batch.vectors
            )
        layers = self.encoder(input_ids=batch.tokens, attention_mask=batch.mask.long(), output_hidden_states=True)
        # The last layer has lost much of which word was there, and a frozen encoder cannot learn it back.
        states = reduce(torch.add, layers.hidden_states)
        return nn.functional.layer_norm(states, states.shape[2:])


class TableReader(nn.Module):
    """One vector for each word piece, whatever its context."""

    def __init__(self, table: Tensor, *, frozen: bool) -> None:
        super().__init__()
        self.table = nn.Embedding.from_pretrained(table, freeze=frozen)

    def forward(self, batch: Batch) -> Tensor:
        return self.table(batch.tokens)
