"""What a method is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

from .crop.crop import Crop
from .crop.seeds import Seeds
from .image.volume import Floats
from .progress import Progress
from .rounds import Round


@dataclass(frozen=True)
class Estimate:
    """Each voxel's probability of being lesion, on the crop's grid, and the self-training that led to it."""

    probability: Floats
    rounds: tuple[Round, ...] = ()


Estimator = Callable[[Crop, Seeds, Progress], Estimate]
