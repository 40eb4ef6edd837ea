"""The papers' equations as they are printed: every matrix is built, in float32, over fixed-length padded input.

Each class runs on the weights of the real network, so that the tests can compare results and the benchmark speed.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from mlcore.networks.bdlan import Bdlan
from mlcore.networks.bilstm import BiLSTM
from mlcore.networks.labs import Labs


class LiteralBiLSTM(nn.Module):
    def __init__(self, real: BiLSTM) -> None:
        super().__init__()
        self.lstm = nn.LSTM(real.onward.input_size, real.onward.hidden_size, batch_first=True, bidirectional=True)
        backward = {f"{name}_reverse": weight for name, weight in real.backward.state_dict().items()}
        self.lstm.load_state_dict(real.onward.state_dict() | backward)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(b, n, 2k) states, and the (b, 2k) final ones."""
        packed = pack_padded_sequence(x, mask.sum(1).cpu(), batch_first=True, enforce_sorted=False)
        states, (final, _) = self.lstm(packed)
        return pad_packed_sequence(states, batch_first=True, total_length=x.shape[1])[0], torch.cat([*final], 1)


class LiteralLabs(nn.Module):
    def __init__(self, real: Labs) -> None:
        super().__init__()
        self.real, self.encoder = real, LiteralBiLSTM(real.encoder)

    def summary(self, tokens: Tensor, mask: Tensor) -> Tensor:
        h, final = self.encoder(self.real.words(tokens), mask)  # eq. 1-2
        if not self.real.settings.attention:
            return final
        c = torch.tanh(self.real.attention_labels(self.real.labels))
        m = [torch.sigmoid(c @ one.mT) @ one for one in h.chunk(2, 2)]  # eq. 3-4: (b, l, k) each way
        return torch.cat(m, 2).mean(1)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        return torch.sigmoid(self.real.output(self.summary(tokens, mask)))  # eq. 5

    def loss(self, tokens: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        summary = self.summary(tokens, mask)
        y = torch.sigmoid(self.real.output(summary))
        if not self.real.settings.smoothing:
            return cross_entropy(y, tags)
        confusion = torch.softmax(summary @ torch.tanh(self.real.confusion_labels(self.real.labels)).T, 1)  # eq. 6
        simulated = torch.softmax(confusion + self.real.settings.alpha * tags, 1)  # eq. 7
        return (simulated * torch.log(simulated / (y / y.sum(1, keepdim=True)))).sum(1)  # eq. 8


class LiteralBdlan(nn.Module):
    """From eq. 1's vectors onwards."""

    def __init__(self, real: Bdlan) -> None:
        super().__init__()
        self.real, self.encoder = real, real.encoder and LiteralBiLSTM(real.encoder)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        real = self.real
        h = self.encoder(vectors, mask)[0] if self.encoder else vectors * mask[..., None]  # eq. 2-5
        scores = real.self_attention(h).mT.masked_fill(~mask[:, None], -torch.inf)
        document = torch.softmax(scores, 2) @ h  # eq. 7: (b, l, width)
        label = (real.label_keys(real.labels) @ real.token_keys(h).mT * real.scale) @ h  # eq. 9-10
        of_document, of_label = torch.sigmoid(real.document_gate(document)), torch.sigmoid(real.label_gate(label))
        s = of_label / (of_label + of_document) * label  # eq. 8, 11-13
        if not real.settings.label_vectors:
            s = document
        if not real.settings.attention:
            s = (h.sum(1) / mask.sum(1, keepdim=True))[:, None].expand_as(s)
        return torch.sigmoid(real.output(torch.tanh(real.hidden(s))).diagonal(dim1=1, dim2=2))  # eq. 14

    def loss(self, vectors: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        return cross_entropy(self(vectors, mask), tags)  # eq. 15


def cross_entropy(y: Tensor, tags: Tensor) -> Tensor:
    return -(tags * torch.log(y) + (1 - tags) * torch.log(1 - y)).sum(1)
