"""A U-Net trained on the user's cases, which takes the stock network's place in the default method.

It is the stock network with one more input for each channel of the images, so it can also learn from colour, phases
or sequences that the stock network's one grey image leaves out.
"""

from dataclasses import dataclass

import numpy as np

from ..crop.crop import Crop
from ..crop.seeds import Seeds
from ..errors import InputError
from ..estimate import Estimate
from ..image.volume import Floats
from ..impst import pipeline
from ..impst.opinion import patch_channels, stock_for
from ..network.stock import LESION_2D, LESION_3D
from ..network.unet import UNet, Weights
from ..progress import Progress
from ..rounds import Round
from .learner import Crops, Learner, Predictor, check_channels
from .lesion_patches import check_dimensions, training_lesions
from .options import TrainingOptions
from .parameters import Parameters, grouped
from .weights import restored_network, standardised, with_more_inputs


@dataclass(frozen=True, eq=False)
class _UNetPredictor:
    unet: UNet
    weights: Weights
    rounds: tuple[Round, ...] = ()

    def __call__(self, crop: Crop, seeds: Seeds, progress: Progress) -> Estimate:
        if crop.settings.scope == "all" and not crop.has_roi:
            raise InputError("A unet model cannot search a whole image; find marked lesions, or place a box.")
        crop = crop.for_marked()
        return pipeline.estimate(crop, seeds, progress, network=self.network)

    def network(self, crop: Crop, inputs: Floats, mirrored: bool) -> Floats:
        check_dimensions(crop, self.unet.dimensions)
        check_channels(crop, self.unet.inputs - inputs.shape[-1])
        channels = np.moveaxis(standardised(patch_channels(crop)), 0, -1).reshape(*inputs.shape[:-1], -1)
        logit: Floats = self.unet(
            self.weights, np.concatenate([inputs, channels[..., :: -1 if mirrored else 1, :]], -1)
        )
        return logit

    def parameters(self) -> Parameters:
        return grouped(f"unet-{self.unet.dimensions}d", self.weights)


class _UNetLearner:
    def fit(self, labelled: Crops, unlabelled: Crops, options: TrainingOptions, progress: Progress) -> Predictor:
        from .training.unet import train_unet

        lesions = training_lesions(labelled)
        stock = stock_for(lesions[0].crop)
        unet = with_more_inputs(stock.unet, len(lesions[0].crop.channels))
        return _UNetPredictor(unet, train_unet(unet, stock, lesions, options, progress))

    def restored(self, parameters: Parameters, channels: int) -> Predictor:
        unet = with_more_inputs((LESION_3D if "unet-3d.output" in parameters else LESION_2D).unet, channels)
        return _UNetPredictor(*restored_network(parameters, f"unet-{unet.dimensions}d", unet))


learner: Learner = _UNetLearner()
