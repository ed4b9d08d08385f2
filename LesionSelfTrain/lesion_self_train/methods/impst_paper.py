"""IMPST as published: 39 texture features, naive Bayes, and a threshold as the second opinion."""

import numpy as np

from ..features.table import TextureTable
from ..learn.impst import NO_LABEL, ImpstClassifier
from ..learn.samples import drawn
from ..learn.threshold import otsu_opinion
from ..prepare.marks import Marks, with_examples
from ..prepare.region import Region
from ..progress import Progress, part_of
from .estimate import Estimate

_LABELLED = 1000  # of each class
_TENTATIVE = 2000  # on each side of the threshold


def estimate(region: Region, marks: Marks, progress: Progress) -> Estimate:
    marks = with_examples(marks, region)
    opinion = otsu_opinion(region, marks)
    free = region.inside & ~(marks.lesion | marks.background | marks.excluded)
    groups = [
        drawn(marks.lesion, _LABELLED),
        drawn(marks.background, _LABELLED),
        drawn(free & opinion, _TENTATIVE),
        drawn(free & ~opinion, _TENTATIVE),
    ]
    voxels = np.concatenate(groups)
    labels = np.repeat([1, 0, NO_LABEL, NO_LABEL], [len(group) for group in groups])
    table = TextureTable(region)
    samples = table.rows(voxels, part_of(progress, 0, 0.6))
    centre, scale = samples.mean(axis=0), samples.std(axis=0) + 1e-6
    classifier = ImpstClassifier(confidence=region.settings.confidence, max_rounds=region.settings.max_rounds)
    classifier.fit((samples - centre) / scale, labels, opinion.flat[voxels], part_of(progress, 0.6, 0.7))
    probability = table.map(
        lambda rows: classifier.predict_proba((rows - centre) / scale)[:, 1], part_of(progress, 0.7, 1)
    )
    return Estimate(probability, tuple(classifier.rounds_))
