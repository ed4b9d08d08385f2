"""Model files that a release saved load whole, and apply."""

import json
from pathlib import Path

import numpy as np
import pytest

import lesion_self_train as lst
from lesion_self_train.phantom import breast_phantom


@pytest.mark.parametrize("method", ["impst", "impst-paper"])
def test_a_model_of_format_1_loads_whole_and_applies(method, tmp_path):
    path = Path(__file__).with_name(f"model-1-{method}.json")
    stored, model = json.loads(path.read_text("utf-8")), lst.load_model(path)
    assert (model.method, model.channels, model.feature_settings) == (method, 3, stored["feature_settings"])
    model.save(tmp_path / "again.json")
    parameters = lst.load_model(tmp_path / "again.json").predictor.parameters()
    for group, key in (("scaling", "scaling"), ("discriminant", "rule")):
        for name in stored[key].keys() - {"kind"}:
            np.testing.assert_array_equal(parameters[f"{group}.{name}"], np.float32(stored[key][name]))
    patient = breast_phantom(3)
    assert lst.score(model.apply(patient.images, patient.roi).mask, patient.truth).dice > 0.7
