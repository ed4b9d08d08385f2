"""Segment one patient's images, again and again as the strokes change."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import SimpleITK as sitk

from .errors import InputError
from .grid import Box, Grid, union
from .labels import BACKGROUND, LESION, UNLABELLED
from .methods.estimate import Estimator
from .methods.table import METHODS, Needs
from .prepare.extent import first_extent, grown_extent
from .prepare.inputs import Images, channels_of, mask_of, strokes_of
from .prepare.marks import Marks
from .prepare.region import Region
from .prepare.resample import in_standard_order, labels_on, strokes_on
from .progress import Progress, part_of, silent
from .result import Finding, Result
from .settings import Settings
from .threads import single_threaded_blas
from .volume import Image, Volume

_KEPT_REGIONS = 4  # a region that grows passes through a few sizes on every run


def segment(
    images: Images,
    seeds: Image | None = None,
    roi: Image | None = None,
    *,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Segment the lesion that the strokes mark.

    Args:
        images: One image, or phases and sequences of one patient; scalar or RGB; 2D or 3D.
        seeds: Labels: 0 unlabelled, 1 lesion, 2 background, 3 and up further tissue classes. Optional with a box.
        roi: A mask around the lesion. Without one, the region grows until the lesion fits.
        progress: Told of each step; it may cancel.
        settings: Fields of `Settings`, such as `method` and `scope`.

    Raises:
        InputError: The input cannot be used; the message says what to change.
    """
    return Segmenter(images, roi, Settings(**settings)).segment(seeds, progress=progress)


class Segmenter:
    """Keeps the prepared region and its features between strokes. An answer depends on the present strokes alone.

    The images are not copied, so they must stay as they are while it is in use.
    """

    def __init__(self, images: Images, roi: Image | None = None, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings()
        first, *others = channels_of(images)
        channels = [in_standard_order(first), *others]
        self._image_grid, self._grid = first.grid, channels[0].grid
        self._dimension = first.owner.GetDimension() if isinstance(first.owner, sitk.Image) else 3
        self._roi = box_mask = None if roi is None else _box_on(self._grid, roi)
        self._cut = lru_cache(_KEPT_REGIONS)(
            lambda spans: Region.cut(channels, tuple(slice(*span) for span in spans), box_mask, settings)
        )

    def segment(
        self,
        seeds: Image | None,
        *,
        excluded: Image | None = None,
        progress: Progress = silent,
        estimator: Estimator | None = None,
    ) -> Result:
        """Segment from these strokes.

        `excluded` marks what is not this lesion though it may look the same, such as finished segments.
        `estimator` takes the place of the settings' method, as a trained model does.
        """
        estimator = estimator or self._method()
        strokes, barred = self._strokes(seeds), mask_of(excluded, "finished segments")
        box = self._first_box(strokes)
        with single_threaded_blas():
            while True:
                progress(0, "Preparing the region")
                result = self._segment_region(self._region(box), strokes, barred, estimator, progress)
                lesion = result.region_mask.array
                grown = box if self._roi else grown_extent(box, lesion, self._grid)
                if grown == box:
                    return result
                box = grown

    def prepared(self, seeds: Image | None) -> tuple[Region, Marks]:
        """The region that these strokes start from, and the lesion's marks in it: what training needs."""
        strokes = self._strokes(seeds)
        region = self._region(self._first_box(strokes))
        return region, _marks_by_class(region.grid, strokes, None)[LESION]

    def _method(self) -> Estimator:
        method = METHODS[self.settings.method]
        if method.needs is Needs.CASES:
            raise InputError(f"The method {method.name} learns from labelled cases; train it, then apply the model.")
        estimator: Estimator = method.load()
        return estimator

    def _strokes(self, seeds: Image | None) -> Volume | None:
        strokes = strokes_of(seeds)
        if strokes is None:
            return None
        grid = self._grid.cropped(self._grid.box_around(strokes.grid))
        placed = None if 0 in grid.shape else Volume(strokes_on(grid, strokes), grid)
        if placed is None or not placed.array.any() or (LESION in strokes.array and LESION not in placed.array):
            raise InputError("The strokes lie outside the image; paint them on this image, or choose theirs.")
        return placed.trimmed()

    def _first_box(self, strokes: Volume | None) -> Box:
        lesion = strokes and Volume(strokes.array == LESION, strokes.grid).trimmed()
        if self._roi is None and (strokes is None or lesion is None):
            raise InputError("There are neither lesion strokes nor a box; paint on the lesion, or put a box around it.")
        if self._roi and lesion and not (labels_on(lesion.grid, self._roi) & lesion.array).any():
            raise InputError("The lesion strokes lie outside the box; move the box around them, or remove it.")
        classes = strokes and Volume(~np.isin(strokes.array, (UNLABELLED, BACKGROUND)), strokes.grid).trimmed()
        boxes = [self._grid.box_around(part.grid) for part in (classes, self._roi) if part]
        if self._roi is None and strokes and lesion:
            around = first_extent(self._grid.box_around(lesion.grid), self._grid.box_around(strokes.grid), self._grid)
            boxes.append(self._grid.box if self.settings.scope == "all" else around)
        return union(boxes)

    def _region(self, box: Box) -> Region:
        return self._cut(tuple((span.start, span.stop) for span in box))

    def _segment_region(
        self, region: Region, strokes: Volume | None, excluded: Volume | None, estimator: Estimator, progress: Progress
    ) -> Result:
        """Set each class against all the others."""
        classes = _marks_by_class(region.grid, strokes, excluded)
        findings, rounds = {}, {}
        for done, (label, marks) in enumerate(classes.items()):
            estimate = estimator(region, marks, part_of(progress, done / len(classes), (done + 1) / len(classes)))
            marks = replace(marks, excluded=marks.excluded | ~region.inside)
            probability = np.array(estimate.probability, np.float32)
            probability[marks.background | marks.excluded] = 0
            probability[marks.lesion] = 1
            findings[label], rounds[label] = Finding(probability, marks), estimate.rounds
        progress(1, "Cleaning up")
        return Result(findings, rounds[LESION], region.grid, self._image_grid, self._dimension, self.settings)


def _box_on(grid: Grid, roi: Image) -> Volume:
    mask = mask_of(roi, "box")
    if mask is None:
        raise InputError("The box is empty; put it around the lesion, or leave it out.")
    part = grid.cropped(grid.box_around(mask.grid))
    placed = None if 0 in part.shape else Volume(labels_on(part, mask), part).trimmed()
    if placed is None:
        raise InputError("The box lies outside the image; move it around the lesion.")
    return placed


def _marks_by_class(grid: Grid, strokes: Volume | None, excluded: Volume | None) -> dict[int, Marks]:
    labels = labels_on(grid, strokes) if strokes else np.zeros(grid.shape, np.uint8)
    barred = labels_on(grid, excluded) if excluded else np.zeros(grid.shape, bool)
    labels[barred] = UNLABELLED
    painted = labels != UNLABELLED
    classes = sorted({LESION, *np.unique(labels[painted]).tolist()} - {BACKGROUND})
    return {label: Marks(labels == label, painted & (labels != label), barred) for label in classes}
