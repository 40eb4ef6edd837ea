"""The recipe bdlan."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from mlcore.model import Progress, State
from mlcore.networks import devices, training
from mlcore.networks.base import Batch, Input
from mlcore.networks.bdlan import Bdlan
from mlcore.networks.readers import EncoderReader, TableReader
from mlcore.papers import encoders, word_vectors, words
from mlcore.papers.model import Encoded, NetworkModel
from mlcore.questions import Point, Question
from mlcore.settings import BdlanSettings


class BdlanModel(NetworkModel):
    """The encoder's weights and tokenizer are saved with the model, which therefore never needs the hub again."""

    settings_type = BdlanSettings
    settings: BdlanSettings
    network: Bdlan

    def prepare(self, points: Sequence[Point], questions: Sequence[Question], seed: int) -> None:
        name = self.settings.encoder or encoders.for_bank(questions)
        encoder, self.tokenizer = encoders.fetch(name)
        torch.manual_seed(seed)
        self.config = json.loads(encoder.config.to_json_string(use_diff=False))
        longest = self.config.get("max_position_embeddings", 514) - 2
        self.settings = replace(self.settings, encoder=name, length=min(self.settings.length, longest))
        pretrained = word_vectors.read(self.settings.vectors) if self.settings.vectors else {}

        reader: nn.Module = EncoderReader(encoder).to(devices.best())
        names = self._name_vectors(points, reader, pretrained)
        table = encoder.get_input_embeddings().weight.detach().cpu()
        if self.settings.reading == "encoder":
            reader.requires_grad_(
                self.settings.tune == "always" or (self.settings.tune, devices.best().type) == ("gpu", "cuda")
            )
        elif self.settings.reading == "learnt":
            reader = TableReader(torch.randn(len(table), self.settings.dimensions) * 0.3, frozen=False)
        else:
            table = self._piece_vectors(pretrained) if pretrained else table
            reader = TableReader(table / table.std(), frozen=True)
        self._build(reader, names)

    def _build(self, reader: nn.Module, names: Tensor) -> None:
        width = reader.table.embedding_dim if isinstance(reader, TableReader) else self.config["hidden_size"]
        self.network = Bdlan(self.settings, reader, width, names)

    def _name_vectors(self, points: Sequence[Point], reader: nn.Module, pretrained: dict[str, np.ndarray]) -> Tensor:
        names = [Question(point.name) for point in points]
        if pretrained:
            nothing = np.zeros_like(next(iter(pretrained.values())))
            each = [
                [pretrained.get(word.text, nothing) for word in words.read(name, "text")] or [nothing] for name in names
            ]
        else:
            inputs = [one.input for one in self.encode(names)]
            states = training.in_order(training.apply(reader, inputs, lambda batch, _: reader(batch)))
            each = [list(own[: len(one.tokens)]) for own, one in zip(states, inputs, strict=True)]
        vectors = torch.tensor(np.array([np.mean(own, axis=0) for own in each]))
        return nn.functional.layer_norm(vectors - vectors.mean(0), vectors.shape[1:])

    def _piece_vectors(self, pretrained: dict[str, np.ndarray]) -> Tensor:
        table = np.zeros((self.tokenizer.get_vocab_size(), len(next(iter(pretrained.values())))), np.float32)
        for piece, number in self.tokenizer.get_vocab().items():
            table[number] = pretrained.get(piece.lstrip("#▁Ġ").casefold(), 0)
        return torch.from_numpy(table)

    def encode(self, questions: Sequence[Question]) -> list[Encoded]:
        return encoders.encode(self.tokenizer, questions, self.settings.length)

    def training_inputs(self, questions: Sequence[Question], progress: Progress) -> list[Input]:
        inputs, reader = super().training_inputs(questions, progress), self.network.reader
        if not isinstance(reader, EncoderReader) or next(reader.parameters()).requires_grad:
            return inputs
        # A large bank's states would not fit in memory, so they lie in a file that goes when they do.
        ends = np.cumsum([len(one.tokens) for one in inputs])
        with tempfile.TemporaryFile() as file:
            stored = np.split(
                np.memmap(file, np.float16, "w+", shape=(ends[-1], self.config["hidden_size"])), ends[:-1]
            )

        def read(batch: Batch, _: np.ndarray) -> Tensor:
            with devices.mixed_precision(batch.tokens.device):
                return reader(batch).half()

        for row, states in training.apply(reader, inputs, read):
            stored[row][:] = states[: len(stored[row])]
            if row % 64 == 0:
                progress(0.0)
        return [one._replace(vectors=own) for one, own in zip(inputs, stored, strict=True)]

    def state(self) -> State:
        return super().state() | {"config": json.dumps(self.config), "tokenizer": self.tokenizer.to_str()}

    def rebuild(self, state: State) -> None:
        self.config, self.tokenizer = json.loads(state["config"]), Tokenizer.from_str(state["tokenizer"])
        reader: nn.Module
        if self.settings.reading == "encoder":
            reader = EncoderReader(encoders.blank(self.config))
        else:
            reader = TableReader(torch.empty(state["network"]["reader.table.weight"].shape), frozen=True)
        self._build(reader, torch.empty(state["network"]["labels"].shape))
