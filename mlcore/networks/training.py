"""Fit a network, and run it, in batches of questions of similar length."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mlcore.errors import ModelError, gettext_noop
from mlcore.model import Progress, between
from mlcore.networks import devices
from mlcore.networks.base import Batch, Input, Network, collate
from mlcore.settings import TrainingSettings

POOL = 16  # batches that are sorted by length together: little padding, yet other company in each epoch
MEAN_EVERY = 4  # steps between the weights that are averaged
RECENCY = 4  # the mean leans on the last 1/RECENCY of training
LEAST_GAIN = 0.001
TOKENS = 4096  # in each batch that is only scored

Group = np.ndarray  # positions in a list of inputs
T = TypeVar("T")


def training_groups(lengths: np.ndarray, size: int, random: np.random.Generator) -> list[Group]:
    order, groups = random.permutation(len(lengths)), []
    for start in range(0, len(order), size * POOL):
        pool = order[start : start + size * POOL]
        groups += np.array_split(pool[np.argsort(lengths[pool], kind="stable")], math.ceil(len(pool) / size))
    return [groups[position] for position in random.permutation(len(groups))]


def scoring_groups(inputs: Sequence[Input]) -> Iterator[Group]:
    order = np.argsort([-len(one.tokens) for one in inputs], kind="stable")
    while len(order):
        size = max(1, TOKENS // len(inputs[order[0]].tokens))
        yield order[:size]
        order = order[size:]


class Halving:
    """Runs work on a group, in smaller and smaller pieces for as long as the GPU runs out of memory."""

    def __init__(self) -> None:
        self.limit = math.inf

    def __call__(self, group: Group, work: Callable[[list[Group]], T]) -> T:
        while True:
            pieces = np.array_split(group, max(1, math.ceil(len(group) / self.limit)))
            try:
                return work(pieces)
            except torch.OutOfMemoryError as error:
                if len(pieces[0]) == 1:
                    raise ModelError(
                        gettext_noop("The GPU has too little memory for one question. Lower `length`.")
                    ) from error
                self.limit = math.ceil(len(pieces[0]) / 2)
            torch.cuda.empty_cache()


def apply(
    module: nn.Module, inputs: Sequence[Input], function: Callable[[Batch, Group], Tensor]
) -> Iterator[tuple[int, np.ndarray]]:
    """Each input's position and its row of the function's result, in any order, without dropout or gradients."""
    device = next(module.eval().parameters()).device

    @torch.inference_mode()
    def work(pieces: list[Group]) -> list[np.ndarray]:
        batches = ((collate([inputs[i] for i in rows], device), rows) for rows in pieces)
        return [row for batch, rows in batches for row in function(batch, rows).cpu().numpy()]

    halving = Halving()
    for group in scoring_groups(inputs):
        yield from zip(group.tolist(), halving(group, work), strict=True)


def in_order(results: Iterable[tuple[int, np.ndarray]]) -> list[np.ndarray]:
    return [row for _, row in sorted(results, key=itemgetter(0))]


def logits(network: Network, inputs: Sequence[Input]) -> np.ndarray:
    return np.array(in_order(apply(network, inputs, lambda batch, _: network(batch))))


def shares(network: Network, inputs: Sequence[Input], labels: np.ndarray) -> list[np.ndarray]:
    """For each question, (s, n): its tokens' parts in its row of `labels`."""
    chosen = torch.from_numpy(labels).to(network.device)
    parts = in_order(apply(network, inputs, lambda batch, rows: network.shares(batch, chosen[rows])))
    return [own[:, : len(one.tokens)] for own, one in zip(parts, inputs, strict=True)]


class Trainer:
    """Adam on one network. A batch that does not fit in memory is taken in pieces, to the same effect."""

    def __init__(self, network: Network, settings: TrainingSettings, seed: int) -> None:
        self.network, self.settings = network, settings
        self.random = np.random.default_rng(seed)
        self.halving = Halving()
        self.weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self.mean, self.samples = self.snapshot(), 0
        self.optimiser = torch.optim.Adam(network.rates(settings.rate), fused=True)

    def snapshot(self) -> dict[str, Tensor]:
        return {name: weight.detach().clone() for name, weight in self.weights.items()}

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """The network with the mean of its recent weights, which small batches' noise has not thrown about."""
        latest = self.snapshot()
        self.network.load_state_dict(self.mean, strict=False)
        yield
        self.network.load_state_dict(latest, strict=False)

    def epoch(self, inputs: Sequence[Input], tags: sparse.csr_array, progress: Progress) -> float:
        """One pass. Returns the mean loss."""
        network, device = self.network.train(), self.network.device

        def gradients(pieces: list[Group]) -> float:
            self.optimiser.zero_grad()
            total = 0.0
            for rows in pieces:
                batch = collate([inputs[i] for i in rows], device)
                with devices.mixed_precision(device):
                    loss = network.loss(batch, torch.from_numpy(tags[rows].toarray()).to(device)).sum()
                (loss / sum(map(len, pieces))).backward()
                total += loss.item()
            return total

        groups = training_groups(np.array([len(one.tokens) for one in inputs]), self.settings.batch, self.random)
        total = 0.0
        for step, group in enumerate(groups):
            total += self.halving(group, gradients)
            nn.utils.clip_grad_norm_(network.parameters(), 5.0, foreach=True)
            self.optimiser.step()
            if step % MEAN_EVERY == 0:
                self.samples += 1
                share = RECENCY / (self.samples + RECENCY - 1)
                for name, weight in self.weights.items():
                    self.mean[name].lerp_(weight.detach(), share)
                progress(step / len(groups))
        if not math.isfinite(total):
            raise ModelError(gettext_noop("Training diverged. Lower the `rate` setting."))
        return total / len(inputs)


def fit(
    trainer: Trainer,
    train: tuple[Sequence[Input], sparse.csr_array],
    held_out: tuple[Sequence[Input], sparse.csr_array],
    patience: int,
    progress: Progress,
) -> list[dict[str, float]]:
    """Train until the held-out questions' ranking stops improving, and keep the best epoch. Returns the curve."""
    network, settings = trainer.network, trainer.settings
    curve: list[dict[str, float]] = []
    best, kept = 0, {}
    for epoch in range(settings.epochs):
        loss = trainer.epoch(*train, lambda done: progress((len(curve) + done) / settings.epochs))
        with trainer.averaged():
            curve.append({"epoch": epoch + 1, "loss": loss, "held_out": average_precision(network, *held_out)})
            if epoch == 0 or curve[epoch]["held_out"] > curve[best]["held_out"] + LEAST_GAIN:
                best, kept = epoch, trainer.snapshot()
        if epoch - best >= patience:
            break
    network.load_state_dict(kept, strict=False)
    return curve


def finish(trainer: Trainer, inputs: Sequence[Input], tags: sparse.csr_array, epochs: int, progress: Progress) -> None:
    """Learn from the held-out questions too, among the others: they may be a rare point's only examples."""
    trainer.samples = 0
    for epoch in range(epochs):
        trainer.epoch(inputs, tags, between(progress, epoch / epochs, (epoch + 1) / epochs))
    trainer.network.load_state_dict(trainer.mean, strict=False)


def average_precision(network: Network, inputs: Sequence[Input], tags: sparse.csr_array) -> float:
    """1 when every question's true labels come first. Unlike the losses, it means the same for every network."""
    ranked = np.take_along_axis(tags.toarray(), np.argsort(-logits(network, inputs), axis=1), axis=1)
    precision = ranked.cumsum(1) / np.arange(1, ranked.shape[1] + 1)
    return float(((precision * ranked).sum(1) / ranked.sum(1).clip(1)).mean())
