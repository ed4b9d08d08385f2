import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train.features.lesion import FeatureSettings
from lesion_self_train.image.phases import Phases
from lesion_self_train.image.units import Units
from lesion_self_train.image.volume import Volume
from lesion_self_train.measure.kinetics import kinetic_classes, measure_kinetics
from lesion_self_train.measure.lesions import lesions_of, measure_lesions
from lesion_self_train.measure.table import lesion_rows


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


def test_only_a_lone_mask_that_nobody_has_numbered_is_split():
    mask = np.zeros((1, 3, 9), bool)
    mask[0, 0, 0] = mask[0, 2, 3:6] = True

    def sizes(*names, **options):
        return {name: part.array.sum() for name, part in lesions_of(dict.fromkeys(names, image_of(mask)), **options)}

    assert sizes("1") == sizes("Lesion") == {"Lesion 1": 3, "Lesion 2": 1}
    assert sizes("Lesion 1") == {"Lesion 1": 4}
    assert sizes("Core", "Node") == {"Core": 4, "Node": 4}
    assert list(sizes("Core", "Node", split=True)) == ["Core 1", "Core 2", "Node 1", "Node 2"]


CURVES = {  # by their slices in a lesion of 10 x 6 x 6 voxels
    (0, 1): (100, 120, 125, 130),  # hardly enhances
    (1, 3): (100, 160, 180, 200),  # persistent, and under the functional threshold
    (3, 6): (200, 400, 410, 360),  # plateau, just
    (6, 10): (100, 300, 250, 200),  # wash-out
}


def known_curves(phases=range(4)):
    signals, mask = np.full((4, 12, 10, 10), 100, np.int16), np.zeros((12, 10, 10), bool)
    mask[:10, 2:8, 2:8] = True
    signals[1:, :, :2] = 2000  # a vessel beside the lesion
    for span, curve in CURVES.items():
        signals[:, slice(*span), 2:8, 2:8] = np.reshape(curve, (4, 1, 1, 1))
    return image_of(mask, (1, 1, 2)), [Volume.of(image_of(signals[phase], (1, 1, 2))) for phase in phases]


def test_kinetics_are_exact_on_known_curves():
    mask, images = known_curves()
    phases = Phases(images, [0, 90, 180, 400])
    (row,) = lesion_rows("a", [("b", mask)], phases.leading, phases)
    assert (row["hot_spot_type"], row["hot_spot_curve_pct"]) == ("wash-out", "0.0 | 200.0 | 150.0 | 100.0")
    assert row["phase_times_s"] == "0.0 | 90.0 | 180.0 | 400.0"
    expected = {
        "volume_ml": 0.72,
        "early_enhancement_pct": 100,
        "signal_enhancement_ratio": 1.25,
        "functional_volume_ml": 0.504,
        "enhancing_pct": 90,
        "persistent_pct": 200 / 9,
        "plateau_pct": 300 / 9,
        "wash_out_pct": 400 / 9,
        "mean_peak_enhancement_pct": 100 * (2840 / 1300 - 1),
        "mean_wash_out_pct": 100 * (1 - 2410 / 2840),
        "hot_spot_time_to_peak_s": 90,
    }
    assert {key: row[key] for key in expected} == pytest.approx(expected, rel=1e-6)
    classes = kinetic_classes(Volume.of(mask), phases).array
    assert classes[:, 4, 4].tolist() == [0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 0, 0]


def test_two_phases_have_no_curve_type():
    mask, images = known_curves([0, 1])
    (row,) = lesion_rows("a", [("b", mask)], images[1], Phases(images))
    assert (row["early_enhancement_pct"], row["functional_volume_ml"]) == (100, 0.504)
    assert row["hot_spot_type"] is row["wash_out_pct"] is row["signal_enhancement_ratio"] is None


def test_without_signal_before_contrast_there_are_no_kinetics():
    mask, (before, early) = known_curves([0, 1])
    assert measure_kinetics(Volume.of(mask), Phases([Volume(0 * before.array, before.grid), early])) is None


def test_a_picture_is_measured_in_pixels_whatever_its_print_resolution():
    mask = np.zeros((20, 20), bool)
    mask[5, 5:8] = True
    picture = image_of(mask, (0.3, 0.3))
    (row,) = lesion_rows("a", [("b", picture)], picture, None, Units.of(picture, False), FeatureSettings(bin_width=5))
    assert [row[key] for key in ("area_px", "longest_diameter_px", "x_px", "y_px", "bin_width")] == [3, 3, 6, 5, 5]
    assert row["morph_maximum_diameter_2d_px"] == 3
    assert not [key for key in row if "_mm" in key]
