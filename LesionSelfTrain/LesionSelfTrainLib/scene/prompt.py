"""Everything that one outline depends on, copied out of the scene."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage as ndi

from lesion_self_train import InputError, Settings
from lesion_self_train.image.grid import TOUCHING, Grid
from lesion_self_train.image.labels import LESION
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume

from .i18n import _
from .images import ImageNodes
from .mrml.geometry import merged, unionOf, without
from .mrml.rois import Roi
from .mrml.segments import Segment


class PromptKey(NamedTuple):
    """Equal for prompts that give the same outline."""

    images: Hashable = None
    setting: str = ""  # the box, the settings and the model
    seeds: Hashable = None
    excluded: Hashable = None
    threshold: float = 0.5


@dataclass(frozen=True)
class Prompt:
    """The seeds by the engine's labels. Neither the `finished` segments nor the `others` are this lesion."""

    images: ImageNodes
    seeds: Mapping[int, Segment] = field(default_factory=dict)
    roi: Roi | None = None
    finished: Sequence[Segment] = ()
    others: Sequence[Segment] = ()  # beside the seeds; one that surrounds them, as an organ does, does not count
    settings: Settings = field(default_factory=Settings)
    model: Path | None = None
    threshold: float = 0.5

    def key(self) -> PromptKey:
        changed = sorted(asdict(self.settings).items() - asdict(Settings()).items())
        model = self.model and (str(self.model), self.model.is_file() and self.model.stat().st_mtime_ns)
        return PromptKey(
            self.images.key(),
            repr((self.roi and tuple(self.roi), changed, model)),
            tuple((label, segment.digest) for label, segment in self.seeds.items() if segment.mask),
            frozenset(segment.digest for segment in (*self.finished, *self.others) if segment.mask),
            self.threshold,
        )

    @property
    def lesionSeeds(self) -> Volume | None:
        return self.seeds[LESION].mask if LESION in self.seeds else None

    def isMarked(self) -> bool:
        return self.roi is not None or self.lesionSeeds is not None

    def check(self) -> None:
        """Say what is missing, at a cost that suits a button's tooltip."""
        if not self.isMarked():
            raise InputError(
                _("There are neither lesion strokes nor a box; click on the lesion, or put a box around it.")
            )

    def seedLabels(self) -> Volume | None:
        return merged([(label, segment.mask) for label, segment in self.seeds.items()])

    def excluded(self, image: Grid) -> Volume | None:
        seeds, others = self.lesionSeeds, (segment.mask for segment in self.others if segment.mask)
        masks = [segment.mask for segment in self.finished]
        masks += [mask for mask in others if not (seeds and _surrounds(mask, seeds, image))]
        excluded = unionOf(masks)
        if seeds and without(seeds, excluded) is None:
            raise InputError(_("The lesion strokes lie in a finished lesion; undo them, and edit that lesion instead."))
        return excluded

    def checkSeedsIn(self, roi: Volume | None) -> None:
        """Nothing is sought outside the box, so a stroke out there would be a lesion of the stroke's own shape."""
        if roi and (seeds := self.lesionSeeds):
            strokes, count = ndi.label(seeds.array, TOUCHING)
            if len(set(strokes[labels_on(seeds.grid, roi) & seeds.array].tolist())) < count:
                raise InputError(_("A lesion stroke lies outside the box; undo it, or enlarge or remove the box."))


def _surrounds(mask: Volume, seeds: Volume, image: Grid) -> bool:
    """Judged by the voxels next to the seeds, since painting may have cut the seeds out of the mask."""
    grid = seeds.grid.cropped(tuple(slice(-1, size + 1) for size in seeds.grid.shape))
    painted, inImage = labels_on(grid, seeds), labels_on(grid, Volume(np.broadcast_to(True, image.shape), image))
    beside = ndi.binary_dilation(painted) & ~painted & inImage
    return bool(2 * labels_on(grid, mask)[beside].sum() > beside.sum())
