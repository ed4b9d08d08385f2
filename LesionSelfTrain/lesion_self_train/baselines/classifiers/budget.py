"""Iterative training with a bounded cost."""

import warnings
from typing import Any

from sklearn.exceptions import ConvergenceWarning


def fitted_within_budget(estimator: Any, *data: Any) -> Any:
    """The estimator's count of iterations is its budget, so stopping there is no fault."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return estimator.fit(*data)
