"""The networks that ship with the package, all trained on synthetic images alone."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from .unet import UNet, Weights

WEIGHTS_FOLDER = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Stock:
    """An architecture, the side of the patches that it was trained on, and the name of its weights."""

    name: str
    unet: UNet
    side: int

    @property
    def weights(self) -> Weights:
        return read_weights(WEIGHTS_FOLDER / f"{self.name}.npz")


LESION_2D = Stock("lesion-2d", UNet(2, 12, (24, 40, 56, 64), (1, 2, 2, 2)), 64)
LESION_3D = Stock("lesion-3d", UNet(3, 12, (16, 32, 48), (1, 2, 2)), 32)
ALL_LESIONS = Stock("all-lesions", UNet(2, 8, (20, 32, 48), (1, 2, 2)), 64)


@cache
def read_weights(path: Path) -> Weights:
    with np.load(path, allow_pickle=False) as file:
        return {name: file[name].astype(np.float32) for name in file}


def write_weights(path: Path, weights: Weights) -> None:
    np.savez(path, allow_pickle=False, **{name: np.asarray(array, np.float16) for name, array in weights.items()})
