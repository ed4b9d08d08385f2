"""The default method: IMPST with a second opinion that knows where things are."""

from ..prepare.marks import Marks
from ..prepare.region import Region
from ..progress import Progress
from . import impst_all, impst_marked
from .estimate import Estimate


def estimate(region: Region, marks: Marks, progress: Progress) -> Estimate:
    scope = impst_all if region.settings.scope == "all" else impst_marked
    found: Estimate = scope.estimate(region, marks, progress)
    return found
