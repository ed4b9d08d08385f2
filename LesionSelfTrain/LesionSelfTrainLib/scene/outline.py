"""From a prompt to an outline. The main thread reads the nodes; the work that it hands back runs on any thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train.cache import Cache
from lesion_self_train.estimate import Estimator
from lesion_self_train.image.grid import TOUCHING
from lesion_self_train.image.labels import BACKGROUND, LESION
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from .i18n import _
from .images import ImageNodes, Images
from .mrml.geometry import without
from .prompt import Prompt, PromptKey


@dataclass(frozen=True, eq=False)
class Outline:
    """What was found, in the images' frame.

    A first outline depends on the seeds alone. Each further stroke corrects the `previous` one. A given mask, such
    as a lesion under edit, has the empty key, and stands whatever the images and settings are.
    """

    masks: Mapping[int, Volume | None]  # by label, for the lesion and each further class
    key: PromptKey = PromptKey()  # noqa: RUF009 (a tuple)
    seeds: Volume | None = None
    previous: Outline | None = None

    def lineage(self) -> Iterator[Outline]:
        outline: Outline | None = self
        while outline:
            yield outline
            outline = outline.previous

    @property
    def first(self) -> Outline:
        return list(self.lineage())[-1]

    @property
    def isGiven(self) -> bool:
        return self.key == PromptKey()

    @cached_property
    def count(self) -> int:
        """Of separate lesions."""
        mask = self.masks[LESION]
        return int(ndi.label(mask.array, TOUCHING)[1]) if mask else 0

    def lesion(self) -> Volume:
        mask = self.masks[LESION]
        if mask is None:
            raise lst.InputError(_("No lesion was found; paint on it, or loosen the outline."))
        return mask


class Outliner:
    """Caches each stage, so that a new stroke or threshold repeats only the stages after it."""

    def __init__(self) -> None:
        self._images = Cache(1)
        self._segmenter = Cache(1)
        self._first = Cache(1)
        self._latest: WeakKeyDictionary[Outline, lst.Result] = WeakKeyDictionary()  # one only: results are large

    def images(self, nodes: ImageNodes) -> Images:
        return self._images.get(nodes.key(), nodes.read)

    def resultOf(self, outline: Outline) -> lst.Result | None:
        """The probabilities behind it, unless it came from a saved scene, a finished lesion or undo."""
        return next(filter(None, map(self._latest.get, outline.lineage())), None)

    def work(self, prompt: Prompt, shown: Outline | None = None) -> Callable[[Progress], Outline]:
        """The work of correcting the outline that is `shown` or one before it, or else of finding a first one."""
        if not (prompt.model or (shown and shown.first.isGiven)):  # some models search the whole image unasked
            prompt.check()
        images, frame, key = self.images(prompt.images), prompt.images.frame, prompt.key()
        roi = prompt.roi and prompt.roi.mask(images.leading.grid, frame)
        reach = prompt.roi and prompt.roi.reach(images.leading.grid, frame)
        labels = [label for label in {LESION, *prompt.seeds} if label != BACKGROUND]

        def outline(progress: Progress) -> Outline:
            prompt.checkSeedsIn(reach)
            seeds, excluded = prompt.seedLabels(), prompt.excluded(images.leading.grid)

            def segment(seeds: Volume | None, previous: Volume | None = None) -> lst.Result:
                segmenter, model = self._segmenter.get(key[:2], lambda: _segmenter(prompt, images, roi, progress))
                return segmenter.segment(
                    seeds, previous=previous, excluded=excluded, progress=progress, estimator=model
                )

            def first(key: PromptKey, seeds: Volume | None) -> Outline:
                return found(self._first.get(key[:-1], lambda: segment(seeds)), key, seeds, None)

            def found(result: lst.Result, key: PromptKey, seeds: Volume | None, previous: Outline | None) -> Outline:
                if previous is None:  # a correction starts from an outline that has its threshold already
                    result = result.with_threshold(key.threshold)
                classes = result.crop_labels
                masks = {label: Volume(classes.array == label, classes.grid).trimmed() for label in labels}
                outline = Outline(masks, key, seeds, previous)
                self._latest = WeakKeyDictionary({outline: result})
                return outline

            previous = _toCorrect(shown, key, seeds)
            if previous is None:
                return first(key, seeds)
            if previous.key.threshold != key.threshold and not (start := previous.first).isGiven:
                previous = first(start.key._replace(threshold=key.threshold), start.seeds)
            if previous.key.seeds == key.seeds or not _changes(seeds, previous):
                masks = {label: without(previous.masks.get(label), excluded) for label in labels}
                return replace(previous, masks=masks, key=key, seeds=seeds, previous=previous)
            if previous.masks[LESION] is None:
                return first(key, seeds)
            return found(segment(seeds, previous.masks[LESION]), key, seeds, previous)

        return outline


def refined(
    segmenter: lst.Segmenter, rough: Volume, seeds: Volume | None, excluded: Volume | None, progress: Progress
) -> Volume | None:
    """The rough mask fitted to the image, or `None` if no lesion shows there."""
    mask = segmenter.refine(rough, seeds, excluded=excluded, progress=progress).crop_mask
    return Volume(mask.array != 0, mask.grid).trimmed()


def _segmenter(
    prompt: Prompt, images: Images, roi: Volume | None, progress: Progress
) -> tuple[lst.Segmenter, Estimator | None]:
    if prompt.model is None:
        return lst.Segmenter(images.channels(progress), roi, prompt.settings), None
    model = lst.load_model(prompt.model)
    return model.segmenter(images.channels(progress), roi, prompt.settings), model.estimator


def _toCorrect(shown: Outline | None, key: PromptKey, seeds: Volume | None) -> Outline | None:
    """The latest outline none of whose seeds have been erased, so that erasing a stroke takes back what it did."""
    valid = [each for each in (shown.lineage() if shown else ()) if each.first.isGiven or each.key[:2] == key[:2]]
    same = (each for each in valid if each.key.seeds == key.seeds)
    intact = (each for each in valid if each.seeds is None or (seeds and not without(_painted(each.seeds), seeds)))
    return next(same, None) or next(intact, None)


def _painted(seeds: Volume) -> Volume:
    return Volume(seeds.array != 0, seeds.grid)


def _changes(seeds: Volume | None, outline: Outline) -> bool:
    """Whether any seed says something else than the outline does."""
    if seeds is None:
        return False
    found = np.full(seeds.grid.shape, BACKGROUND)
    for label, mask in outline.masks.items():
        if mask:
            found[labels_on(seeds.grid, mask)] = label
    return bool(((seeds.array != 0) & (seeds.array != found)).any())
