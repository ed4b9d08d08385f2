import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train.measure.enhancement import measure_enhancement
from lesion_self_train.measure.lesions import measure_lesions


def image_of(array, spacing=(1.0, 1.0, 1.0)):
    image = sitk.GetImageFromArray(array.astype(np.uint8) if array.dtype == bool else array)
    image.SetSpacing(spacing[: image.GetDimension()])
    return image


def ellipsoid(radii, spacing):
    z, y, x = np.ogrid[:41, :81, :81]
    offsets = ((x - 40) * spacing[0], (y - 40) * spacing[1], (z - 20) * spacing[2])
    return image_of(sum((offset / radius) ** 2 for offset, radius in zip(offsets, radii, strict=True)) <= 1, spacing)


@pytest.mark.parametrize("orientation", ["LPS", "SAL", "PIR"])
def test_an_ellipsoid_has_its_known_size_however_it_is_stored(orientation):
    mask = sitk.DICOMOrient(ellipsoid((10.2, 6.2, 15.4), (0.5, 0.5, 1.0)), orientation)
    (lesion,) = measure_lesions(mask, mask * 7)
    assert lesion.volume == pytest.approx(4 / 3 * np.pi * 10.2 * 6.2 * 15.4, rel=0.01)
    assert lesion.axial_diameter == pytest.approx(20.4, abs=0.5)
    assert lesion.longest_diameter == pytest.approx(30.8, abs=0.5)
    assert lesion.centre == pytest.approx((20, 20, 20))
    assert lesion.mean_intensity == 7


def test_lesions_come_largest_first_and_corners_connect():
    mask = np.zeros((5, 9, 9), bool)
    mask[0, 0, 0] = mask[1, 1, 1] = mask[4, 8, 0] = True
    mask[3, 4, 3:8] = True
    lesions = measure_lesions(image_of(mask), image_of(mask))
    assert [lesion.voxels for lesion in lesions] == [5, 2, 1]
    assert [lesion.axial_diameter for lesion in lesions] == [5, 1, 1]


def test_an_empty_mask_has_no_lesions():
    empty = image_of(np.zeros((3, 3, 3), bool))
    assert measure_lesions(empty, empty) == []


def test_a_photograph_is_measured_in_its_plane():
    mask = np.zeros((20, 20), bool)
    mask[5, 5:8] = True
    photograph = sitk.GetImageFromArray(np.tile(np.uint8([10, 20, 60]), (20, 20, 1)), isVector=True)
    photograph.SetSpacing((0.1, 0.1))
    (lesion,) = measure_lesions(image_of(mask, (0.1, 0.1)), photograph)
    assert (lesion.axial_diameter, lesion.longest_diameter, lesion.mean_intensity) == pytest.approx((0.3, 0.3, 30))


def test_missing_values_do_not_count_in_the_mean():
    values = np.full((2, 2, 2), 4, np.float32)
    values[0, 0, 0] = np.nan
    assert measure_lesions(image_of(np.ones((2, 2, 2), bool)), image_of(values))[0].mean_intensity == 4


@pytest.mark.parametrize(
    ("signal", "peak", "wash_out"),
    [((100, 250, 200), 150, 20), ((100, 150, 180), 80, 0), ((0, 50, 40), np.nan, np.nan)],
)
def test_enhancement(signal, peak, wash_out):
    phases = [image_of(np.full((2, 2, 2), value, np.float32)) for value in signal]
    (lesion,) = measure_lesions(image_of(np.ones((2, 2, 2), bool)), phases[0])
    found = measure_enhancement(lesion, phases)
    assert (max(found.curve), found.peak, found.wash_out) == pytest.approx((peak, peak, wash_out), nan_ok=True)
