"""The default method on every lesion like the marked ones: detect at full resolution, then outline."""

import numpy as np
from scipy import ndimage as ndi
from scipy.special import expit

from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds
from ..estimate import Estimate
from ..features.matrix import TextureMatrix
from ..image.volume import Indices, Mask
from ..progress import Progress, part_of
from ..rounds import Round
from .habitat import Habitat
from .self_training import NO_LABEL
from .texture import candidate_features
from .training_set import SelfTraining

# In units of the contrast between the marked lesions and their host tissue.
_SURE, _SURELY_NOT = 0.05, -0.1
_TEXTURE_WEIGHT, _INTENSITY_WEIGHT = 0.15, 0.005
_ODDS_PER_CONTRAST = 20

_INTENSITY_LIMIT = 4
_OUTLINE_STEPS = 3  # voxels, from what was detected
_THICK = 3  # slices this many times further apart than pixels are outlined one by one


def estimate(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
    seeds = completed_seeds(seeds, crop)
    habitat = Habitat.of(crop, seeds, part_of(progress, 0, 0.1))
    voxels, core, outline = habitat.candidates(crop, part_of(progress, 0.1, 0.4))
    texture = TextureMatrix(crop, candidate_features(crop.settings), [habitat.channel])
    lesion, background = habitat.typical.flat[voxels], seeds.background.flat[voxels]
    free = crop.inside.flat[voxels] & ~(lesion | background | seeds.excluded.flat[voxels])
    opinion = np.select([core > _SURE, core < _SURELY_NOT], [1, 0], NO_LABEL)
    rounds: tuple[Round, ...] = ()
    if (unlikely := background | (free & (opinion == 0))).any():
        training = SelfTraining(
            crop.channels.reshape(len(crop.channels), -1)[:, voxels],
            texture.rows(voxels, part_of(progress, 0.4, 0.9)).T,
            _ODDS_PER_CONTRAST * core,
            lesion,
            unlikely,
            crop.settings,
        )
        trained = training.run(free, lambda _: opinion, part_of(progress, 0.9, 1))
        intensity = trained.estimator_.intensity_odds(training.rows).clip(-_INTENSITY_LIMIT, _INTENSITY_LIMIT)
        core = core + _INTENSITY_WEIGHT * intensity + _TEXTURE_WEIGHT * trained.estimator_.texture_odds(training.rows)
        rounds = tuple(trained.rounds_)
    reached = _spread(crop, voxels, lesion | (free & (core > 0)), free & (outline > 0))
    probability = np.zeros(crop.grid.shape, np.float32)
    probability.flat[voxels] = expit(_ODDS_PER_CONTRAST / 2 * np.where(reached, np.maximum(core, outline), core))
    return Estimate(probability, rounds)


def _spread(crop: Crop, voxels: Indices, detected: Mask, passable: Mask) -> Mask:
    """Which of the voxels lie a few passable steps from a detected one."""
    start, through = np.zeros((2, *crop.grid.shape), bool)
    start.flat[voxels], through.flat[voxels] = detected, passable
    neighbours = ndi.generate_binary_structure(3, 1)
    neighbours[[0, 2]] &= crop.grid.spacing[0] < _THICK * crop.grid.spacing[1:].min()
    return np.asarray(ndi.binary_dilation(start, neighbours, _OUTLINE_STEPS, mask=through).flat[voxels])
