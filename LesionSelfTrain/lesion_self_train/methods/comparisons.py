"""What the paper sets IMPST against. The classifiers share its 39 texture features."""

import numpy as np

from ..features.intensities import denoised_rows
from ..learn import bayes as gaussian
from ..learn.exemplars import nearest_neighbours, support_vector_machine
from ..learn.fuzzy import fuzzy_centres, memberships
from ..learn.samples import drawn
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..progress import Progress
from ..volume import Floats
from .impst_paper import SelfTrainedBayes
from .voxels import Supervised
from .working import on_working_grid

_CLUSTERED = 3000

self_training = SelfTrainedBayes(second_opinion=False)
bayes = Supervised(classifier=gaussian.bayes)
knn = Supervised(classifier=nearest_neighbours)
svm = Supervised(classifier=support_vector_machine)


@on_working_grid()
def fuzzy_c_means(region: Region, marks: Marks, progress: Progress) -> Floats:
    """The marks only start the two clusters off, and so tell which is the lesion.

    It clusters intensities: on texture, the two clusters are edges and flat tissue.
    """
    rows = denoised_rows(region)
    starts = np.array([rows[mask.ravel()].mean(axis=0) for mask in (marks.background, marks.lesion)])
    centres = fuzzy_centres(rows[drawn(region.inside, _CLUSTERED)], starts)
    return np.asarray(memberships(rows, centres)[:, 1])
