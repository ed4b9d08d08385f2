"""The second opinion on a marked lesion: which strokes reach a voxel first."""

import numpy as np
from scipy import ndimage as ndi

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..image.grid import TOUCHING, dimensions
from ..image.volume import Floats, Mask
from .geodesic import geodesic_distances

# Costs are in units of one full edge between lesion and background; lengths in units of the crop's width.
_IMAGE_EDGE_COST = 0.05
_IMAGE_EDGE_LIKENESS_COST = 0.17
_WALL_LIKENESS_COST = 0.08
_IMAGE_EDGE_LENGTH = 0.16
_LEAST_COST = 0.012
_LEAST_LENGTH = 0.012
_BACKGROUND_STROKE_COST = 0.04
_DOUBT_COST = 3.5


class Reach:
    """Log-ratios of the distances from the background and from the lesion strokes: positive near the lesion.

    The crop's rim counts as background. The image's own edge does so more weakly, for it may cut the lesion.
    """

    def __init__(self, crop: Crop, seeds: Seeds) -> None:
        self._marks = seeds
        self._walls = crop.rim()
        self._edge = crop.rim(image_edge=True) & ~self._walls
        self._strokes = ndi.label(seeds.lesion, TOUCHING)[0][seeds.lesion]
        self.steps = unit_steps(crop)
        self._to_edge = crop.kept("to image edge", lambda: self._length_from(self._edge) + _IMAGE_EDGE_LENGTH)

    def straight(self) -> Floats:
        """By position alone."""
        background = np.minimum(self._length_from(self._marks.background | self._walls), self._to_edge)
        lesion = self._length_from(self._marks.lesion)
        return np.asarray(np.log((background + _LEAST_LENGTH) / (lesion + _LEAST_LENGTH)))

    def geodesic(self, likeness: Floats, length_cost: Floats | float) -> Floats:
        """Across `likeness`, which is about 0 in the background and 1 in the lesion."""
        alike = likeness.clip(0, 1)
        starts = np.full((2, *likeness.shape), np.inf, np.float32)
        from_lesion, from_background = starts
        from_lesion[self._marks.lesion] = _DOUBT_COST * self._doubt(alike[self._marks.lesion])
        from_background[self._edge] = _IMAGE_EDGE_COST + _IMAGE_EDGE_LIKENESS_COST * alike[self._edge]
        from_background[self._walls] = _WALL_LIKENESS_COST * alike[self._walls]
        from_background[self._marks.background] = _BACKGROUND_STROKE_COST
        costs = [length_cost * step for step in self.steps]
        lesion, background = geodesic_distances(starts, likeness, costs).clip(max=1e3) + _LEAST_COST
        return np.asarray(np.log(background / lesion))

    def _doubt(self, likeness: Floats) -> Floats:
        """How far each voxel falls short of its own stroke, so that a slip over the edge spreads no further."""
        typical = np.array([np.median(likeness[self._strokes == n]) for n in range(1, self._strokes.max() + 1)])
        return np.asarray(np.maximum(0, typical[self._strokes - 1] - likeness))

    def _length_from(self, mask: Mask) -> Floats:
        if not mask.any():
            return np.ones(mask.shape, np.float32)
        return np.asarray(ndi.distance_transform_edt(~mask, self.steps), np.float32)


def unit_steps(crop: Crop) -> Floats:
    """The spacing, as a share of the crop's mean width."""
    grid = crop.grid
    widths = (grid.spacing * grid.shape)[np.array(grid.shape) > 1]
    return np.asarray(grid.spacing / widths.prod() ** (1 / dimensions(grid.shape)), np.float32)
