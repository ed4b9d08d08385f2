"""The cases of a study, read one at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..image.inputs import channels_of
from ..models.case import Case
from ..progress import Progress
from ..segmenter import Segmenter
from .pair import Pair

Source = Case | Callable[[], Case]


@dataclass(frozen=True)
class CaseSummary:
    """What is known of a case without holding its images. The counts are within its roi."""

    source: Source
    channels: int
    has_roi: bool
    lesion_voxels: int
    background_voxels: int


@dataclass(frozen=True)
class Cohort:
    """The usable cases by name, and what is wrong with each of the others."""

    summaries: Mapping[str, CaseSummary]
    problems: Mapping[str, str]

    @classmethod
    def checked(cls, sources: Mapping[str, Source], progress: Progress) -> Cohort:
        summaries, problems = {}, {}
        for done, (name, source) in enumerate(sources.items()):
            progress(done / len(sources), "Checking the cases")
            try:
                summaries[name] = _summary(source)
            except InputError as error:
                problems[name] = str(error)
        if not summaries:
            raise InputError(next(iter(problems.values()), "There is no case to compare on; give at least one."))
        return cls(summaries, problems)

    @property
    def shared_channels(self) -> int:
        return min(summary.channels for summary in self.summaries.values())

    def case(self, name: str) -> Case:
        return replace(_read(self.summaries[name].source), name=name)

    def for_models(self, case: Case) -> Case:
        """A model takes the same channels from every case, so only the first few, which all have."""
        return replace(case, images=channels_of(case.images)[: self.shared_channels])


def truth_pair(case: Case) -> Pair:
    """The truth beside itself, which lays it out in the roi."""
    if case.truth is None:
        raise InputError("The case has no truth to be scored against; add its reference mask.")
    return Pair.of(case.truth, case.truth, case.roi)


def _read(source: Source) -> Case:
    return source if isinstance(source, Case) else source()


def _summary(source: Source) -> CaseSummary:
    case = _read(source)
    pair = truth_pair(case)
    # A case that cannot be prepared would otherwise fail every model that trains on it.
    crop, _ = Segmenter(case.images, case.roi).prepared(case.seeds if case.roi is None else None)
    lesion, inside = int(np.count_nonzero(pair.truth)), int(np.count_nonzero(pair.inside))
    return CaseSummary(source, len(crop.channels), case.roi is not None, lesion, inside - lesion)
