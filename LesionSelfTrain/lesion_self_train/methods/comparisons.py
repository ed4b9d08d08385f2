"""What the paper sets IMPST against. All share its 39 texture features."""

import numpy as np

from ..features.table import TextureTable
from ..learn import bayes as gaussian
from ..learn.classifier import Scaling
from ..learn.exemplars import nearest_neighbours, support_vector_machine
from ..learn.fuzzy import fuzzy_centres, memberships
from ..learn.samples import drawn
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..progress import Progress, part_of
from ..volume import Floats
from .impst_paper import SelfTraining
from .voxels import Supervised
from .working import on_working_grid

_CLUSTERED = 3000

self_training = SelfTraining(second_opinion=False)
bayes = Supervised(classifier=gaussian.bayes)
knn = Supervised(classifier=nearest_neighbours)
svm = Supervised(classifier=support_vector_machine)


@on_working_grid()
def fuzzy_c_means(region: Region, marks: Marks, progress: Progress) -> Floats:
    """The marks only start the two clusters off, and so tell which is the lesion."""
    table = TextureTable(region)
    rows = table.rows(drawn(region.inside, _CLUSTERED), part_of(progress, 0, 0.7))
    scaling = Scaling.of(rows)
    starts = [scaling(table.rows(drawn(mask, _CLUSTERED))).mean(axis=0) for mask in (marks.background, marks.lesion)]
    centres = fuzzy_centres(scaling(rows), np.array(starts))
    return table.map(lambda tile: memberships(scaling(tile), centres)[:, 1], part_of(progress, 0.7, 1))
