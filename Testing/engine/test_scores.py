"""The measures, against scikit-learn and SimpleITK."""

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from scipy import ndimage as ndi
from sklearn import metrics

import lesion_self_train as lst
from lesion_self_train.evaluate.pair import FALSE, MISSED, TRUE, overlay


def image(array):
    made = sitk.GetImageFromArray(array.astype(np.uint8) if array.dtype == bool else array)
    made.SetSpacing((0.7, 1.1, 2.5)[: array.ndim])
    made.SetOrigin((5, -8, 30)[: array.ndim])
    return made


@pytest.fixture(params=[(40, 44), (12, 30, 34)], ids=["2d", "3d"])
def blobs(request):
    """A probability with ties, its mask and a truth, all clear of the image's edge."""
    random = np.random.default_rng(1)
    first, second = (ndi.gaussian_filter(random.standard_normal(request.param), 2) for _ in range(2))
    probability = np.pad((0.4 + (first + 0.6 * second) / first.std() / 6).clip(0, 1).round(2), 2).astype(np.float32)
    return probability, probability > 0.5, np.pad(first > 0.7 * first.std(), 2)


def test_the_ratios_and_the_roc_curve_match_scikit_learn(blobs):
    probability, found, truth = (array.ravel() for array in blobs)
    scores = lst.score(image(blobs[1]), image(blobs[2]), probability=image(blobs[0]))
    missed, wrong = metrics.confusion_matrix(truth, found, normalize="true")[[1, 0], [0, 1]]
    expected = {
        "dice": metrics.f1_score(truth, found),
        "jaccard": metrics.jaccard_score(truth, found),
        "sensitivity": metrics.recall_score(truth, found),
        "specificity": metrics.recall_score(~truth, ~found),
        "accuracy": metrics.accuracy_score(truth, found),
        "precision": metrics.precision_score(truth, found),
        "tpvf": 1 - missed,
        "tnvf": 1 - wrong,
        "fpvf": wrong,
        "fnvf": missed,
        "az": metrics.roc_auc_score(truth, probability),
    }
    assert {name: getattr(scores, name) for name in expected} == pytest.approx(expected)
    false_rate, true_rate, _ = metrics.roc_curve(truth, probability)
    rates = np.linspace(0.001, 1, 50)
    assert scores.roc.at(rates) == pytest.approx(np.interp(rates, false_rate, true_rate))


def test_overlap_volume_and_surface_distances_match_simpleitk(blobs):
    found, truth = image(blobs[1]), image(blobs[2])
    scores = lst.score(found, truth, tolerance=1.5)
    overlap, shapes = sitk.LabelOverlapMeasuresImageFilter(), sitk.LabelShapeStatisticsImageFilter()
    overlap.Execute(found, truth)
    assert (scores.dice, scores.jaccard) == pytest.approx(
        (overlap.GetDiceCoefficient(), overlap.GetJaccardCoefficient())
    )
    volumes = []
    for mask in (found, truth):
        shapes.Execute(mask)
        volumes.append(shapes.GetPhysicalSize(1))
    assert scores.volume_error == pytest.approx(volumes[0] - volumes[1])
    assert scores.relative_volume_error == pytest.approx(volumes[0] / volumes[1] - 1)
    outlines = [sitk.BinaryContour(mask, fullyConnected=False) for mask in (found, truth)]
    maps = [sitk.SignedMaurerDistanceMap(each, squaredDistance=False, useImageSpacing=True) for each in outlines]
    distances = [
        sitk.GetArrayFromImage(to_other)[sitk.GetArrayFromImage(outline) > 0].clip(0)
        for outline, to_other in zip(outlines, maps[::-1], strict=True)
    ]
    assert scores.hausdorff_95 == pytest.approx(max(np.percentile(each, 95) for each in distances), abs=1e-4)
    assert scores.surface_dice == pytest.approx(np.mean(np.concatenate(distances) <= 1.5))


def row(text):
    return image(np.array([[letter == "#" for letter in text]]))


def test_lesions_are_counted_and_overlaid():
    found, truth = row(".###....#.#..#"), row("##.#.##......#")
    scores = lst.score(found, truth)
    assert (scores.lesions, scores.detected_lesions, scores.false_lesions) == (4, 3, 2)
    assert overlay(found, truth).array.ravel()[:5].tolist() == [MISSED, TRUE, FALSE, TRUE, 0]


def test_only_the_box_counts():
    scores = lst.score(row("#.##...."), row("..###..#"), roi=row(".######."))
    assert (scores.jaccard, scores.specificity, scores.lesions, scores.false_lesions) == (2 / 3, 1, 1, 0)


@pytest.mark.parametrize(
    ("found", "truth", "overlap", "sensitivity", "precision", "hausdorff", "relative"),
    [
        (".....", ".....", 1, 1, 1, 0, None),
        (".....", ".##..", 0, 0, 0, 2.8, -1),
        (".##..", ".....", 0, 1, 0, 2.8, None),
    ],
)
def test_empty_masks_have_defined_results(found, truth, overlap, sensitivity, precision, hausdorff, relative):
    scores = lst.score(row(found), row(truth), probability=row(found))
    assert (scores.dice, scores.jaccard, scores.surface_dice) == (overlap,) * 3
    assert (scores.sensitivity, scores.precision, scores.relative_volume_error) == (sensitivity, precision, relative)
    assert scores.hausdorff_95 == pytest.approx(hausdorff)
    assert scores.az == (0.5 if "#" in truth else None)


def test_a_cropped_flipped_or_255_valued_mask_scores_the_same(blobs):
    found, truth = image(blobs[1]), image(blobs[2])
    expected = pytest.approx(lst.score(found, truth).as_dict())
    assert lst.score(found[2:-2, 2:-2], truth).as_dict() == expected
    assert lst.score(found, truth[2:-2, 2:-2] * 255).as_dict() == expected
    assert lst.score(sitk.Flip(found, [True] * found.GetDimension()), truth).as_dict() == expected


@settings(max_examples=60)
@given(arrays(bool, (2, 2, 3, 3)))
def test_no_pair_of_masks_gives_nan(masks):
    found, truth = map(image, masks)
    scores = lst.score(found, truth, probability=found)
    assert np.isfinite([value for value in scores.as_dict().values() if value is not None]).all()
    assert scores.dice == lst.score(truth, found).dice


def test_unusable_input_is_refused():
    mask, far = row(".#."), row(".#.")
    far.SetOrigin((1e6, 1e6))
    for message, truth, options in (
        ("span too many voxels", far, {}),
        ("box is empty", mask, {"roi": row("...")}),
        ("tolerance cannot be -1", mask, {"tolerance": -1}),
    ):
        with pytest.raises(lst.InputError, match=message):
            lst.score(mask, truth, **options)
