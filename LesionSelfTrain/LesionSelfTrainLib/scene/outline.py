"""From the scene's inputs to an outline. The main thread reads the nodes; what it hands back runs on any thread."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train.estimate import Estimator
from lesion_self_train.image.grid import TOUCHING
from lesion_self_train.image.labels import BACKGROUND, LESION
from lesion_self_train.image.volume import Volume
from lesion_self_train.kept import Kept
from lesion_self_train.progress import Progress

from .images import ImageNodes, Images
from .inputs import Inputs


@dataclass(frozen=True)
class Outline:
    """What was found, in the images' frame."""

    result: lst.Result
    masks: dict[int, Volume | None]  # by label, for the lesion and each further class
    count: int  # of separate lesions

    @classmethod
    def of(cls, result: lst.Result, masks: dict[int, Volume | None]) -> Outline:
        lesion = masks[LESION]
        return cls(result, masks, ndi.label(lesion.array, TOUCHING)[1] if lesion else 0)

    def lesion(self) -> Volume:
        mask = self.masks[LESION]
        if mask is None:
            raise lst.InputError("No lesion was found; paint on it, or loosen the outline.")
        return mask


class Outliner:
    """Keeps each stage's outcome, so that a new stroke or threshold repeats only the stages after it."""

    def __init__(self) -> None:
        self._images: Kept[Images] = Kept()
        self._segmenter: Kept[tuple[lst.Segmenter, Estimator | None]] = Kept()
        self._result: Kept[lst.Result] = Kept()

    def images(self, nodes: ImageNodes) -> Images:
        return self._images.get(nodes.key(), nodes.read)

    def work(self, inputs: Inputs, threshold: float) -> Callable[[Progress], Outline]:
        inputs.check()
        images, box, strokes = self.images(inputs.images), inputs.readBox(), inputs.readStrokes()
        excluded, settings, modelPath = inputs.readExcluded(images.main.grid), inputs.settings, inputs.model
        regionKey = inputs.images.key(), inputs.regionKey()
        resultKey = regionKey, inputs.marksKey()
        labels = [label for label in inputs.strokeIds if label != BACKGROUND]

        def prepare(progress: Progress) -> tuple[lst.Segmenter, Estimator | None]:
            model = lst.load_model(modelPath) if modelPath else None
            chosen = replace(settings, **model.feature_settings) if model else settings
            return lst.Segmenter(images.channels(progress), box, chosen), model.estimator if model else None

        def segment(progress: Progress) -> lst.Result:
            segmenter, estimator = self._segmenter.get(regionKey, lambda: prepare(progress))
            return segmenter.segment(strokes, excluded=excluded, progress=progress, estimator=estimator)

        def outline(progress: Progress) -> Outline:
            result = self._result.get(resultKey, lambda: segment(progress)).with_threshold(threshold)
            found = result.crop_labels
            masks = {label: Volume(found.array == label, found.grid).trimmed() for label in labels}
            return Outline.of(result, masks)

        return outline
