"""Run a method on a grid of bounded size, with marks of both classes."""

from collections.abc import Callable
from functools import wraps

from ..prepare.coarse import WORKING_VOXELS, coarse_marks, coarse_region
from ..prepare.marks import Marks, with_examples
from ..prepare.region import Region
from ..prepare.scales import resized
from ..progress import Progress
from ..volume import Floats, Mask
from .estimate import Estimate, Estimator
from .learner import Example

Labelling = Callable[[Region, Marks, Progress], Floats]


def coarse_example(example: Example, voxels: int = WORKING_VOXELS) -> Example:
    region = coarse_region(example.region, voxels)
    return Example(region, coarse_marks(example.marks, region.grid.shape))


def working(example: Example, voxels: int = WORKING_VOXELS) -> Example:
    small = coarse_example(example, voxels)
    return Example(small.region, with_examples(small.marks, small.region))


def unmarked(region: Region, marks: Marks) -> Mask:
    return region.inside & ~(marks.lesion | marks.background | marks.excluded)


def on_working_grid(voxels: int = WORKING_VOXELS) -> Callable[[Labelling], Estimator]:
    """Make an `Estimator` of a function that gives one probability for each voxel, flat or shaped."""

    def decorate(labelling: Labelling) -> Estimator:
        @wraps(labelling)
        def estimate(region: Region, marks: Marks, progress: Progress) -> Estimate:
            small = working(Example(region, marks), voxels)
            progress(0, "Classifying")
            probability = labelling(small.region, small.marks, progress).reshape(small.region.grid.shape)
            return Estimate(resized(probability, region.grid.shape))

        return estimate

    return decorate
