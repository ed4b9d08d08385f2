"""Logistic regression for NumPy and PyTorch, so that the network trains beside the classifier that it will meet."""

from types import ModuleType
from typing import Any

_NEWTON_STEPS = 4


def hinge_terms(contrast: Any, xp: ModuleType) -> list[Any]:
    """A basis for piecewise linear functions of a contrast that is 0 in the background and 1 in the lesion.

    With it a lesion can lie between darker and brighter tissue.
    """
    return [xp.ones_like(contrast), 2 * contrast, *(2 * (contrast - knot).clip(min=0) for knot in (0, 0.5, 1))]


def logistic_weights(terms: Any, lesion: Any, background: Any, ridge: Any, xp: ModuleType) -> Any:
    """Minimise the cross-entropy, with both classes weighing the same, plus `ridge` |w|² / 2, by Newton's method.

    `terms` is indexed (..., term, sample), and each class's sample weights (..., 1, sample). The result is indexed
    (..., 1, term). scikit-learn's solvers spend longer on their checks than this takes.
    """
    lesion, background = (weight / (2 * weight.sum(-1, keepdims=True) + 1e-6) for weight in (lesion, background))
    penalty = ridge * xp.eye(terms.shape[-2], dtype=terms.dtype, device=terms.device)
    weights = xp.zeros_like(terms[..., :1]).mT
    for _ in range(_NEWTON_STEPS):
        p = 0.5 + 0.5 * xp.tanh(weights @ terms / 2)
        gradient = (lesion * (1 - p) - background * p) @ terms.mT - weights @ penalty
        hessian = (terms * ((lesion + background) * p * (1 - p))) @ terms.mT + penalty
        weights = weights + xp.linalg.solve(hessian, gradient.mT).mT
    return weights
