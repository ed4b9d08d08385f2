"""Every method finds a plain lesion, and does what sets it apart from the others."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.baselines import skin
from lesion_self_train.baselines.classifiers.selection import by_correlation, by_tree
from lesion_self_train.crop.samples import Samples
from lesion_self_train.methods import METHODS, Needs, methods_named

COMPARED = [name for name, method in METHODS.items() if name != "impst" and not method.needs_torch]
TRAINED = [name for name, method in METHODS.items() if method.needs is Needs.CASES]


def run(method, case, labelled=(), **settings):
    if method in TRAINED:
        return lst.train(labelled, method=method, steps=60 if method == "crbm" else None).apply(
            case.images, case.roi, **settings
        )
    seeds = case.seeds if METHODS[method].needs is Needs.STROKES else None
    return lst.segment(case.images, seeds, case.roi, method=method, **settings)


def spot(row, column, step, radius=4):
    def paint(values, rows, columns):
        values[np.hypot(rows - row, columns - column) < radius] += step

    return paint


def share_found(result, row, column):
    return (sitk.GetArrayFromImage(result.probability)[row - 1 : row + 2, column - 1 : column + 2] > 0.5).mean()


@pytest.mark.parametrize(
    ("look", "least"),
    [({"contrast": 40, "zoom": 2}, 0.85), ({"contrast": -40, "slices": 9}, 0.7)],
    ids=["bright-2d", "dark-3d"],
)
@pytest.mark.parametrize("method", COMPARED)
def test_a_method_finds_the_lesion_and_not_its_surroundings(make, method, look, least):
    """A window that straddles the outline is like no stroke, so texture loses a rim; Gabor's windows are widest."""
    case = make.case(**look)
    scores = lst.score(run(method, case, (make.case(seed, **look) for seed in (1, 2, 3))).mask, case.truth)
    assert scores.dice > least - 0.1 * (method == "gabor-svm")
    assert scores.precision > 0.8


@pytest.mark.parametrize("method", ["impst-paper", "self-training", "bayes", "knn", "svm", "gabor-svm"])
def test_texture_finds_a_lesion_that_is_no_brighter(make, dice, method):
    case = make.case(contrast=0, grain=50)
    assert dice(run(method, case), case) > 0.75
    assert dice(run("fuzzy-c-means", case), case) < 0.5


@pytest.mark.parametrize("method", ["impst-paper", "self-training"])
def test_self_training_obeys_its_bound_and_its_most_rounds(make, method):
    case = make.case()
    rounds = run(method, case).rounds
    assert rounds[-1].training_size > 3 * rounds[0].training_size
    assert len(run(method, case, max_rounds=0).rounds) == 1
    faint = make.case(contrast=5)
    assert run(method, faint, confidence=0.999).rounds[1].added < run(method, faint, confidence=0.6).rounds[1].added


def test_false_positive_removal_drops_a_faint_spot_that_the_svm_takes(make):
    case = make.case(paint=spot(31, 62, 70, radius=5))
    assert share_found(run("svm", case, scope="all"), 31, 62) == 1
    assert share_found(run("texture-svm", case, scope="all"), 31, 62) == 0


@pytest.mark.parametrize("method", ["texture-svm", "em", "fuzzy-connectedness", "anomaly"])
def test_an_ms_method_finds_a_second_lesion_and_not_a_dark_spot(make, method):
    def paint(*arrays):
        spot(16, 62, 100)(*arrays)
        spot(46, 62, -100)(*arrays)

    mask = sitk.GetArrayFromImage(run(method, make.case(paint=paint), scope="all").mask)
    assert (mask[16, 62], mask[46, 62]) == (1, 0)


def test_fuzzy_connectedness_needs_a_path_and_a_mixture_does_not(make):
    case = make.case(paint=spot(31, 63, 100))
    assert share_found(run("fuzzy-connectedness", case), 31, 63) == 0
    assert share_found(run("em", case), 31, 63) == 1


def test_anomaly_detection_needs_no_example_of_the_lesion(make):
    case = make.case(contrast=200, paint=spot(31, 63, 70))
    background = replace(case, seeds=case.seeds * sitk.Cast(case.seeds == 2, sitk.sitkFloat32))
    assert share_found(run("anomaly", background), 31, 63) == 1
    assert share_found(run("density", case), 31, 63) == 0


@pytest.mark.parametrize("method", ["otsu-forest", "otsu-network"])
def test_a_candidate_classifier_learns_that_a_larger_bright_band_is_no_mass(make, dice, method):
    def band(values, rows, columns):
        values[columns > 57] += 100

    case, *labelled = (make.case(seed, paint=band) for seed in range(5))
    assert dice(run(method, case, labelled), case) > 0.9


@pytest.mark.parametrize("method", ["mtann", "mtsvr"])
def test_patches_tell_a_vessel_from_a_nodule_of_the_same_brightness(make, method):
    def vessel(values, rows, columns):
        values[abs(columns - 62) < 1.5] += 100

    case, *labelled = (make.case(seed, paint=vessel) for seed in range(7))
    result = run(method, case, labelled)
    assert (share_found(result, 31, 34), share_found(result, 31, 62)) == (1, 0)


def test_densities_tell_colours_of_equal_brightness_apart(make, dice):
    channels = [make.case(contrast=step).images for step in (60, -60, 0)]
    case = replace(make.case(), images=sitk.Compose(channels))
    assert dice(run("density", case), case) > 0.95


def test_gabor_texture_finds_stripes_that_no_small_window_can_see(make, dice, monkeypatch):
    def stripes(values, rows, columns):
        values += 5 * np.sin(2 * np.pi * 0.2 * columns) * (np.hypot(rows - 31, columns - 34) < 18)

    case = make.case(contrast=0, zoom=2, paint=stripes)
    disc = np.hypot(*(np.indices((128, 144)) / 2 - np.reshape((31, 34), (2, 1, 1)))) < 18
    case = replace(case, truth=make.image(disc, 0.5))
    assert dice(run("gabor-svm", case), case) > 0.8
    monkeypatch.setattr(skin, "gabor_energies", lambda values: [])
    assert dice(run("gabor-svm", case), case) < 0.7


def test_co_occurrence_finds_a_chequered_lesion_without_gabor_s_help(make, dice, monkeypatch):
    def chequers(values, rows, columns):
        values += 20 * (-1) ** (rows + columns) * sitk.GetArrayFromImage(make.case().truth)

    monkeypatch.setattr(skin, "gabor_energies", lambda values: [])
    case = make.case(contrast=0, paint=chequers)
    assert dice(run("gabor-svm", case), case) > 0.75


def test_the_contour_is_not_led_astray_by_dark_hairs(make, dice):
    def hairs(values, rows, columns):
        values[rows % 7 < 2] = 20

    case = make.case(contrast=-70, paint=hairs)
    assert dice(run("otsu-contour", case), case) > 0.85


@pytest.mark.parametrize("selection", [by_correlation, by_tree])
def test_feature_selection_keeps_the_column_that_tells_the_classes_apart(selection):
    labels = np.arange(200) % 2
    rows = np.random.default_rng(0).normal(np.outer(labels, [0, 0, 9, 0])).astype(np.float32)
    assert np.flatnonzero(selection(Samples(rows, labels)).weight).tolist() == [2]


def test_the_boltzmann_machine_s_filters_are_learnt_from_the_cases(make):
    bright, dark = (
        lst.train(make.case(contrast=contrast), method="crbm", steps=20).predictor.parameters()["rbm.filters"]
        for contrast in (100, -100)
    )
    assert np.abs(bright - dark).max() > 0.01


def test_the_contour_grows_from_the_dark_core_to_the_paler_rim(make, dice):
    case = make.case(contrast=-100, paint=spot(31, 34, -50, radius=7))
    assert dice(run("otsu-contour", case), case) > 0.9


@pytest.mark.parametrize("method", ["bayes", "fuzzy-c-means"])
def test_a_large_region_is_worked_on_coarsely_and_comes_back_in_place(make, dice, method):
    case = make.case(zoom=12)
    result = run(method, case)
    assert result.crop_mask.array.size > 500_000
    assert dice(result, case) > 0.97


@pytest.mark.parametrize("shape", [(1, 9), (3, 3), (2, 4, 5)], ids=str)
@pytest.mark.parametrize("method", COMPARED)
def test_one_painted_voxel_in_a_tiny_noiseless_image_gives_numbers(make, method, shape):
    values, strokes = np.zeros((2, *shape))
    values.flat[3:6] = 1
    strokes.flat[[4, 0]] = 1, 2
    case = lst.Case(*map(make.image, (values, strokes, np.ones(shape), values)))
    probability = sitk.GetArrayFromImage(run(method, case, [case]).probability)
    assert 0 <= probability.min() <= probability.max() <= 1


@pytest.mark.parametrize("method", COMPARED)
def test_a_method_repeats_itself_exactly_and_can_be_cancelled(make, method):
    case = make.case(contrast=25)
    first, second = (sitk.GetArrayFromImage(run(method, case, [case]).probability) for _ in range(2))
    assert np.array_equal(first, second)

    def cancel(fraction, step):
        if step not in ("Preparing the region", "Cleaning up"):
            raise lst.CancelledError

    with pytest.raises(lst.CancelledError):
        run(method, case, [case], progress=cancel)


def test_methods_are_chosen_by_name_or_family():
    assert [method.name for method in methods_named(["mtsvr", "impst", "lung"])] == ["mtsvr", "impst", "mtann"]
    assert methods_named(["all"]) == [method for method in METHODS.values() if method.is_installed]
    with pytest.raises(lst.InputError, match="no method or family 'u-net'; choose from impst, "):
        methods_named(["u-net"])
