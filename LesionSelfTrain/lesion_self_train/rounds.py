"""The record of a self-training round."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Round:
    """Round 0 is the training on the labelled voxels alone."""

    added: int  # voxels that joined the training set
    training_size: int
    disagreement: float  # the share of unlabelled voxels on which the classifier and the second opinion differ
    classifier: Any = field(repr=False, compare=False)  # as trained in this round
