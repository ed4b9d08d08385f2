"""Train a model on some patients: the paper's first stage."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import length_hint
from typing import Any

from ..baselines.learner import SeededCrop
from ..errors import InputError
from ..methods import METHODS
from ..progress import Progress, silent
from ..settings import FEATURE_SETTINGS, Settings
from ..threads import single_threaded_blas
from .case import Case
from .crops import labelled_crops, unlabelled_crop
from .model import Model
from .settings import check_obeyed, split_settings

_LOADING = 0.05  # of the time that an iterative training takes


def train(
    cases: Case | Iterable[Case], unlabelled: Case | Iterable[Case] = (), progress: Progress = silent, **settings: Any
) -> Model:
    """Train a model that segments other patients from a box alone.

    Args:
        cases: Cases with seeds, or with their truth, which a method that needs labelled cases insists on.
        unlabelled: Cases with a roi, for the self-training methods. Their seeds and truth are never read.
        progress: Told of each step; it may cancel.
        settings: Fields of `Settings` and `TrainingOptions`, such as `method` and `steps`.

    Cases are taken one at a time, so a generator that reads them keeps memory flat.

    Raises:
        InputError: A case cannot be used, or the method would ignore a setting; the message says which.
    """
    chosen, options = split_settings(settings)
    learner = METHODS[chosen.method].load_learner()
    check_obeyed(chosen, options)
    METHODS[chosen.method].check_installed()
    cases, unlabelled = ([group] if isinstance(group, Case) else group for group in (cases, unlabelled))
    loader = _CaseLoader(chosen, progress, expected=length_hint(cases, 1) + length_hint(unlabelled))
    with single_threaded_blas():
        predictor = learner.fit(loader.labelled(cases), loader.unlabelled(unlabelled), options, loader.report)
    progress(1, "Trained")
    feature_settings = {name: getattr(chosen, name) for name in FEATURE_SETTINGS}
    return Model(chosen.method, loader.channels, feature_settings, predictor)


@dataclass
class _CaseLoader:
    """Prepares cases as the learner asks for them, and checks that they belong together."""

    settings: Settings
    progress: Progress
    expected: int
    taken: int = 0
    channels: int = 0
    done: float = 0

    def report(self, fraction: float, step: str) -> None:
        """The count of cases fills the first part of the bar, and the learner's own progress the rest."""
        loaded = self.taken / (max(self.taken, self.expected) + 1)
        share = _LOADING if "steps" in METHODS[self.settings.method].trains_with else 1
        self.done = max(self.done, share * loaded + (1 - share) * fraction)
        self.progress(self.done, step)

    def labelled(self, cases: Iterable[Case]) -> Iterator[SeededCrop]:
        for number, case in enumerate(cases, start=1):
            yield from self._crops(case, f"Case {case.name or number}", labelled=True)
        if not self.taken:
            raise InputError("There is no case to train on; give one with strokes or with its truth.")

    def unlabelled(self, cases: Iterable[Case]) -> Iterator[SeededCrop]:
        for number, case in enumerate(cases, start=1):
            yield from self._crops(case, f"Unlabelled case {case.name or number}", labelled=False)

    def _crops(self, case: Case, name: str, labelled: bool) -> list[SeededCrop]:
        self.taken += 1
        self.report(0, "Preparing the cases")
        try:
            crops = labelled_crops(case, self.settings) if labelled else [unlabelled_crop(case, self.settings)]
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
        channels = len(crops[0].crop.channels)
        self.channels = self.channels or channels
        if channels != self.channels:
            raise InputError(
                f"{name} has {channels} channel(s) and the first has {self.channels}; give every case the same ones."
            )
        return crops
