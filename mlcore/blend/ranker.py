"""One small perceptron, shared by all points, that turns a candidate's signals into log-odds."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from mlcore.blend.signals import COUNT, SLICES, Candidates
from mlcore.cores import one_torch_thread

UNITS = 48
STEPS = 700
BATCH = 96
RATE = 0.02
CAUTION = 4.0  # the penalty on leaving the prior, which fades as the examples grow


@dataclass
class Ranker:
    """A fixed prior, which serves a bank from its first tagged question, plus what was learnt on top of it."""

    centre: np.ndarray
    inner: np.ndarray  # (signals, units)
    inner_bias: np.ndarray
    outer: np.ndarray  # (units,)

    def __call__(self, signals: np.ndarray) -> np.ndarray:
        hidden = (signals - self.centre).reshape(-1, len(self.centre)) @ self.inner + self.inner_bias
        return prior(signals) + ((hidden * expit(hidden)) @ self.outer).reshape(signals.shape[:-1])

    @classmethod
    def untrained(cls) -> Self:
        return cls(*(np.zeros(shape, np.float32) for shape in (COUNT, (COUNT, 0), 0, 0)))

    @classmethod
    def fit(cls, candidates: Candidates, right: np.ndarray, seed: int) -> Self:
        import torch  # here, so that the names recipe starts without it
        from torch.nn import functional

        signals = candidates.signals
        centre, spread = signals.mean((0, 1)), signals.std((0, 1)).clip(0.05)
        x, base = torch.from_numpy((signals - centre) / spread), torch.from_numpy(prior(signals))
        y, usable = torch.from_numpy(right), torch.from_numpy(candidates.usable)
        random = torch.Generator().manual_seed(seed)
        inner = torch.randn(len(centre), UNITS, generator=random) * len(centre) ** -0.5
        weights = inner, inner_bias, outer = [
            one.requires_grad_() for one in (inner, torch.zeros(UNITS), torch.zeros(UNITS))
        ]
        optimiser = torch.optim.Adam(weights, RATE, fused=True)
        steps = min(STEPS, 100 + len(x))
        with one_torch_thread():
            for step in range(steps):
                optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
                rows = torch.randint(len(x), (min(BATCH, len(x)),), generator=random)
                logits = base[rows] + functional.silu(x[rows] @ inner + inner_bias) @ outer
                loss = functional.binary_cross_entropy_with_logits(logits, y[rows], usable[rows], reduction="sum")
                penalty = CAUTION * (inner.square().sum() + outer.square().sum())
                optimiser.zero_grad()
                (loss / len(rows) + penalty / len(x)).backward()
                optimiser.step()
        learnt = [one.detach().numpy() for one in weights]
        return cls(centre, learnt[0] / spread[:, None], learnt[1], learnt[2])


def prior(signals: np.ndarray) -> np.ndarray:
    return 1.7 * signals[..., SLICES["memory"].start] + signals[..., SLICES["names"].start] + 1.5
