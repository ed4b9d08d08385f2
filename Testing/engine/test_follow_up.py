"""Two exams of a body whose lesions have known sizes."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage as ndi
from scipy.spatial.transform import Rotation

import lesion_self_train as lst

FIRST, SECOND, THIRD = (0, -14, -16), (4, 12, 14), (-6, -12, 18)
ANATOMY = ndi.gaussian_filter(np.random.default_rng(0).standard_normal((96, 96, 96)), 3)


def exam(balls, later=False, slices=36):
    """The image, and a mask for each (centre, radius) in mm. Later the patient lies otherwise, in another scanner."""
    shape, spacing = (slices, 80, 88), np.array([1.5, 1, 1])
    points = (np.moveaxis(np.indices(shape), 0, -1) - np.subtract(shape, 1) / 2) * spacing
    if later:
        points = Rotation.from_rotvec([6, 0, 0], degrees=True).apply(points.reshape(-1, 3)).reshape(points.shape)
        points += (2 * (slices > 1), -3, 4)
    tissue = 1 + 0.15 * ndi.map_coordinates(ANATOMY / ANATOMY.std(), np.moveaxis(points + 48, -1, 0), order=1)
    values = tissue * (np.square(points / (25, 33, 38)).sum(axis=-1) < 1)
    depths = [radius - np.linalg.norm((points - centre) * (slices > 1, 1, 1), axis=-1) for centre, radius in balls]
    for depth in depths:
        values += (3 - values) * np.clip(0.5 + depth / 1.5, 0, 1)
    values = (140 if later else 100) * np.random.default_rng(int(later)).normal(values, 0.06)
    images = [sitk.GetImageFromArray(array.astype(np.float32)) for array in (values, *(each > 0 for each in depths))]
    for image in images:
        image.SetSpacing(spacing[::-1].tolist())
        image.SetOrigin((150, -80, 300) if later else (0, 0, 0))
    return images[0], dict(zip("ABC", images[1:], strict=False))


def changes(followed, column="volume_change_pct"):
    return {row["lesion"]: (row["status"], row[column]) for row in followed.rows(calibrated=True)}


@pytest.mark.parametrize(("slices", "column"), [(36, "volume_change_pct"), (1, "area_change_pct")])
def test_a_lesion_that_shrank_and_one_that_grew(slices, column):
    rank = 3 if slices > 1 else 2
    earlier = exam([(FIRST, 9), (SECOND, 6)], slices=slices)
    later, _ = exam([(FIRST, 9 * 0.5 ** (1 / rank)), (SECOND, 6 * 1.4 ** (1 / rank))], later=True, slices=slices)
    assert changes(lst.follow_up(*earlier, later), column) == {
        "A": ("present", pytest.approx(-50, abs=5)),
        "B": ("present", pytest.approx(40, abs=5)),
    }


def test_a_lesion_that_is_gone_and_one_that_is_new():
    later, truth = exam([(FIRST, 8), (THIRD, 5)], later=True)
    followed = lst.follow_up(*exam([(FIRST, 8), (SECOND, 6)]), later)
    assert changes(followed) == {
        "A": ("present", pytest.approx(0, abs=5)),
        "B": ("gone", -100),
        "Lesion 3": ("new", None),
    }
    new, expected = followed.labels().array == 3, sitk.GetArrayViewFromImage(truth["B"]) > 0
    assert 2 * (new & expected).sum() / (new.sum() + expected.sum()) > 0.8


def test_growth_on_one_side_is_outlined_and_a_loose_outline_is_no_change():
    later, truth = exam([(FIRST, 8), ((0, -14, -8), 6), (SECOND, 6)], later=True)
    image, masks = exam([(FIRST, 8), (SECOND, 6)])
    followed = lst.follow_up(image, masks | {"B": exam([(SECOND, 7.5)])[1]["A"]}, later)
    found, expected = followed.labels().array == 1, sitk.GetArrayFromImage(truth["A"] + truth["B"]) > 0
    growth = 100 * (expected.sum() / sitk.GetArrayViewFromImage(masks["A"]).sum() - 1)
    assert changes(followed) == {
        "A": ("present", pytest.approx(growth, abs=8)),
        "B": ("present", pytest.approx(0, abs=5)),
    }
    assert 2 * (found & expected).sum() / (found.sum() + expected.sum()) > 0.9


def test_a_small_new_lesion_with_a_sharp_edge_is_found():
    image, masks = exam([(FIRST, 8)])
    later, ball = exam([(FIRST, 8)], later=True)[0], exam([(THIRD, 4)], later=True)[1]["A"]
    later = sitk.Maximum(later, 420 * ball)
    assert changes(lst.follow_up(image, masks, later))["Lesion 2"] == ("new", None)


@pytest.mark.parametrize(("beside", "statuses"), [([((0, 8, 19), 2.5)], ["present"]), ([], ["present", "new"])])
def test_tissue_that_has_moved_beside_a_lesion_is_not_new_but_a_satellite_is(beside, statuses):
    image, masks = exam([((0, 0, 0), 14), *beside], slices=1)
    later, _ = exam([((0, 0, 0), 14), ((0, -3, 20), 2.5)], later=True, slices=1)
    assert [row["status"] for row in lst.follow_up(image, masks["A"], later).rows(calibrated=True)] == statuses


def test_lesions_that_were_outlined_in_both_exams_are_only_paired():
    later, outlined = exam([(THIRD, 4), (FIRST, 10)], later=True)
    followed = lst.follow_up(*exam([(FIRST, 8), (SECOND, 6)]), later, outlined)
    assert changes(followed, "longest_diameter_change_pct") == {
        "A": ("present", pytest.approx(25, abs=4)),
        "B": ("gone", -100),
        "Lesion 3": ("new", None),
    }
    assert followed.rows()[0]["voxels"] == sitk.GetArrayViewFromImage(outlined["B"]).sum()


def test_a_lesion_outside_the_later_exam_is_not_called_gone():
    balls = [(FIRST, 8), (SECOND, 6)]
    later, _ = exam(balls, later=True)
    assert changes(lst.follow_up(*exam(balls), later[:50]))["B"] == ("not covered", None)


def test_what_cannot_be_followed_is_refused():
    image, masks = exam([(FIRST, 8)])
    noise = sitk.AdditiveGaussianNoise(image * 0, seed=1)
    elsewhere = sitk.Image(masks["A"])
    elsewhere.SetOrigin((500, 0, 0))
    for mask, later, cause in (
        (masks["A"] * 0, image, "mask is empty"),
        (elsewhere, image, "outside its image"),
        (masks, noise, "too little in common"),
        (masks, image[:, :, 10], "two 2D images"),
    ):
        with pytest.raises(lst.InputError, match=cause):
            lst.follow_up(image, mask, later)
