"""Run a study's trials on one case."""

from dataclasses import replace
from functools import cache
from itertools import takewhile

import numpy as np

from ..errors import InputError
from ..image.inputs import channels_of
from ..image.resample import values_on
from ..image.volume import Volume
from ..models.case import Case
from ..result import Result
from ..segmenter import Segmenter
from ..settings import Settings
from .cohort import Cohort
from .measures import score_pair
from .pair import Pair
from .plans import Trial
from .records import CHECKPOINTS, FALSE_POSITIVE_RATES, Picture, Record

_PICTURE_WIDTH = 256


class CaseScorer:
    """Methods share the case's prepared crop, so its features are computed once.

    As in the paper, `as_published` withholds the seeds and scores each voxel's label, with no clean-up.
    """

    def __init__(self, cohort: Cohort, name: str, settings: Settings, tolerance: float, as_published: bool) -> None:
        self._case = case = cohort.case(name)
        self._settings, self._tolerance, self._as_published = settings, tolerance, as_published

        self._images_for_models = cohort.for_models(case).images
        self._segmenters = cache(
            lambda for_models: Segmenter(self._images_for_models if for_models else case.images, case.roi)
        )

    def record(self, trial: Trial, traced: bool, pictured: bool) -> Record:
        blank = Record(self._case.name, trial.method.name, trial.split)
        try:
            result = self._result(trial, self._settings.max_rounds)
            pair = self._pair(result)
            scores = score_pair(pair, result.crop_probability, self._tolerance)
            errors = self._errors(trial, result) if traced else ()
        except InputError as error:
            return replace(blank, problem=str(error))
        return replace(
            blank,
            measures=scores.as_dict(),
            roc=scores.roc.at(FALSE_POSITIVE_RATES) if scores.roc else None,
            errors=errors,
            picture=_picture(self._case, pair) if pictured else None,
        )

    def _result(self, trial: Trial, max_rounds: int) -> Result:
        unseeded = trial.model is not None or self._as_published
        settings = replace(
            self._settings, method=trial.method.name, max_rounds=self._settings.max_rounds if unseeded else max_rounds
        )
        model = trial.model(max_rounds) if trial.model else None
        if model and not model.needs_roi:
            return model.apply(self._images_for_models, **vars(settings))
        segmenter = self._segmenters(unseeded)
        segmenter.settings = settings
        return segmenter.segment(None if unseeded else self._case.seeds, estimator=model.estimator if model else None)

    def _pair(self, result: Result) -> Pair:
        labelled = Volume(result.crop_probability.array > 0.5, result.crop_grid)
        return Pair.of(labelled if self._as_published else result.crop_mask, self._case.truth, self._case.roi)

    def _errors(self, trial: Trial, final: Result) -> list[float]:
        """Stopping the training early, rather than looking into it, serves every method alike."""
        rounds = trial.model(self._settings.max_rounds).rounds if trial.model else final.rounds
        if not rounds:
            return []
        early = [self._result(trial, stop) for stop in takewhile(lambda stop: stop < len(rounds) - 1, CHECKPOINTS)]
        return [float(np.mean((pair.found != pair.truth)[pair.inside])) for pair in map(self._pair, [*early, final])]


def _picture(case: Case, pair: Pair) -> Picture:
    fullest = int(pair.truth.sum(axis=(1, 2)).argmax())
    overlay = pair.overlay().cropped((slice(fullest, fullest + 1), *pair.grid.box[1:]))
    image = values_on(overlay.grid, channels_of(case.images)[0])
    step = -(-max(overlay.grid.shape) // _PICTURE_WIDTH)
    _, rows, columns = overlay.grid.spacing
    return Picture(image[0, ::step, ::step].copy(), overlay.array[0, ::step, ::step].copy(), (rows, columns))
