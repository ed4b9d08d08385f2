"""Training on some patients, and applying the model to others."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.methods import METHODS
from lesion_self_train.models.settings import check_saves_model, training_settings


def probability(result):
    return sitk.GetArrayFromImage(result.probability)


@pytest.mark.parametrize(
    "method", [name for name, method in METHODS.items() if method.saves_model and not method.needs_torch]
)
def test_a_saved_model_segments_a_new_patient_from_another_scanner(make, dice, tmp_path, method):
    model = lst.train([make.case(1), make.case(2)], [replace(make.case(3), seeds=None, truth=None)], method=method)
    model.save(tmp_path / "model.json")
    case = make.case()
    result = lst.load_model(tmp_path / "model.json").apply(case.images * 7 - 300, case.roi)
    assert dice(result, case) > 0.85
    assert np.array_equal(probability(result), probability(model.apply(case.images * 7 - 300, case.roi)))


def test_the_default_model_chooses_its_kind_of_lesion_over_a_larger_cyst(make):
    rows, columns = np.indices((64, 64))
    cyst, lesion = np.hypot(rows - 30, columns - 30) < 17, np.hypot(rows - 49, columns - 49) < 6
    image = make.image(np.random.default_rng(0).normal(200 - 30 * cyst + 100 * lesion, 8))
    model, box = lst.train(make.case(1), [make.case(2)]), image * 0 + 1
    alone, chosen = (result.mask for result in (lst.segment(image, roi=box), model.apply(image, box)))
    assert [(mask[30, 30], mask[49, 49]) for mask in (alone, chosen)] == [(1, 0), (0, 1)]


def test_the_default_model_leaves_a_patient_that_it_does_not_suit_to_the_box(make):
    model, dark = lst.train(make.case(1)), make.case(contrast=-100)
    alone = lst.segment(dark.images, roi=dark.roi)
    assert np.array_equal(probability(model.apply(dark.images, dark.roi)), probability(alone))


def test_the_default_model_finds_all_lesions_and_obeys_strokes(make):
    def second(values, rows, columns):
        values[np.hypot(rows - 14, columns - 60) < 5] += 100

    model, case = lst.train(make.case(1)), make.case(paint=second)
    one, every = (model.apply(case.images, case.roi, scope=scope) for scope in ("marked", "all"))
    strokes = np.zeros((64, 72))
    strokes[14, 59:62] = 1
    chosen = lst.Segmenter(case.images, case.roi).segment(make.image(strokes), estimator=model.estimator)
    found = [sitk.GetArrayFromImage(result.mask)[[31, 14], [34, 60]].tolist() for result in (one, every, chosen)]
    assert found == [[1, 0], [1, 1], [0, 1]]


def test_unlabelled_patients_teach_a_fainter_lesion_but_only_with_the_second_opinion(make, dice):
    def streaks(values, rows, columns):  # they stretch the range, so that normalising cannot undo the faintness
        values[20, 60:66] = values[40, 60:66] = values[30:33, 62:66] = 340

    case, *pool = (make.case(seed, contrast=55, grain=20, paint=streaks) for seed in (0, 2, 3, 4))
    models = [
        lst.train(make.case(1, grain=20), pool, method=name) for name in ("bayes", "self-training", "impst-paper")
    ]
    *others, impst = (dice(model.apply(case.images, case.roi), case) for model in models)
    assert max(others) < 0.6 < 0.9 < impst
    assert sum(each.added for each in models[1].rounds) == pytest.approx(3 * 400, abs=20)


def test_an_unlabelled_case_s_strokes_and_truth_are_not_read(make):
    other = make.case(2)
    full, bare = (lst.train(make.case(1), case) for case in (other, lst.Case(other.images, roi=other.roi)))
    assert np.array_equal(*(model.predictor.parameters()["discriminant.weights"] for model in (full, bare)))


@pytest.mark.parametrize("method", ["impst-paper", "mtann"])
def test_a_truth_without_strokes_or_a_box_is_enough_to_train(make, dice, method):
    model = lst.train([replace(make.case(seed), seeds=None, roi=None) for seed in (1, 2)], method=method)
    case = make.case()
    assert dice(model.apply(case.images, case.roi), case) > 0.85


def test_the_model_keeps_its_texture_window_in_a_segmenter_with_another(make):
    model, case = lst.train(make.case(1), method="bayes", window=9, levels=4), make.case()
    segmenter = lst.Segmenter(case.images, case.roi, lst.Settings(method="bayes"))
    segmenter.segment(case.seeds)
    result = segmenter.segment(None, estimator=model.estimator)
    assert np.array_equal(probability(result), probability(model.apply(case.images, case.roi)))


def test_the_model_keeps_the_preparation_that_it_was_trained_with(make, tmp_path):
    lst.train(make.case(1), method="bayes", denoise="median").save(tmp_path / "model.json")
    model, case = lst.load_model(tmp_path / "model.json"), make.case()
    assert model.apply(case.images, case.roi).settings.denoise == "median"
    with pytest.raises(lst.InputError, match="trained with denoise set to median"):
        lst.Segmenter(case.images, case.roi).segment(None, estimator=model.estimator)


@pytest.mark.parametrize("method", ["knn", "svm"])
def test_a_model_that_holds_voxels_applies_but_is_not_saved(make, dice, tmp_path, method):
    model, case = lst.train(make.case(1, zoom=2), method=method), make.case(zoom=2)
    assert dice(model.apply(case.images, case.roi), case) > 0.85
    with pytest.raises(lst.InputError, match="never saved"):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_training_names_the_case_that_it_cannot_use(make):
    case = make.case()
    two = replace(case, images=[case.images] * 2, name="Ada")
    for message, cases, unlabelled, method in (
        ("no case to train on", [], [case], "impst"),
        ("Case 2: There are no lesion strokes", [case, lst.Case(case.images, roi=case.roi)], [], "impst"),
        ("Unlabelled case 1: There is no box", [case], [lst.Case(case.images)], "impst"),
        ("Case Ada has 2 channel", [case, two], [], "bayes"),
        ("Case 1: There is no lesion in the truth", [replace(case, truth=None)], [], "mtann"),
        ("has nothing to train", [case], [], "em"),
    ):
        with pytest.raises(lst.InputError, match=message):
            lst.train(cases, unlabelled, method=method)
    with pytest.raises(lst.InputError, match=r"trained on 1 channel\(s\) and got 2"):
        lst.train(case).apply(two.images, case.roi)


def test_training_reports_rising_progress_and_can_be_cancelled(make):
    fractions = []
    lst.train(make.case(), [make.case(1)], lambda fraction, step: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1

    def cancel(fraction, step):
        if step == "Self-training":
            raise lst.CancelledError

    with pytest.raises(lst.CancelledError):
        lst.train(make.case(), progress=cancel)


@pytest.mark.parametrize("method", ["impst", "impst-paper"])
def test_training_obeys_the_second_opinion_setting(make, method):
    case, pool = make.case(1, contrast=20), [make.case(2, contrast=20)]
    plain, usual, without = (
        lst.train(case, pool, **settings).rounds
        for settings in ({"method": "self-training"}, {"method": method}, {"method": method, "second_opinion": False})
    )
    assert usual[0].disagreement > 0 == without[0].disagreement == plain[0].disagreement
    assert usual[1].added < without[1].added


OTHER_VALUES = {
    "denoise": "median",
    "correct_bias": True,
    "normalise": "full",
    "window": 7,
    "levels": 4,
    "window_3d": True,
    "confidence": 1.0,
    "max_rounds": 0,
    "second_opinion": False,
    "fill_holes": False,
    "smallest_lesion": 9.0,
    "loss": "jaccard",
    "from_scratch": True,
    "steps": 3,
}


@pytest.mark.parametrize("method", ["impst-paper", "bayes", "otsu-network", "mtsvr"])
def test_a_setting_changes_the_model_or_is_refused_before_any_case_is_read(make, method):
    case = make.case(contrast=20, slices=3)
    usual = lst.train(case, method=method).predictor.parameters()
    for name, value in OTHER_VALUES.items():
        cases = iter([case])
        try:
            other = lst.train(cases, method=method, **{name: value}).predictor.parameters()
        except lst.InputError as error:
            refusal = str(error)
        else:
            assert not all(np.array_equal(usual[key], other[key]) for key in usual), name
            continue
        assert name not in ("denoise", "correct_bias", "normalise")
        assert (refusal, list(cases)) == (
            f"Training {method} makes no use of the setting {name}; leave it out.",
            [case],
        )


def test_settings_that_also_serve_for_segmenting_can_be_narrowed_for_training(make):
    settings = lst.Settings(method="bayes", window=7, fill_holes=False, confidence=0.6)
    assert lst.train(make.case(), **training_settings(settings)).feature_settings["window"] == 7


@pytest.mark.parametrize(("method", "cause"), [("knn", "never saved"), ("svm", "never saved"), ("em", "nothing to")])
def test_a_method_that_saves_no_model_is_known_before_training(method, cause):
    check_saves_model("bayes")
    with pytest.raises(lst.InputError, match=cause):
        check_saves_model(method)


def test_a_model_fills_in_its_settings_and_refuses_a_contradiction(make):
    model, case = lst.train(make.case(1), method="bayes", window=9), make.case()
    expected = lst.Settings(method="bayes", window=9, scope="all")
    assert model.merged(lst.Settings(scope="all")) == model.merged(expected) == expected
    with pytest.raises(lst.InputError, match="trained with method set to bayes"):
        model.apply(case.images, case.roi, method="knn")
    with pytest.raises(lst.InputError, match="trained with window set to 9"):
        lst.Segmenter(case.images, case.roi, lst.Settings(window=7)).segment(None, estimator=model.estimator)
