"""The default method: IMPST with a second opinion that knows where things are."""

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..estimate import Estimate
from ..progress import Progress
from . import find_all as impst_all
from . import marked as impst_marked


def estimate(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
    scope = impst_all if crop.settings.scope == "all" else impst_marked
    found: Estimate = scope.estimate(crop, seeds, progress)
    return found
