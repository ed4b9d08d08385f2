"""Whole-lesion features, against IBSI's figures, the texture maps and known shapes."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

import lesion_self_train as lst
from lesion_self_train.features.ibsi import FEATURES


def image_of(array, spacing=(1.0, 1.0, 1.0)):
    image = sitk.GetImageFromArray(array.astype(np.uint8) if array.dtype == bool else array)
    image.SetSpacing(spacing[: image.GetDimension()])
    return image


def features(image, mask, **options):
    """By the short keys."""
    found = lst.lesion_features(image, mask, **options)
    return {key: found[feature.title(key)] for key, feature in FEATURES.items() if feature.title(key) in found}


@pytest.mark.skipif("IBSI_PHANTOM" not in os.environ, reason="IBSI_PHANTOM names no folder with IBSI's digital phantom")
def test_ibsi_digital_phantom():
    folder = Path(os.environ["IBSI_PHANTOM"])
    found = lst.lesion_features(*(sitk.ReadImage(folder / f"{name}.nrrd") for name in ("image", "truth")), bin_width=1)
    with (folder / "reference_values.csv").open(encoding="utf-8") as file:
        rows = {
            row["ibsi_code"]: row for row in csv.DictReader(file) if row["aggregation"] in ("3D, merged", "3D volume")
        }
    coded = {name[-4:]: value for name, value in found.items() if name[-4:] in rows}
    assert len(coded) == len(found) - 2 == 55
    for code, value in coded.items():
        published, tolerance = float(rows[code]["value"]), float(rows[code]["tolerance"] or 0)
        assert abs(float(f"{value:.3g}") - published) <= tolerance, rows[code]["feature"]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**16), slices=st.sampled_from([1, 2, 5]), levels=st.sampled_from([2, 7, 32]))
def test_a_lesion_has_the_texture_of_a_window_that_just_covers_it(seed, slices, levels):
    random = np.random.default_rng(seed)
    values, mask = random.random((slices, 5, 4), np.float32), random.random((slices, 5, 4)) < 0.7
    mask[slices // 2, 2, 1:3] = True
    grey_range = float(values[mask].min()), float(values[mask].max())
    maps = lst.texture_features(
        image_of(np.where(mask, values, np.nan)), grey_range=grey_range, levels=levels, window_3d=True
    )
    found = features(image_of(values), image_of(mask), bin_count=levels)
    expected = {name: each[slices // 2, 2, 2] for name, each in maps.items()}
    assert {name: found[name] for name in maps} == pytest.approx(expected, rel=1e-3, abs=1e-3)


@pytest.fixture(scope="module")
def ellipsoid():
    z, y, x = np.ogrid[-12:13, -20:21, -36:37]
    mask = (x / 32) ** 2 + (y / 16) ** 2 + (z / 10) ** 2 <= 1
    values = np.random.default_rng(0).normal(100 + 0 * mask, 30)
    return image_of(values, (0.5, 0.5, 1)), image_of(mask, (0.5, 0.5, 1))


@pytest.mark.parametrize("resample", [None, 0.8])
def test_an_ellipsoid_has_its_known_shape(ellipsoid, resample):
    found = features(*ellipsoid, resample=resample)
    volume, axis = 4 / 3 * np.pi * 16 * 8 * 10, 4 / np.sqrt(5)
    expected = {
        "volume_mesh": volume,
        "volume_voxel_counting": volume,
        "maximum_3d_diameter": 32,
        "major_axis_length": 16 * axis,
        "elongation": 10 / 16,
        "flatness": 8 / 16,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.03)
    assert (found["standard_deviation"] < 25) == bool(resample)


def test_features_do_not_depend_on_how_image_and_mask_are_stored(ellipsoid):
    image, mask = ellipsoid
    turned = sitk.DICOMOrient(image, "SAL"), sitk.DICOMOrient(mask[2:-2, 1:, :], "PIR")
    assert lst.lesion_features(*turned, 25) == pytest.approx(lst.lesion_features(image, mask, 25))


@pytest.mark.parametrize("resample", [None, 0.4])
def test_a_disc_in_a_photograph_is_measured_in_its_plane(resample):
    y, x = np.ogrid[-30:31, -30:31]
    photograph = sitk.GetImageFromArray(np.tile(np.uint8([10, 20, 60]), (61, 61, 1)), isVector=True)
    photograph.SetSpacing((0.5, 0.5))
    found = features(photograph, image_of(x**2 + y**2 <= 20**2, (0.5, 0.5)), resample=resample)
    assert (found["area_2d"], found["maximum_diameter_2d"], found["mean"]) == pytest.approx((314, 20, 30), rel=0.03)
    assert "sphericity" not in found


def test_bins_of_a_fixed_width_start_at_the_lowest_value_or_where_they_are_told():
    line = image_of(np.array([[110.0, 134, 135, 190]]))
    for start, levels in ((None, [1, 1, 2, 4]), (0, [5, 6, 6, 8]), (120, [1, 1, 1, 3])):
        found = features(line, line, bin_width=25, bin_start=start)
        assert found["sum_average"] == pytest.approx(np.mean(np.add(levels[1:], levels[:-1])))


def test_a_single_voxel_and_missing_values():
    values, mask = np.full((3, 3, 3), np.nan), np.zeros((3, 3, 3), bool)
    values[1, 1, 1], mask[1, 1, 1] = 7, True
    for lesion, voxels in ((mask, 1), (mask | True, 27)):
        found = features(image_of(values), image_of(lesion))
        assert (found["mean"], found["contrast"], found["energy"]) == (7, 0, 1)
        assert found["volume_voxel_counting"] == voxels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bin_width": 0}, "bin_width cannot be 0"),
        ({"bin_count": 2.5}, "bin_count cannot be 2.5"),
        ({"bin_width": 1, "bin_count": 8}, "one of them"),
        ({"bin_width": 0.001}, "limit is 2,048"),
        ({"resample": 1e-4}, "limit is"),
    ],
)
def test_bad_settings_name_their_cause(ellipsoid, options, cause):
    with pytest.raises(lst.InputError, match=cause):
        lst.lesion_features(*ellipsoid, **options)


def test_a_mask_that_is_empty_or_elsewhere_is_refused(ellipsoid):
    image, mask = ellipsoid
    elsewhere = sitk.Image(mask)
    elsewhere.SetOrigin((500, 0, 0))
    for wrong in (mask * 0, elsewhere):
        with pytest.raises(lst.InputError, match="marks no voxel"):
            lst.lesion_features(image, wrong)
