"""Run a method on a grid of bounded size, with seeds of both classes."""

from collections.abc import Callable
from functools import wraps

from ..crop.coarse import WORKING_VOXELS, coarse_crop, coarse_seeds
from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds
from ..estimate import Estimate, Estimator
from ..image.scales import resized
from ..image.volume import Floats
from ..progress import Progress
from .learner import SeededCrop

Labelling = Callable[[Crop, Seeds, Progress], Floats]


def coarse_seeded(seeded: SeededCrop, voxels: int = WORKING_VOXELS) -> SeededCrop:
    crop = coarse_crop(seeded.crop, voxels)
    return SeededCrop(crop, coarse_seeds(seeded.seeds, crop.grid.shape))


def working(seeded: SeededCrop, voxels: int = WORKING_VOXELS) -> SeededCrop:
    small = coarse_seeded(seeded, voxels)
    return SeededCrop(small.crop, completed_seeds(small.seeds, small.crop))


def on_working_grid(voxels: int = WORKING_VOXELS) -> Callable[[Labelling], Estimator]:
    """Make an `Estimator` of a function that gives one probability for each voxel, flat or shaped."""

    def decorate(labelling: Labelling) -> Estimator:
        @wraps(labelling)
        def estimate(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
            small = working(SeededCrop(crop, seeds), voxels)
            progress(0, "Classifying")
            probability = labelling(small.crop, small.seeds, progress).reshape(small.crop.grid.shape)
            return Estimate(resized(probability, crop.grid.shape))

        return estimate

    return decorate
