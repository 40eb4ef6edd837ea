"""Logistic regression with a handful of weights, which turns scores into confidences."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit


def fit(
    features: np.ndarray, right: np.ndarray, start: np.ndarray, lowest: np.ndarray, caution: float = 0.1
) -> np.ndarray:
    """Weights for (..., f) features, none below `lowest`, that leave `start` only as far as the data insist."""
    x, y = features.reshape(-1, len(start)).astype(np.float64), right.ravel()

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, moved = x @ weights, weights - start
        value = (np.logaddexp(0, logits) - y * logits).sum() + caution * moved @ moved
        return value, x.T @ (expit(logits) - y) + 2 * caution * moved

    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(low, None) for low in lowest]).x)
