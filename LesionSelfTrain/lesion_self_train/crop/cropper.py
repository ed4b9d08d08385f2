"""Cut crops out of one case's images, and keep the last few."""

from dataclasses import replace

from ..cache import Cache
from ..image.grid import Box
from ..image.inputs import Images, channels_of
from ..image.resample import in_standard_order
from ..image.volume import Image
from ..settings import PREPARATION, Settings
from .crop import Crop
from .placement import placed_roi

_CACHED_CROPS = 12  # zooming passes through a few on every run


class Cropper:
    """Boxes refer to `grid`, which is the first image's with its axes in standard order."""

    def __init__(self, images: Images, roi: Image | None, settings: Settings) -> None:
        self.first, *others = channels_of(images)
        self._channels = [in_standard_order(self.first), *others]
        self.grid = self._channels[0].grid
        self.roi = None if roi is None else placed_roi(self.grid, roi)
        self.settings = settings
        self._crops = Cache(_CACHED_CROPS)

    def crop(self, box: Box) -> Crop:
        key = box, *(getattr(self.settings, name) for name in PREPARATION)
        crop = self._crops.get(key, lambda: Crop.cut(self._channels, box, self.roi and self.roi.mask, self.settings))
        return replace(crop, settings=self.settings)
