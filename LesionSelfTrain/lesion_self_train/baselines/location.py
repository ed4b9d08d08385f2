"""The review's location-sensitive network for MS: it searches a whole brain, and is told each voxel's place."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage as ndi
from scipy.special import expit

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..image.scales import resized
from ..image.volume import Floats, Mask
from ..impst import pipeline
from ..network.unet import UNet, Weights
from ..progress import Progress
from ..rounds import Round
from ..threads import for_each
from .learner import Crops, Learner, Predictor, SeededCrop
from .located_brain import Brain, LocatedBrain, location_network
from .options import TrainingOptions
from .parameters import Parameters, checked_group, grouped
from .weights import held_in_memory, restored_network

_FAINTEST = 0.05  # a lesion's excess over normal tissue
_CORE = 70  # the percentile of a lesion's voxels that shows its own intensity


@dataclass(frozen=True, eq=False)
class _LocationPredictor:
    unet: UNet
    weights: Weights
    lesion_excess: float
    rounds: tuple[Round, ...] = ()

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        if crop.settings.scope == "marked" and (seeds.lesion.any() or seeds.previous is not None):
            return pipeline.estimate(crop, seeds, progress)  # a correction sees one lesion, with no place to go by
        if any(map(any, crop.cut_faces)):
            raise InputError("A location-unet model searches the whole brain; leave the box out.")
        progress(0, "Stripping the skull")
        brain, unet = Brain.of(crop), self.unet
        located = LocatedBrain(brain, self.lesion_excess)

        def labelled(index: int) -> Floats:
            inside = located.inside(index)
            found = np.zeros(inside.shape, np.float32)
            for part in ndi.find_objects(inside.view(np.uint8)):
                found[part] = expit(unet.of_any_size(self.weights, located.inputs(index, *part)[np.newaxis])[0])
            return found * inside

        slices = len(brain.beneath_cortex)
        probability = np.zeros(brain.grid.shape, np.float32)
        probability[brain.box] = for_each(labelled, range(slices), crop.settings.threads, progress, "Classifying")
        return Estimate(resized(probability, crop.grid.shape))

    def parameters(self) -> Parameters:
        return grouped("unet", self.weights) | {"lesion.excess": np.array(self.lesion_excess, np.float32)}


class _LocationLearner:
    def fit(self, labelled: Crops, unlabelled: Crops, options: TrainingOptions, progress: Progress) -> Predictor:
        from .training.location import train_location

        cases = held_in_memory((case, case[0].excess.nbytes + 3 * case[1].size) for case in map(_with_truth, labelled))
        excesses = [brain.excess[0][truth].astype(np.float32) for brain, truth in cases if truth.any()]
        if not excesses:
            raise InputError(
                "No lesion lies within the brain; give whole heads, with the image that shows lesions first."
            )
        sign = 1 if np.median([np.median(each) for each in excesses]) >= 0 else -1
        typical = np.median([np.percentile(sign * each, _CORE) for each in excesses])
        lesion_excess = float(np.float32(sign * max(_FAINTEST, float(typical))))
        unet = location_network(len(cases[0][0].excess))
        located = [(LocatedBrain(brain, lesion_excess), truth) for brain, truth in cases]
        weights = train_location(unet, located, options, progress, cases[0][0].threads)
        return _LocationPredictor(unet, weights, lesion_excess)

    def restored(self, parameters: Parameters, channels: int) -> Predictor:
        lesion_excess = float(checked_group(parameters, "lesion", {"excess": ()})["excess"])
        if abs(lesion_excess) < _FAINTEST / 2:
            raise ValueError("its lesion.excess is out of range")
        return _LocationPredictor(*restored_network(parameters, "unet", location_network(channels)), lesion_excess)


def _with_truth(seeded: SeededCrop) -> tuple[Brain, Mask]:
    brain = Brain.of(seeded.crop)
    return brain, resized(seeded.seeds.lesion, brain.grid.shape)[brain.box] >= 0.5


learner: Learner = _LocationLearner()
