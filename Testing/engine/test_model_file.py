"""The model file: each version opens, and anything else is refused by name."""

import json
import pickle
import tracemalloc
from base64 import b64encode

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import lesion_self_train as lst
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


def encoded(numbers):
    return {"shape": list(np.shape(numbers)), "float32": b64encode(np.array(numbers, "<f4").tobytes()).decode()}


PARAMETERS = {
    "scaling.centre": encoded([0.5] * 39),
    "scaling.weight": encoded([1] * 39),
    "discriminant.weights": encoded([20] + [0] * 38),
    "discriminant.bias": encoded(0),
}
HEADER = {key: VERSION_1[key] for key in ("format", "method", "channels", "feature_settings")}
VERSION_2 = HEADER | {"version": 2, "parameters": PARAMETERS}


def with_bias(entry):
    return VERSION_2 | {"parameters": PARAMETERS | {"discriminant.bias": entry}}


def written(folder, document):
    path = folder / "Müller's model.json"
    path.write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
    return path


@pytest.mark.parametrize("document", [VERSION_1, VERSION_2], ids=["1", "2"])
def test_each_format_version_opens_and_is_saved_as_the_latest(make, dice, tmp_path, document):
    case, model = make.case(), lst.load_model(written(tmp_path, document))
    assert dice(model.apply(case.images, case.roi), case) > 0.95
    model.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == VERSION_2


def test_the_file_holds_118_numbers_however_much_it_learnt_from(make, tmp_path):
    cases = [make.case(seed) for seed in range(3)]
    lst.train(cases, [make.case(4)], method="impst-paper", window=np.int64(7)).save(tmp_path / "model.json")
    document = json.loads((tmp_path / "model.json").read_text())
    assert document.keys() == VERSION_2.keys()
    assert sum(np.prod(entry["shape"]) for entry in document["parameters"].values()) == 3 * 39 + 1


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
    "newer": (VERSION_1 | {"version": 3}, "update"),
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
    "declared size": (with_bias({"shape": [10**6, 10**6], "float32": "AAAAAA=="}), "cannot be used"),
    "not base64": (with_bias({"shape": [], "float32": "AA*AAAA=="}), "cannot be used"),
    "infinite": (with_bias(encoded(np.inf)), "out of range"),
    "extra axis": (with_bias(encoded([0])), "wrong shape"),
    "no rule of a known kind": (VERSION_1 | {"rule": {"kind": "oracle"}}, "unknown kind"),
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


PLACES = [
    *((VERSION_1, key) for key in VERSION_1),
    *((VERSION_1, key, inner) for key in ("feature_settings", "scaling", "rule") for inner in VERSION_1[key]),
    (VERSION_2, "parameters"),
    (VERSION_2, "parameters", "scaling.centre"),
    *((VERSION_2, "parameters", "discriminant.bias", key) for key in ("shape", "float32")),
]
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("kind"), inner))


@settings(max_examples=150)
@given(st.sampled_from(PLACES), VALUES)
@example((VERSION_1, "rule", "bias"), 0.5)
def test_any_value_in_any_place_loads_or_is_refused_by_name(tmp_path_factory, place, value):
    original, *path, key = place
    part = document = json.loads(json.dumps(original))
    for step in path:
        part = part[step]
    part[key] = value
    try:
        outcome = str(lst.load_model(written(tmp_path_factory.getbasetemp(), document)).method)
    except lst.InputError as error:
        outcome = str(error)
    harmless = key == "bias" and isinstance(value, float) and abs(value) < 1e6
    assert outcome == "impst-paper" or (not harmless and "Müller's model.json" in outcome)
