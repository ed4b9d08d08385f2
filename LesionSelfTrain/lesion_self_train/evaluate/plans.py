"""Which cases a method learns from, and which it is scored on. The two never meet."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ..baselines.options import TrainingOptions
from ..errors import InputError
from ..image.labels import BACKGROUND, LESION
from ..image.volume import Volume
from ..methods import Method, Needs
from ..models.case import Case
from ..models.model import Model
from ..models.settings import training_settings
from ..models.training import train
from ..settings import Settings
from .cohort import Cohort, truth_pair

LABELLED_PIXELS = 60  # of each class
UNLABELLED_CASES = 3


@dataclass(frozen=True)
class Trial:
    """One method on the cases in `tested`. If it learns from others, `model(max_rounds)` trains it, once."""

    method: Method
    tested: Collection[str]
    split: int | None = None
    model: Callable[[int], Model] | None = None


def cross_validation(
    cohort: Cohort, methods: Sequence[Method], folds: int, seed: int, base: Settings, options: TrainingOptions
) -> list[Trial]:
    """Methods that need labelled cases learn from the other folds; the rest need no training."""
    names = np.random.default_rng(seed).permutation(np.array(list(cohort.summaries), object)).tolist()
    with_lesion = [name for name in names if cohort.summaries[name].lesion_voxels]
    trials = []
    for method in methods:
        if method.needs is not Needs.CASES:
            trials.append(Trial(method, names))
            continue
        if len(with_lesion) < 2:
            raise InputError(f"{method.name} is never scored on a case that it learnt from; give two or more cases.")
        for fold in range(min(folds, len(names))):
            tested = names[fold::folds]
            labelled = [name for name in with_lesion if name not in tested]
            model = partial(_trained, method, base, options, partial(_cases, cohort, labelled), list)
            trials.append(Trial(method, tested, fold + 1, cache(model)))
    return trials


def paper_protocol(
    cohort: Cohort, methods: Sequence[Method], splits: int, seed: int, base: Settings, options: TrainingOptions
) -> list[Trial]:
    """In each split, pixels of one case are labelled, three more cases are the pool, and the others are tested."""
    for method in methods:
        if method.needs is Needs.CASES or (method.needs is Needs.STROKES and not method.learner):
            raise InputError(f"{method.name} cannot learn from one image's pixels; leave it out of the protocol.")
    has_roi = [name for name, summary in cohort.summaries.items() if summary.has_roi]
    large = [
        name
        for name in has_roi
        if min(cohort.summaries[name].lesion_voxels, cohort.summaries[name].background_voxels) >= LABELLED_PIXELS
    ]
    if len(has_roi) < UNLABELLED_CASES + 2 or not large:
        raise InputError(
            f"The paper's protocol needs {UNLABELLED_CASES + 2} cases with a box, one of them with "
            f"{LABELLED_PIXELS} pixels of lesion and of background; add cases."
        )
    trials = []
    for split in range(1, splits + 1):
        random = np.random.default_rng([seed, split])
        labelled = large[random.integers(len(large))]
        others = random.permutation(np.array([name for name in has_roi if name != labelled], object)).tolist()
        pool, tested = others[:UNLABELLED_CASES], others[UNLABELLED_CASES:]
        pixels = partial(_labelled_pixels, cohort, labelled, int(random.integers(2**32)))
        for method in methods:
            model = partial(_trained, method, base, options, pixels, partial(_cases, cohort, pool))
            trials.append(Trial(method, tested, split, cache(model) if method.learner else None))
    return trials


def _trained(
    method: Method,
    base: Settings,
    options: TrainingOptions,
    labelled: Callable[[], Iterable[Case]],
    unlabelled: Callable[[], Iterable[Case]],
    max_rounds: int,
) -> Model:
    settings = training_settings(replace(base, method=method.name, max_rounds=max_rounds), options)
    return train(labelled(), unlabelled(), **settings)


def _cases(cohort: Cohort, names: Sequence[str]) -> Iterator[Case]:
    return (cohort.for_models(cohort.case(name)) for name in names)


def _labelled_pixels(cohort: Cohort, name: str, seed: int) -> Iterator[Case]:
    """The case, with random pixels of its truth in place of its seeds."""
    (case,) = _cases(cohort, [name])
    pair, random = truth_pair(case), np.random.default_rng(seed)
    seeds = np.zeros(pair.grid.shape, np.uint8)
    for label, mask in ((LESION, pair.truth), (BACKGROUND, pair.inside & ~pair.truth)):
        seeds.flat[random.choice(np.flatnonzero(mask), LABELLED_PIXELS, replace=False)] = label
    yield replace(case, seeds=Volume(seeds, pair.grid), truth=None)
