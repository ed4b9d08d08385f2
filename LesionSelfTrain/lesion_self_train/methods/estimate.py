"""What a method is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

from ..learn.rounds import Round
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..progress import Progress
from ..volume import Floats


@dataclass(frozen=True)
class Estimate:
    """Each voxel's probability of being lesion, on the region's grid, and the self-training that led to it."""

    probability: Floats
    rounds: tuple[Round, ...] = ()


Estimator = Callable[[Region, Marks, Progress], Estimate]
