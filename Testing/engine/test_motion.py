import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train import InputError
from lesion_self_train.image.motion import aligned
from lesion_self_train.image.volume import Volume
from lesion_self_train.phantom import breast_phantom


@pytest.mark.parametrize("movement", [(0, 0, 0, 0, 0, 0), (0.02, 0, 0.03, 3, -2, 2.5)])
def test_a_moved_phase_returns_to_its_place(movement):
    phantom = breast_phantom()
    before, after = phantom.phases[:2]
    transform = sitk.Euler3DTransform()
    transform.SetParameters(movement)
    grid = Volume.of(before).grid
    lesion = np.argwhere(sitk.GetArrayViewFromImage(phantom.truth)).mean(axis=0)
    moved_to = transform.GetInverse().TransformPoint(grid.world_points(lesion).tolist())
    index = before.TransformPhysicalPointToContinuousIndex(moved_to)[::-1]
    corrected = aligned(sitk.Resample(before, transform, useNearestNeighborExtrapolator=True), after)
    assert np.linalg.norm(corrected.grid.world_points(index) - grid.world_points(lesion)) < 0.5


def test_one_slice_is_refused():
    image = sitk.Image(20, 20, 1, sitk.sitkFloat32)
    with pytest.raises(InputError, match="at least 4 slices"):
        aligned(image, image)
