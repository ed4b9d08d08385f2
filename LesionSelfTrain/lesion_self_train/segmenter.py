"""Segment one case's images, again and again as the seeds change."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from .cache import Cache
from .crop.crop import Crop
from .crop.cropper import Cropper
from .crop.placement import check_start, placed_outline, placed_seeds
from .crop.prompt import Prompt
from .crop.seeds import Seeds
from .errors import InputError
from .estimate import Estimate, Estimator
from .image.grid import Box, union
from .image.inputs import Images, mask_of
from .image.labels import BACKGROUND, LESION
from .image.volume import Image
from .impst.corrections import corrected
from .impst.opinion import Network, stock_network
from .impst.refining import refined_parts
from .impst.zoom import bounds_of, lesion_boxes
from .methods import METHODS
from .progress import Progress, part_of, silent
from .result import Result
from .settings import Settings
from .stitching import ClassEstimates, stitched
from .threads import single_threaded_blas


def segment(
    images: Images,
    seeds: Image | None = None,
    roi: Image | None = None,
    *,
    previous: Image | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Segment the lesion that the seeds mark.

    Args:
        images: One image, or phases and sequences of one patient; scalar or RGB; 2D or 3D.
        seeds: Labels: 0 unlabelled, 1 lesion, 2 background, 3 and up further tissue classes. Optional with a roi.
        roi: A mask around the lesion. One that is flat on a slice leaves the depth open.
        previous: An outline to correct. `seeds` holds all strokes so far, and those that contradict it change it.
        progress: Told of each step; it may cancel.
        settings: Fields of `Settings`, such as `method` and `scope`.

    Raises:
        InputError: The input cannot be used; the message says what to change.
    """
    return Segmenter(images, roi, Settings(**settings)).segment(seeds, previous=previous, progress=progress)


def refine(
    images: Images, mask: Image, seeds: Image | None = None, *, progress: Progress = silent, **settings: Any
) -> Result:
    """Fit each part of a rough mask to the image, growing and shrinking it. The other arguments are `segment`'s."""
    return Segmenter(images, None, Settings(**settings)).refine(mask, seeds, progress=progress)


class Segmenter:
    """Keeps crops and their features between calls, but an answer depends on the call's arguments alone.

    The images are not copied, so they must stay as they are while it is in use.
    """

    def __init__(self, images: Images, roi: Image | None = None, settings: Settings | None = None) -> None:
        self._cropper = Cropper(images, roi, settings or Settings())

    @property
    def settings(self) -> Settings:
        return self._cropper.settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._cropper.settings = settings

    def segment(
        self,
        seeds: Image | None,
        *,
        previous: Image | None = None,
        excluded: Image | None = None,
        progress: Progress = silent,
        estimator: Estimator | None = None,
    ) -> Result:
        """Segment from these seeds, each class against all the others.

        `excluded` marks what is not this lesion though it may look the same, such as finished segments.
        `estimator` takes the place of the settings' method, as a trained model does. It knows only the lesion, so
        further tissues then go to the default method.
        """
        for_tissues = METHODS[Settings.method if estimator else self.settings.method].load()
        prompt = self._prompt(seeds, excluded, previous, "previous outline")
        if prompt.previous is None:
            check_start(prompt.labels, self._cropper.roi)
        painted = sorted({int(label) for block in prompt.labels for label in block.array[block.array > BACKGROUND]})
        prompts = [prompt, *(replace(prompt, label=label, previous=None) for label in painted)]
        classes = []
        with single_threaded_blas():
            for done, own in enumerate(prompts):
                share = part_of(progress, done / len(prompts), (done + 1) / len(prompts))
                classes.append(self._class(own, (own.label == LESION and estimator) or for_tissues, share))
        progress(1, "Cleaning up")
        return stitched(self._cropper, classes)

    def refine(
        self, mask: Image, seeds: Image | None = None, *, excluded: Image | None = None, progress: Progress = silent
    ) -> Result:
        """As the function `refine`, with `excluded` as in `segment`."""
        if self.settings.method != Settings.method:
            raise InputError(f"The method {self.settings.method} cannot refine a mask; choose {Settings.method}.")
        prompt = self._prompt(seeds, excluded, mask, "mask")
        if prompt.previous is None:
            raise InputError("The mask is empty; give one that roughly covers the lesion.")
        with single_threaded_blas():
            parts = list(refined_parts(self._cropper, prompt, METHODS[Settings.method].load(), progress))
        progress(1, "Cleaning up")
        return stitched(self._cropper, [ClassEstimates(prompt, parts)])

    def prepared(self, seeds: Image | None) -> tuple[Crop, Seeds]:
        """The roi, or else a crop around all the marked lesions, and the seeds in it: what training needs."""
        prompt = self._prompt(seeds, None, None, "")
        check_start(prompt.labels, self._cropper.roi)
        with single_threaded_blas():
            crop = self._cropper.crop(union(self._boxes(prompt, silent, zoom=self._cropper.roi is None)))
        return crop, prompt.on(crop.grid)

    def _prompt(self, seeds: Image | None, excluded: Image | None, outline: Image | None, name: str) -> Prompt:
        grid, finished = self._cropper.grid, mask_of(excluded, "finished segments")
        return Prompt(placed_seeds(grid, seeds, finished), finished, placed_outline(grid, outline, name))

    def _class(self, prompt: Prompt, estimator: Estimator, progress: Progress) -> ClassEstimates:
        if prompt.previous:
            outline, parts = corrected(self._cropper, prompt, estimator, progress)
            return ClassEstimates(prompt, parts, outline)
        # A model's own network knows best what its group outlines in a roi. Only the stock one learnt a click's scale.
        own: Network | None = getattr(estimator, "network", None) if self._cropper.roi else None
        zoom = self._cropper.roi is None or own is not None or self.settings.method == Settings.method
        boxes = self._boxes(prompt, progress, zoom, own or stock_network)
        return ClassEstimates(prompt, [(box, self._estimate(box, prompt, estimator, progress)) for box in boxes])

    def _boxes(self, prompt: Prompt, progress: Progress, zoom: bool, network: Network = stock_network) -> Iterable[Box]:
        """Without `zoom` the roi is taken whole, as the other methods were published."""
        if zoom and self.settings.scope == "marked":
            return lesion_boxes(self._cropper, prompt, progress, network)
        return [bounds_of(self._cropper, prompt)]

    def _estimate(self, box: Box, prompt: Prompt, estimator: Estimator, progress: Progress) -> Estimate:
        """A stroke on one lesion leaves the estimates of the others as they were."""
        progress(0, "Preparing the region")
        crop = self._cropper.crop(box)
        seeds = prompt.on(crop.grid)
        last = crop.cache.get(("estimate", prompt.label), lambda: Cache(1))
        return last.get((estimator, crop.settings, seeds.key()), lambda: estimator(crop, seeds, progress))
