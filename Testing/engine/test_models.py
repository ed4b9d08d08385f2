"""Training on some patients, the model file, and applying it to others."""

import json
import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

import lesion_self_train as lst
from lesion_self_train.methods import METHODS
from lesion_self_train.models.file import MOST_BYTES

# Written out, because every later release must open it: lesion where the window's mean is high.
VERSION_1 = {
    "format": "lesion-self-train model",
    "version": 1,
    "method": "impst-paper",
    "channels": 1,
    "feature_settings": {
        "denoise": "none",
        "correct_bias": False,
        "normalise": "robust",
        "window": 5,
        "levels": 8,
        "window_3d": False,
    },
    "scaling": {"centre": [0.5] * 39, "weight": [1] * 39},
    "rule": {"kind": "discriminant", "weights": [20] + [0] * 38, "bias": 0},
}


def probability(result):
    return sitk.GetArrayFromImage(result.probability)


def written(folder, document):
    path = folder / "Müller's model.json"
    path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
    return path


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.saves_model])
def test_a_saved_model_segments_a_new_patient_from_another_scanner(make, dice, tmp_path, method):
    model = lst.train([make.case(1), make.case(2)], [replace(make.case(3), seeds=None, truth=None)], method=method)
    model.save(tmp_path / "model.json")
    case = make.case()
    result = lst.load_model(tmp_path / "model.json").apply(case.images * 7 - 300, case.roi)
    assert dice(result, case) > 0.85
    assert np.array_equal(probability(result), probability(model.apply(case.images * 7 - 300, case.roi)))


def test_the_default_model_finds_a_lesion_that_the_box_alone_misses(make, dice):
    model, case = lst.train(make.case(1), [make.case(2)]), make.case(3)
    wide = sitk.ConstantPad(case.images, [0, 0], [60, 0], 200)
    box = wide * 0 + 1
    assert dice(lst.segment(wide, roi=box), case) < 0.5 < 0.9 < dice(model.apply(wide, box), case)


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
    assert np.array_equal(full.classifier.rule.weights, bare.classifier.rule.weights)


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


def test_the_file_holds_118_numbers_however_much_it_learnt_from(make, tmp_path):
    lst.train([make.case(seed) for seed in range(3)], [make.case(4)]).save(tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    assert document.keys() == VERSION_1.keys()
    parts = {**document["scaling"], **document["rule"]}
    assert sum(np.size(numbers) for name, numbers in parts.items() if name != "kind") == 3 * 39 + 1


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


def test_format_version_1_opens(make, dice, tmp_path):
    case = make.case()
    assert dice(lst.load_model(written(tmp_path, VERSION_1)).apply(case.images, case.roi), case) > 0.95


def layers(units):
    arrays = {"hidden": [[0] * units] * 39, "hidden_bias": [0] * units, "output": [0] * units, "output_bias": 0}
    return {"kind": "network-classifier", **arrays}


def stump(left):
    return {"kind": "forest", "left": [[left]]} | {
        key: [[0]] for key in ("column", "threshold", "right", "probability")
    }


REFUSED = {
    "empty": (b"", "not a model file"),
    "truncated": (json.dumps(VERSION_1).encode()[:-30], "cut short"),
    "pickle": (pickle.dumps(VERSION_1), "not a model file"),
    "other json": ({"markups": []}, "not a model file"),
    "deep": (b"[" * 100_000, "not a model file"),
    "newer": (VERSION_1 | {"version": 2}, "update"),
    "no rule": ({key: value for key, value in VERSION_1.items() if key != "rule"}, "lacks 'rule'"),
    "method": (VERSION_1 | {"method": "os:system"}, "method is unknown"),
    "channels": (VERSION_1 | {"channels": 10**9}, "1 to 64 channels"),
    "columns": (VERSION_1 | {"channels": 2}, "wrong shape"),
    "window": (
        VERSION_1 | {"feature_settings": VERSION_1["feature_settings"] | {"window": 100_001}},
        "feature settings",
    ),
    "nan": (VERSION_1 | {"rule": VERSION_1["rule"] | {"bias": float("nan")}}, "out of range"),
    "units": (VERSION_1 | {"rule": layers(1025)}, "1,025 units and the limit is 1,024"),
    "branch": (VERSION_1 | {"rule": stump(5)}, "leads out of its tree"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_file_is_refused_by_name(tmp_path, fault):
    document, cause = REFUSED[fault]
    with pytest.raises(lst.InputError, match=f"Müller's model.json.*{cause}"):
        lst.load_model(written(tmp_path, document))


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(lst.InputError, match=r"gone\.json cannot be read"):
        lst.load_model(tmp_path / "gone.json")


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    path = written(tmp_path, VERSION_1)
    lst.load_model(path)
    with path.open("r+b") as file:
        file.truncate(8 * MOST_BYTES)
    tracemalloc.start()
    with pytest.raises(lst.InputError, match="over the 16 MiB"):
        lst.load_model(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * MOST_BYTES


PLACES = [(key,) for key in VERSION_1] + [
    (key, inner) for key in ("feature_settings", "scaling", "rule") for inner in VERSION_1[key]
]
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("kind"), inner))


@settings(max_examples=150)
@given(st.sampled_from(PLACES), VALUES)
def test_any_value_in_any_place_loads_or_is_refused_by_name(tmp_path_factory, place, value):
    document = json.loads(json.dumps(VERSION_1))
    (document[place[0]] if place[1:] else document)[place[-1]] = value
    try:
        outcome = str(lst.load_model(written(tmp_path_factory.getbasetemp(), document)).method)
    except lst.InputError as error:
        outcome = str(error)
    assert outcome == "impst-paper" or "Müller's model.json" in outcome
