"""How a network is trained. Applying a model has no use for these, so they are not among the `Settings`."""

from dataclasses import dataclass
from numbers import Integral

from ..errors import InputError

LOSSES = ("dice", "jaccard")
MOST_STEPS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    steps: int | None = None  # of gradient descent; None leaves it to the method
    loss: str = LOSSES[0]
    from_scratch: bool = False  # start from random weights rather than from the stock network's

    def __post_init__(self) -> None:
        if self.steps is not None and not (isinstance(self.steps, Integral) and 1 <= self.steps <= MOST_STEPS):
            raise InputError(f"The setting steps cannot be {self.steps!r}; give a whole number from 1 to {MOST_STEPS}.")
        if self.loss not in LOSSES:
            raise InputError(f"The setting loss cannot be {self.loss!r}; give one of {', '.join(LOSSES)}.")
        if not isinstance(self.from_scratch, bool):
            raise InputError(f"The setting from_scratch cannot be {self.from_scratch!r}; give True or False.")
