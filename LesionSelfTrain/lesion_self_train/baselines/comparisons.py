"""What the paper sets IMPST against. The classifiers share its 39 texture features."""

import numpy as np

from ..crop.crop import Crop
from ..crop.samples import drawn
from ..crop.seeds import Seeds
from ..image.volume import Floats
from ..progress import Progress
from .classifiers import bayes as gaussian
from .classifiers.exemplars import nearest_neighbours, support_vector_machine
from .classifiers.fuzzy import fuzzy_centres, memberships
from .impst_paper import SelfTrainedBayes
from .intensities import denoised_rows
from .voxels import Supervised, VoxelLearner
from .working_grid import on_working_grid

_CLUSTERED = 3000

self_training: VoxelLearner = SelfTrainedBayes(second_opinion=False)
bayes: VoxelLearner = Supervised(classifier=gaussian.bayes)
knn: VoxelLearner = Supervised(classifier=nearest_neighbours)
svm: VoxelLearner = Supervised(classifier=support_vector_machine)


@on_working_grid()
def fuzzy_c_means(crop: Crop, seeds: Seeds, progress: Progress) -> Floats:
    """The seeds only start the two clusters off, and so tell which is the lesion.

    It clusters intensities: on texture, the two clusters are edges and flat tissue.
    """
    rows = denoised_rows(crop)
    starts = np.array([rows[mask.ravel()].mean(axis=0) for mask in (seeds.background, seeds.lesion)])
    centres = fuzzy_centres(rows[drawn(crop.inside, _CLUSTERED)], starts)
    return np.asarray(memberships(rows, centres)[:, 1])
