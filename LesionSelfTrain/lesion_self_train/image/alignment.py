"""Find the rigid movement between two images of one patient.

The measure is Mattes' mutual information, as SimpleITK implements it, which finds the same tissue though contrast
agent or another scanner has changed its brightness.
"""

from contextlib import suppress

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from ..errors import InputError
from .grid import Grid
from .resample import in_standard_order
from .volume import Volume

Matrix = NDArray[np.float64]

FEWEST_VOXELS_ACROSS = 4  # what ITK's smoothing needs

_MOST_VOXELS_ACROSS = 128  # six parameters need no more
_ROUGH_VOXELS_ACROSS = 40
_SAMPLES = 30_000
_LEAST_OVERLAP = 0.25  # of the smaller image
_LEAST_LIKENESS = 0.3


def moved(volume: Volume, movement: Matrix) -> Volume:
    """The same voxels in another place. They are neither copied nor interpolated."""
    return Volume(volume.array, Grid(volume.grid.shape, movement @ volume.grid.to_world), volume.owner)


def small_movement(moving: Volume, fixed: Volume) -> Matrix:
    """The matrix that lays `moving` on `fixed`, which it nearly is. ITK raises a RuntimeError if it fails."""
    coarse = _coarse(fixed, _MOST_VOXELS_ACROSS)
    return _matrix(_registered(_coarse(moving, _MOST_VOXELS_ACROSS), coarse, _unmoved(coarse), [3, 1], 1.0, _SAMPLES))


def any_movement(moving: Volume, fixed: Volume) -> Matrix:
    """The same for exams from different days, 2D or 3D, whose coordinates may have nothing in common.

    The search starts from where they lie, from their middles and from their centres of mass, and the best is kept.
    """
    moving, fixed = in_standard_order(moving), in_standard_order(fixed)
    flat = [volume.grid.shape[0] == 1 for volume in (moving, fixed)]
    sizes = [*moving.grid.shape[flat[0] :], *fixed.grid.shape[flat[1] :]]
    if flat[0] != flat[1] or min(sizes) < FEWEST_VOXELS_ACROSS:
        raise InputError(
            f"The exams cannot be aligned; give two 2D images, or two of {FEWEST_VOXELS_ACROSS} slices or more."
        )
    frames = [_plane_frame(volume.grid) if flat[0] else np.eye(4) for volume in (moving, fixed)]
    volumes = [moved(volume, frame) for volume, frame in zip((moving, fixed), frames, strict=True)]
    rough, fine = (
        (_coarse(volumes[0], size), _coarse(volumes[1], size)) for size in (_ROUGH_VOXELS_ACROSS, _MOST_VOXELS_ACROSS)
    )
    step = 2 * max(rough[1].GetSpacing())
    found = [_improved(*rough, start, step, _SAMPLES // 6) for start in _starts(*rough)]
    likeness, transform = max(found, key=lambda each: each[0])
    if likeness > _LEAST_LIKENESS:
        _, transform = _improved(*fine, transform, 1.0, _SAMPLES // 2)
        return np.asarray(np.linalg.inv(frames[1]) @ _matrix(transform) @ frames[0], np.float64)
    raise InputError("The exams have too little in common to align them; give the same kind of image of one patient.")


def _plane_frame(grid: Grid) -> Matrix:
    """The movement that lays a single slice along the first two axes of the world."""
    upright = np.diag([*grid.spacing[::-1], 1])[:, [2, 1, 0, 3]]
    return np.asarray(upright @ np.linalg.inv(grid.to_world), np.float64)


def _coarse(volume: Volume, across: int) -> sitk.Image:
    finite = volume.array if volume.array.dtype.kind in "iu" else np.nan_to_num(volume.array, posinf=0, neginf=0)
    image = Volume(finite, volume.grid).to_image(2 if volume.grid.shape[0] == 1 else 3)
    factors = [-(-size // across) for size in image.GetSize()]
    return sitk.Cast(sitk.BinShrink(image, factors), sitk.sitkFloat32)


def _middle(image: sitk.Image) -> tuple[float, ...]:
    return tuple(image.TransformContinuousIndexToPhysicalPoint([size / 2 for size in image.GetSize()]))


def _unmoved(fixed: sitk.Image) -> sitk.Transform:
    transform = sitk.Euler3DTransform() if fixed.GetDimension() == 3 else sitk.Euler2DTransform()
    transform.SetCenter(_middle(fixed))
    return transform


def _starts(moving: sitk.Image, fixed: sitk.Image) -> list[sitk.Transform]:
    starts = [_unmoved(fixed)]
    masses = [image - float(sitk.GetArrayViewFromImage(image).min()) for image in (fixed, moving)]
    for mode in (sitk.CenteredTransformInitializerFilter.GEOMETRY, sitk.CenteredTransformInitializerFilter.MOMENTS):
        with suppress(RuntimeError):  # a flat image has no centre of mass
            starts.append(sitk.CenteredTransformInitializer(*masses, _unmoved(fixed), mode))
    return starts


def _improved(
    moving: sitk.Image, fixed: sitk.Image, start: sitk.Transform, step: float, samples: int
) -> tuple[float, sitk.Transform]:
    """The likeness and the transform after a registration, or before it where a changed lesion has led it astray."""
    transforms = [start]
    with suppress(RuntimeError):  # the images do not overlap there
        transforms.append(_registered(moving, fixed, type(start)(start), [2, 1], step, samples))
    return max(((_likeness(moving, fixed, each), each) for each in transforms), key=lambda each: each[0])


def _registered(
    moving: sitk.Image, fixed: sitk.Image, transform: sitk.Transform, blurs: list[int], step: float, samples: int
) -> sitk.Transform:
    registration = sitk.ImageRegistrationMethod()
    registration.SetInitialTransform(transform, inPlace=True)
    registration.SetMetricAsMattesMutualInformation(32)
    registration.SetMetricSamplingStrategy(registration.RANDOM)
    registration.SetMetricSamplingPercentage(min(1.0, samples / fixed.GetNumberOfPixels()), seed=1)
    registration.SetInterpolator(sitk.sitkLinear)
    registration.SetShrinkFactorsPerLevel([1] * len(blurs))
    registration.SetSmoothingSigmasPerLevel(blurs)
    registration.SmoothingSigmasAreSpecifiedInPhysicalUnitsOff()
    registration.SetOptimizerAsRegularStepGradientDescent(
        learningRate=step, minStep=0.02 * step, numberOfIterations=60, gradientMagnitudeTolerance=1e-8
    )
    registration.SetOptimizerScalesFromPhysicalShift()
    registration.Execute(fixed, moving)
    return transform


def _likeness(moving: sitk.Image, fixed: sitk.Image, transform: sitk.Transform) -> float:
    """The correlation where the images overlap, or 0 if they hardly do."""
    theirs = sitk.GetArrayFromImage(sitk.Resample(moving, fixed, transform, sitk.sitkLinear, np.nan))
    both = np.isfinite(theirs)
    smaller = min(image.GetNumberOfPixels() * np.prod(image.GetSpacing()) for image in (moving, fixed))
    ours, theirs = sitk.GetArrayViewFromImage(fixed)[both], theirs[both]
    if both.sum() * np.prod(fixed.GetSpacing()) < _LEAST_OVERLAP * smaller or not (np.ptp(ours) and np.ptp(theirs)):
        return 0.0
    return float(np.corrcoef(ours, theirs)[0, 1])


def _matrix(transform: sitk.Transform) -> Matrix:
    """ITK's transforms lead from the fixed image to the moving one, so this is the inverse."""
    dimension, to_moving = transform.GetDimension(), np.eye(4)
    to_moving[:dimension, :dimension] = np.reshape(transform.GetMatrix(), (dimension, dimension))
    to_moving[:dimension, 3] = transform.TransformPoint((0.0,) * dimension)
    return np.asarray(np.linalg.inv(to_moving), np.float64)
