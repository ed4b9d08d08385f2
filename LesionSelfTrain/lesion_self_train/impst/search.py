"""The default method on every lesion like the marked ones: a network searches slice by slice, as IMPST's opinion."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage as ndi

from ..crop.coarse import coarse_seeds, resized_crop
from ..crop.components import touching
from ..crop.crop import Crop
from ..crop.seeds import Seeds, completed_seeds
from ..estimate import Estimate
from ..features.matrix import TextureMatrix
from ..image.grid import bounding_box
from ..image.scales import resized
from ..image.volume import Floats
from ..network.inputs import search_inputs
from ..network.stock import ALL_LESIONS
from ..progress import Progress, part_of, silent
from ..rounds import Round
from ..threads import for_each
from . import constants
from .classifier import self_trained
from .contrast import Contrast, first_contrast, marked_slices, within_reach
from .findings import rejected, standing_out
from .opinion import MOST_LOGIT, SURE_LOGIT
from .organ import Organ
from .texture import candidate_features, chosen_columns

_FINEST_SPACING = (0.9, 0.65, 0.65)  # mm; the network has seen nothing finer
_MOST_VOXELS = 14_000_000
_MOST_RADIUS = 12  # pixels, of the marked lesions
_NEIGHBOURS = (-4.5, -1.5, 0, 1.5, 4.5)  # mm across the slices
_FAINTEST = 0.25  # a contrast below which there is nothing to look at
_CONTEXT = 12  # pixels
_OUTSIDE = 0  # pixels below the organ's surface
_CANDIDATE_LOGIT = -6
_MOST_SAY = 2  # of the classifier, which cannot tell a ventricle's bright lining from a lesion
_CORE_PERCENT = 30  # below this percentile a marked lesion is mixed with its host


def search(crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
    progress(0, "Looking at the marked lesions")
    if not seeds.lesion.any():
        seeds = completed_seeds(seeds, crop)
    contrast = first_contrast(crop, seeds)
    working = resized_crop(crop, _working_shape(crop, seeds, contrast))
    seeds = coarse_seeds(seeds, working.grid.shape)
    contrast = _outlined_contrast(working, seeds, contrast)
    values = contrast(working.channels)
    opinion = _opinion(working, seeds, values, range(working.grid.shape[0]), part_of(progress, 0.1, 0.7))
    standing = standing_out(values, opinion, working.grid)
    logit, rounds = _with_classifier(opinion, standing, working, seeds, contrast, part_of(progress, 0.7, 1))
    logit[rejected((logit > 0) | seeds.lesion, opinion, standing, seeds.lesion, working.grid)] = -SURE_LOGIT
    return Estimate(resized(0.5 + 0.5 * np.tanh(logit / 2), crop.grid.shape), rounds)


def _working_shape(crop: Crop, seeds: Seeds, contrast: Contrast) -> tuple[int, ...]:
    """Full resolution, unless the voxels are too fine or too many, or the marked lesions too many voxels wide."""
    slices = marked_slices(seeds)
    marked = touching((contrast(crop.channels[:, slices]) > 0.5) | seeds.lesion[slices], seeds.lesion[slices])
    radius = min(ndi.distance_transform_cdt(np.pad(plane, 1)).max() for plane in marked)
    shape = np.array(crop.grid.shape, float)
    shape[1:] /= max(1, radius / _MOST_RADIUS)
    if shape.prod() > _MOST_VOXELS / 4:
        shape = np.minimum(shape, crop.grid.shape * crop.grid.spacing / _FINEST_SPACING).clip(np.minimum(shape, 128))
    shape[1:] /= max(1, shape.prod() / _MOST_VOXELS) ** 0.5
    return tuple(max(1, round(size)) for size in shape)


def _outlined_contrast(crop: Crop, seeds: Seeds, contrast: Contrast) -> Contrast:
    """Measure again on the marked lesions' outlines, so that it matters little where in them the seeds lie."""
    slices = marked_slices(seeds)
    found = (_opinion(crop, seeds, contrast(crop.channels), slices, silent) > 0) | seeds.lesion[slices]
    marked = np.array(
        [touching(*(part[None] for part in pair))[0] for pair in zip(found, seeds.lesion[slices], strict=True)]
    )
    host = within_reach(marked, 8) & ~within_reach(found, 2)
    if not (marked.any() and host.any()):
        return contrast
    channels = crop.channels[:, slices]
    core = marked & (contrast(channels) >= np.percentile(contrast(channels)[marked], _CORE_PERCENT))
    return Contrast.between(channels[:, core], channels[:, host], contrast.mix != 0)


def _opinion(crop: Crop, seeds: Seeds, values: Floats, slices: Sequence[int], progress: Progress) -> Floats:
    """The network's logit on these slices of the contrast `values`."""
    organ = Organ.around(seeds.lesion, values, crop.grid)
    depths = resized(organ.depth, (len(values), *organ.depth.shape[1:]))
    steps = (np.sign(_NEIGHBOURS) * np.maximum(1, np.rint(np.abs(_NEIGHBOURS) / crop.grid.spacing[0]))).astype(int)
    logit = np.full((len(slices), *values.shape[1:]), -MOST_LOGIT, np.float32)

    def look(number: int) -> None:
        index = slices[number]
        depth = resized(depths[index, np.newaxis], (1, *values.shape[1:]))
        box = bounding_box((values[index] > _FAINTEST) & (depth > _OUTSIDE))
        if box is None:
            return
        rows, columns = (slice(max(0, span.start - _CONTEXT), span.stop + _CONTEXT) for span in box[1:])
        stack, depth = values[(index + steps).clip(0, len(values) - 1), rows, columns], depth[:, rows, columns]
        inputs = search_inputs(stack[np.newaxis], depth, np.float32(organ.clutter), np)
        found = ALL_LESIONS.unet.of_any_size(ALL_LESIONS.weights, inputs)[0]
        logit[number, rows, columns] = np.where(depth[0] > _OUTSIDE, found.clip(-MOST_LOGIT, MOST_LOGIT), -MOST_LOGIT)

    for_each(look, range(len(slices)), crop.settings.threads, progress, "Looking for lesions")
    return logit


def _with_classifier(
    logit: Floats, standing: Floats, crop: Crop, seeds: Seeds, contrast: Contrast, progress: Progress
) -> tuple[Floats, tuple[Round, ...]]:
    """Self-train on the voxels that the network has not ruled out, and add the classifier's logit to its own."""
    voxels = np.flatnonzero((logit > _CANDIDATE_LOGIT) & crop.inside & ~seeds.excluded | seeds.lesion)
    opinion, intensities = logit.flat[voxels], crop.channels.reshape(len(crop.channels), -1)[:, voxels]
    intensities = np.vstack([standing.flat[voxels], intensities])
    intensities -= intensities.mean(axis=1, keepdims=True)
    intensities /= intensities.std(axis=1, keepdims=True) + 1e-6
    leading = int(np.abs(contrast.mix).argmax())
    texture = TextureMatrix(crop, candidate_features(crop.settings), [leading]).rows(voxels, part_of(progress, 0, 0.8))
    rows = np.vstack([intensities, chosen_columns(texture.T, opinion > 0, crop.settings)]).T
    marked = seeds.lesion.flat[voxels], seeds.background.flat[voxels]
    free = ~(marked[0] | marked[1])
    believed = free & (opinion > SURE_LOGIT), free & (opinion < -SURE_LOGIT)
    trained = self_trained(rows, len(intensities), marked, believed, crop.settings, part_of(progress, 0.8, 1))
    if trained is None:
        return logit.copy(), ()
    own = trained.estimator_.decision_function(rows).clip(-_MOST_SAY, _MOST_SAY)
    logit = logit.copy()
    logit.flat[voxels] += own + constants.SEARCH_BIAS
    return logit, tuple(trained.rounds_)
