"""Segment one patient's images, again and again as the strokes change."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import SimpleITK as sitk

from .crop.components import cleaned
from .crop.crop import Crop
from .crop.extent import Surroundings
from .crop.placement import placed_roi, placed_seeds
from .crop.seeds import Seeds
from .errors import FlatCropError, InputError
from .estimate import Estimate, Estimator
from .image.grid import Box, box_shape, contains, intersection, union, widened, within
from .image.inputs import Images, channels_of, mask_of
from .image.labels import BACKGROUND, LESION, UNLABELLED
from .image.resample import in_standard_order, labels_on
from .image.volume import Image, Volume
from .kept import Kept
from .methods import METHODS, Needs
from .progress import Progress, part_of, silent
from .result import Finding, Result
from .settings import Settings
from .threads import single_threaded_blas

_CACHED_CROPS = 6  # a crop that grows passes through a few sizes on every run
_ROOMY_BOX = 4  # times as wide as the strokes call for: the crop then starts at the strokes, as with no box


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
        roi: A mask around the lesion. Without one, the crop grows until the lesion fits.
        progress: Told of each step; it may cancel.
        settings: Fields of `Settings`, such as `method` and `scope`.

    Raises:
        InputError: The input cannot be used; the message says what to change.
    """
    return Segmenter(images, roi, Settings(**settings)).segment(seeds, progress=progress)


class Segmenter:
    """Keeps the prepared crop and its features between strokes. An answer depends on the present strokes alone.

    The images are not copied, so they must stay as they are while it is in use.
    """

    def __init__(self, images: Images, roi: Image | None = None, settings: Settings | None = None) -> None:
        self.settings = settings = settings or Settings()
        first, *others = channels_of(images)
        channels = [in_standard_order(first), *others]
        self._image_grid, self._grid = first.grid, channels[0].grid
        self._dimension = first.owner.GetDimension() if isinstance(first.owner, sitk.Image) else 3
        self._roi = box_mask = None if roi is None else placed_roi(self._grid, roi)
        self._cut = lru_cache(_CACHED_CROPS)(
            lambda spans: Crop.cut(channels, tuple(slice(*span) for span in spans), box_mask, settings)
        )

    def segment(
        self,
        seeds: Image | None,
        *,
        excluded: Image | None = None,
        progress: Progress = silent,
        estimator: Estimator | None = None,
    ) -> Result:
        """Segment from these strokes, each class against all the others.

        `excluded` marks what is not this lesion though it may look the same, such as finished segments.
        `estimator` takes the place of the settings' method, as a trained model does. It knows only the lesion, so
        further tissues then go to the default method.
        """
        for_tissues = METHODS[Settings.method].load() if estimator else self._method()
        excluded = mask_of(excluded, "finished segments")
        strokes = placed_seeds(self._grid, seeds, self._roi, excluded)
        painted = np.unique(strokes.array[strokes.array > BACKGROUND]).tolist() if strokes else []
        classes, parts = [LESION, *painted], {}
        with single_threaded_blas():
            for done, label in enumerate(classes):
                share = part_of(progress, done / len(classes), (done + 1) / len(classes))
                chosen = estimator if estimator and label == LESION else for_tissues
                parts[label] = list(self._parts(strokes, label, excluded, partial(_estimate, chosen, label, share)))
        progress(1, "Cleaning up")
        whole = union(box for found in parts.values() for box, _ in found)
        findings = {label: self._finding(whole, parts[label], strokes, label, excluded) for label in classes}
        rounds = parts[LESION][0][1].rounds
        return Result(findings, rounds, self._grid.cropped(whole), self._image_grid, self._dimension, self.settings)

    def prepared(self, seeds: Image | None) -> tuple[Crop, Seeds]:
        """The box, or else the crop around all the lesion strokes, and the seeds in it: what training needs."""
        strokes = placed_seeds(self._grid, seeds, self._roi, None)
        box = self._bounds(strokes)
        if strokes and self._roi is None and self.settings.scope == "marked":
            surroundings = Surroundings.of(strokes, LESION, self._grid)
            box = surroundings.first_extent(union(surroundings.strokes))
        crop = self._crop(box)
        return crop, Seeds.on(crop.grid, strokes, LESION, None)

    def _method(self) -> Estimator:
        method = METHODS[self.settings.method]
        if method.needs is Needs.CASES:
            raise InputError(f"The method {method.name} learns from labelled cases; train it, then apply the model.")
        estimator: Estimator = method.load()
        return estimator

    def _crop(self, box: Box) -> Crop:
        return self._cut(tuple((span.start, span.stop) for span in box))

    def _bounds(self, strokes: Volume | None) -> Box:
        """The image, or the box with any strokes that run over it."""
        if self._roi is None:
            return self._grid.box
        tissue = strokes and Volume(~np.isin(strokes.array, (UNLABELLED, BACKGROUND)), strokes.grid).trimmed()
        return union(self._grid.box_around(part.grid) for part in (tissue, self._roi) if part)

    def _parts(
        self, strokes: Volume | None, label: int, excluded: Volume | None, estimate: Callable[[Crop, Seeds], Estimate]
    ) -> Iterator[tuple[Box, Estimate]]:
        """A crop and its estimate for each marked lesion of one class, so that each is seen at its own scale."""
        bounds, fitted = self._bounds(strokes), list[Box]()
        surroundings = strokes and self.settings.scope == "marked" and Surroundings.of(strokes, label, self._grid)
        if not surroundings or not surroundings.strokes:
            crop = self._crop(bounds)
            yield bounds, estimate(crop, Seeds.on(crop.grid, strokes, label, excluded))
            return
        for stroke in surroundings.strokes:
            if any(contains(box, stroke) for box in fitted):
                continue
            box = intersection(surroundings.first_extent(stroke), bounds)
            if self._roi and self._is_snug(bounds, box):
                box = bounds
            while True:
                box, crop = self._varied_crop(box, bounds)
                seeds = Seeds.on(crop.grid, strokes, label, excluded)
                part = estimate(crop, seeds)
                if box == bounds:
                    break
                # Holes do not change how near the lesion comes to a wall.
                lesion = cleaned(part.probability > 0.5, seeds, crop.grid, replace(self.settings, fill_holes=False))
                grown = intersection(surroundings.grown(box, crop, seeds, lesion), bounds)
                if grown == box:
                    break
                box = grown
            fitted.append(box)
            yield box, part

    def _varied_crop(self, box: Box, bounds: Box) -> tuple[Box, Crop]:
        """Widen a box that lies deep in padding, or in a saturated lesion, until it shows something."""
        try:
            return box, self._crop(box)
        except FlatCropError:
            if box == bounds:
                raise
        return self._varied_crop(intersection(widened(box, box_shape(box), self._grid), bounds), bounds)

    def _is_snug(self, bounds: Box, extent: Box) -> bool:
        widths = [(box_shape(box) * self._grid.spacing).max() for box in (bounds, extent)]
        return bool(widths[0] <= _ROOMY_BOX * widths[1])

    def _finding(
        self, whole: Box, parts: list[tuple[Box, Estimate]], strokes: Volume | None, label: int, excluded: Volume | None
    ) -> Finding:
        grid = self._grid.cropped(whole)
        seeds = Seeds.on(grid, strokes, label, excluded)
        if self._roi:
            seeds = replace(seeds, excluded=seeds.excluded | ~labels_on(grid, self._roi))
        probability = np.zeros(grid.shape, np.float32)
        for box, part in parts:
            np.maximum(probability[within(box, whole)], part.probability, out=probability[within(box, whole)])
        probability[seeds.background | seeds.excluded] = 0
        probability[seeds.lesion] = 1
        return Finding(probability, seeds)


def _estimate(estimator: Estimator, label: int, progress: Progress, crop: Crop, seeds: Seeds) -> Estimate:
    """A stroke on one lesion leaves the estimates of the others as they were."""
    progress(0, "Preparing the region")
    last = crop.kept(("estimate", label), Kept[Estimate])
    return last.get((estimator, seeds.key()), lambda: estimator(crop, seeds, progress))
