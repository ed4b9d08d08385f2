"""Undo the patient's movement between the phases of a series."""

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from .grid import Grid
from .volume import Image, Volume

_MOST_VOXELS_ACROSS = 128  # six parameters need no more
_FEWEST_VOXELS_ACROSS = 4  # what ITK's smoothing needs
_SAMPLES = 30_000


def aligned(moving: Image, fixed: Image) -> Volume:
    """The voxels of `moving`, shifted and turned to lie on `fixed`. They are neither copied nor interpolated.

    The movement is rigid, because a deformation would shrink a lesion that enhances in only one of the two.
    """
    moving, fixed = Volume.of(moving), Volume.of(fixed)
    if min(*moving.grid.shape, *fixed.grid.shape) < _FEWEST_VOXELS_ACROSS:
        raise InputError(f"Motion correction needs at least {_FEWEST_VOXELS_ACROSS} slices; switch it off.")
    try:
        movement = _movement(_coarse(moving), _coarse(fixed))
    except RuntimeError as error:
        raise InputError("The phases have too little in common to align them; switch motion correction off.") from error
    to_moving = np.eye(4)
    to_moving[:3, :3] = np.reshape(movement.GetMatrix(), (3, 3))
    to_moving[:3, 3] = movement.TransformPoint((0.0, 0.0, 0.0))
    to_world = np.linalg.inv(to_moving) @ moving.grid.to_world
    return Volume(moving.array, Grid(moving.grid.shape, to_world), moving.owner)


def _coarse(volume: Volume) -> sitk.Image:
    image = Volume(np.nan_to_num(volume.array, posinf=0, neginf=0), volume.grid).to_image()
    factors = [-(-size // _MOST_VOXELS_ACROSS) for size in image.GetSize()]
    return sitk.Cast(sitk.BinShrink(image, factors), sitk.sitkFloat32)


def _movement(moving: sitk.Image, fixed: sitk.Image) -> sitk.Euler3DTransform:
    """Mutual information finds the same tissue though contrast agent has changed its brightness."""
    movement = sitk.Euler3DTransform()
    movement.SetCenter(fixed.TransformContinuousIndexToPhysicalPoint([size / 2 for size in fixed.GetSize()]))
    registration = sitk.ImageRegistrationMethod()
    registration.SetInitialTransform(movement, inPlace=True)
    registration.SetMetricAsMattesMutualInformation(32)
    registration.SetMetricSamplingStrategy(registration.RANDOM)
    registration.SetMetricSamplingPercentage(min(1.0, _SAMPLES / fixed.GetNumberOfPixels()), seed=1)
    registration.SetInterpolator(sitk.sitkLinear)
    registration.SetShrinkFactorsPerLevel([1, 1])
    registration.SetSmoothingSigmasPerLevel([3, 1])
    registration.SmoothingSigmasAreSpecifiedInPhysicalUnitsOff()
    registration.SetOptimizerAsRegularStepGradientDescent(
        learningRate=1.0, minStep=0.02, numberOfIterations=60, gradientMagnitudeTolerance=1e-8
    )
    registration.SetOptimizerScalesFromPhysicalShift()
    registration.Execute(fixed, moving)
    return movement
