"""A bidirectional LSTM that padding cannot reach."""

import torch
from torch import Tensor, nn


class BiLSTM(nn.Module):
    """Two plain LSTMs, one of which reads each question turned round within its own length.

    Packed sequences would do the same, but on a CPU they miss the fused oneDNN kernel.
    """

    def __init__(self, dimensions: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(dimensions, hidden, batch_first=True)
        self.backward = nn.LSTM(dimensions, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Each direction's (b, n, k) states in reading order, zero on padding."""
        b, n = mask.shape
        steps = torch.arange(n, device=x.device)
        turned = torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)  # (b, n)
        rows = (turned + n * torch.arange(b, device=x.device)[:, None]).flatten()

        def turn(sequence: Tensor) -> Tensor:
            return sequence.flatten(0, 1).index_select(0, rows).view(b, n, -1)

        keep = mask[..., None]
        return self.onward(x)[0] * keep, turn(self.backward(turn(x))[0]) * keep
