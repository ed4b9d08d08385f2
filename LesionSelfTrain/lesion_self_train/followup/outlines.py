"""Outline a lesion in the later exam."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage as ndi

from ..crop.components import touching
from ..image.alignment import Matrix, moved
from ..image.grid import Grid, union, widened
from ..image.resample import as_shares, labels_on, values_on
from ..image.volume import Floats, Mask, Volume
from ..segmenter import Segmenter
from ..settings import Settings
from .exams import Exam
from .tracking import Template, carried, greatest

_MARGIN = 3  # voxels
_LEAST_CHANGE = 0.3  # of a voxel's share in the lesion
_LEAST_DICE = 0.4
_FAIR_NOISE = 0.25  # of the lesion's contrast; here the images and `refine` have an equal say


class Outliner:
    """The exams are aligned already, and so are the earlier masks."""

    def __init__(self, earlier: Exam, later: Exam, settings: Settings) -> None:
        settings = replace(settings, method=Settings.method)
        self._earlier, self._later = earlier, later
        self._before, self._after = (Segmenter(exam.channels, None, settings) for exam in (earlier, later))

    def followed(self, lesion: Template, movement: Matrix, others: Sequence[Volume]) -> Volume | None:
        """The earlier mask, shifted and scaled by `movement`, and reshaped where the lesion has changed.

        Taking the refined mask itself would report the difference between its maker's habits and ours as growth.
        """
        whole, rough = self._later.grid, carried(lesion.mask, movement, self._later.grid)
        if rough is None:
            return None
        before, after = self._before.refine(lesion.mask), self._after.refine(rough)
        parts = filter(None, (rough, after.crop_mask.trimmed()))
        grid = whole.cropped(widened(union(whole.box_around(part.grid) for part in parts), _MARGIN, whole))
        shares = values_on(grid, as_shares(moved(lesion.mask, movement)), 0)
        then, now = (
            values_on(grid, moved(before.crop_probability, movement), 0),
            values_on(grid, after.crop_probability, 0),
        )
        inside = labels_on(grid, rough)
        seen, noise = self._difference(lesion, movement, Volume(inside, grid))
        trust = 1 / (1 + (noise / _FAIR_NOISE) ** 4)
        change = trust * seen * np.where(seen > 0, now > 0.5, now < then) + (1 - trust) * (now - then)
        changed = shares + change * (np.abs(change) > _LEAST_CHANGE)
        mask = greatest(changed, inside.sum() + (changed > 0.5).sum() - (shares > 0.5).sum())
        if (mask & inside).any():
            mask = touching(mask, mask & inside)
        return _without(mask | _filled(mask) & inside if mask.any() else inside, grid, others)

    def found(self, rough: Volume, others: Sequence[Volume]) -> Volume | None:
        """A new lesion, on the later image's grid. None unless `refine` sees one there too."""
        mask = self._after.refine(rough).crop_mask.trimmed()
        if mask is None:
            return None
        shared = np.count_nonzero(labels_on(mask.grid, rough)[mask.array != 0]) * mask.grid.voxel_volume
        sizes = sum(np.count_nonzero(each.array) * each.grid.voxel_volume for each in (mask, rough))
        return _without(mask.array != 0, mask.grid, others) if 2 * shared > _LEAST_DICE * sizes else None

    def _difference(self, lesion: Template, movement: Matrix, mask: Volume) -> tuple[Floats, float]:
        """The later image less the earlier one, and the noise in that. Each is 0 around the mask and 1 in it."""
        grid, inside = mask.grid, mask.array
        distance = ndi.distance_transform_edt(~inside)
        near, margin = distance <= _MARGIN, (distance > 1.5) & (distance <= _MARGIN)
        earlier = replace(self._earlier, channels=[moved(channel, movement) for channel in self._earlier.channels])
        images = []
        for exam in (earlier, self._later):
            values = exam.weighted_on(grid, lesion.weights).array
            samples = [values[part & np.isfinite(values)] for part in (margin, inside)]
            low, high = (np.median(each) if each.size else np.nan for each in samples)
            if not high > low:
                return np.zeros(grid.shape, np.float32), np.inf
            images.append((values - low) / (high - low))
        blur = 0.5 * np.minimum(1, np.median(grid.spacing) / grid.spacing)
        plain, clipped = images[1] - images[0], images[1].clip(0, 1) - images[0].clip(0, 1)
        plain, clipped = (ndi.gaussian_filter(np.nan_to_num(each), blur) for each in (plain, clipped))
        return clipped, 1.48 * float(np.median(np.abs(plain[near])))


def _filled(mask: Mask) -> Mask:
    """A core that has stopped enhancing is still lesion."""
    return np.asarray(ndi.binary_fill_holes(mask.squeeze()).reshape(mask.shape))


def _without(mask: Mask, grid: Grid, others: Sequence[Volume]) -> Volume | None:
    for other in others:
        mask = mask & (labels_on(grid, other) == 0)
    return Volume(mask, grid).trimmed()
