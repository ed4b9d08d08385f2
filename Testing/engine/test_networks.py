"""The review's networks: trained with PyTorch, and applied without it."""

import json
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train import methods
from lesion_self_train.baselines import multi_view
from lesion_self_train.baselines import weights as shared
from lesion_self_train.baselines.augmentation import rescanned, warped
from lesion_self_train.baselines.parameters import grouped
from lesion_self_train.baselines.weights import padded_weights, with_more_inputs
from lesion_self_train.cache import Cache
from lesion_self_train.impst.opinion import look, patch_of
from lesion_self_train.methods import METHODS, methods_named
from lesion_self_train.network.stock import LESION_2D, LESION_3D
from lesion_self_train.network.unet import UNet
from lesion_self_train.progress import silent

NETWORKS = [name for name, method in METHODS.items() if method.needs_torch]
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="training needs the extra networks")


def train(cases, **settings):
    """PyTorch's threads spin while they wait, which is very slow on a busy machine."""
    return lst.train(cases, threads=1, **settings)


def probability(result):
    return sitk.GetArrayFromImage(result.probability)


def applied(model, case):
    return model.apply(case.images, case.roi if model.needs_roi else None)


def generous(case):
    """As drawn by a group that leaves a margin around each lesion."""
    return replace(case, truth=sitk.BinaryDilate(case.truth, [3, 3, 0]))


@pytest.mark.parametrize("method", NETWORKS)
def test_without_pytorch_one_sentence_says_how_to_get_it(make, monkeypatch, method):
    monkeypatch.setattr(methods, "find_spec", lambda name: None)
    cure = r'^Training .* needs PyTorch; run: pip install "lesion-self-train\[networks\]"$'
    with pytest.raises(lst.InputError, match=cure):
        train(make.case(), method=method)
    with pytest.raises(lst.InputError, match=cure):
        lst.compare({"a": make.case(), "b": make.case(1)}, ["impst", method])
    assert METHODS[method] not in methods_named(["all"])


@pytest.mark.parametrize(("stock", "slices"), [(LESION_2D, 0), (LESION_3D, 9)], ids=["2d", "3d"])
def test_a_unet_model_with_the_stock_weights_is_the_default_method(make, tmp_path, stock, slices):
    weights = grouped(f"unet-{stock.unet.dimensions}d", padded_weights(stock.weights, with_more_inputs(stock.unet, 2)))
    features = train(make.case(), method="bayes").feature_settings
    lst.Model("unet", 2, features, METHODS["unet"].load_learner().restored(weights, 2)).save(tmp_path / "model.json")
    model, case = lst.load_model(tmp_path / "model.json"), make.case(slices=slices)
    images = [case.images, make.case(contrast=-30, slices=slices).images]
    assert probability(model.apply(images, seeds=case.seeds)) == pytest.approx(
        probability(lst.segment(images, case.seeds)), abs=1e-3
    )
    other = make.case(slices=9 - slices)
    with pytest.raises(lst.InputError, match=f"trained on {stock.unet.dimensions}D images"):
        model.apply([other.images] * 2, other.roi)
    with pytest.raises(lst.InputError, match="cannot search a whole image"):
        model.apply(images, seeds=case.seeds, scope="all")
    with pytest.raises(lst.InputError, match=r"trained on 2 channel\(s\) and got 1"):
        model.apply(case.images, case.roi)
    document = json.loads((tmp_path / "model.json").read_text())
    (tmp_path / "model.json").write_text(json.dumps(document | {"channels": 3}))
    with pytest.raises(lst.InputError, match="wrong shape"):
        lst.load_model(tmp_path / "model.json")


def test_a_model_brings_its_own_architecture_within_limits(make):
    def restored(widths, depths):
        layers = dict(UNet(2, LESION_2D.unet.inputs + 1, widths, depths).layers())
        shapes = layers | {f"{name}.bias": shape[1:] for name, shape in layers.items()}
        weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        return METHODS["unet"].load_learner().restored(grouped("unet-2d", weights), 1)

    assert (restored((4, 6), (0, 3)).unet.widths, restored((4, 6), (0, 3)).unet.depths) == ((4, 6), (0, 3))
    for widths, depths, limit in (
        ((4,) * 5, (1,) * 5, "1 to 4"),
        ((257,), (0,), "256 channels"),
        ((4,), (5,), "4 blocks"),
    ):
        with pytest.raises(ValueError, match=limit):
            restored(widths, depths)


@pytest.fixture(scope="module")
def generous_unet(make):
    return train([generous(make.case(seed)) for seed in range(1, 13)], method="unet", steps=50)


@needs_torch
def test_a_unet_model_follows_how_its_group_draws_from_a_box_a_click_and_a_correction(make, dice, generous_unet):
    case = generous(make.case())
    assert dice(applied(generous_unet, case), case) > dice(lst.segment(case.images, roi=case.roi), case) + 0.03
    seeds = np.zeros((64, 72))
    seeds[31, 34] = 1
    clicked = generous_unet.apply(case.images, seeds=make.image(seeds))
    assert dice(clicked, case) > dice(lst.segment(case.images, make.image(seeds)), case) + 0.03
    seeds[31, 22] = 2
    corrected = generous_unet.apply(case.images, seeds=make.image(seeds), previous=clicked.mask)
    assert (clicked.mask[22, 31], corrected.mask[22, 31]) == (1, 0)
    assert dice(corrected, case) > 0.8


@needs_torch
def test_one_case_moves_the_weights_a_fifth_of_the_way(make):
    """Adam's first step moves each weight by the learning rate."""
    moved = train(make.case(), method="unet", steps=1).predictor.weights["output"] - LESION_2D.weights["output"]
    assert np.abs(moved).max() == pytest.approx(5e-4 / 5, rel=0.01)


@needs_torch
def test_a_trained_network_is_applied_without_pytorch(make, generous_unet, tmp_path):
    case = make.case()
    generous_unet.save(tmp_path / "model.json")
    sitk.WriteImage(case.images, tmp_path / "image.nrrd")
    script = f"""
import sys; sys.modules["torch"] = None; sys.path.insert(0, {str(Path(lst.__file__).parents[1])!r})
import SimpleITK as sitk, lesion_self_train as lst
del sys.modules["torch"]
image = sitk.ReadImage("image.nrrd")
print(lst.load_model("model.json").apply(image, image * 0 + 1).crop_mask.array.sum())
print(*(name in sys.modules for name in ("torch", "sklearn.ensemble")))
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    expected = generous_unet.apply(case.images, case.images * 0 + 1).crop_mask.array.sum()
    assert run.stdout.split() == [str(expected), "False", "False"]


@needs_torch
def test_a_unet_learns_from_each_channel_and_mirrors_it_with_the_other_inputs(make, generous_unet):
    assert np.abs(generous_unet.predictor.parameters()["unet-2d.down0"][LESION_2D.unet.inputs]).min() > 0
    case = make.case()
    crop, seeds = lst.Segmenter(case.images, case.roi).prepared(None)
    flipped = replace(crop, channels=crop.channels[..., ::-1], inside=crop.inside[..., ::-1], cache=Cache())
    mirrored, plain = (
        look(each, patch_of(each, seeds), generous_unet.estimator.network, each is crop) for each in (crop, flipped)
    )
    assert mirrored == pytest.approx(plain[..., ::-1], abs=1e-3)


def test_a_unet_model_chooses_its_own_crop_within_a_box(make):
    def crop_width(bias):
        weights = padded_weights(LESION_2D.weights, with_more_inputs(LESION_2D.unet, 1))
        weights = grouped("unet-2d", weights | {"output.bias": weights["output.bias"] + bias})
        model = lst.Model("unet", 1, features, METHODS["unet"].load_learner().restored(weights, 1))
        return model.apply(wide, wide * 0 + 1).crop_grid.shape[2]

    features = train(make.case(), method="bayes").feature_settings
    wide = sitk.ConstantPad(make.case().images, [40, 40], [40, 40], 200)
    assert crop_width(0) < 90
    assert crop_width(99) == wide.GetWidth()  # to this network everything is lesion


def test_each_view_s_answer_comes_back_in_place():
    def first_channel(weights, inputs):
        return inputs[..., LESION_2D.unet.inputs]

    channels = np.random.default_rng(0).random((1, 8, 8, 8), np.float32)
    logits = multi_view._view_logits(first_channel, {}, channels, np.ones(3, np.float32), silent)
    assert logits == pytest.approx(np.stack([shared.standardised(channels)[0]] * 3, -1))


def test_augmentation_moves_the_truth_with_the_image_and_keeps_the_lesion_bright(make):
    random = np.random.default_rng(0)
    truth = sitk.GetArrayFromImage(make.case().truth)[np.newaxis].astype(np.float32)
    image, moved = warped(np.stack([0.2 + 0.6 * truth, truth]), random)
    assert 0.02 < np.abs(moved - truth).mean() < 0.2
    assert image == pytest.approx(0.2 + 0.6 * moved, abs=1e-5)
    (changed,) = rescanned(image[np.newaxis], random)
    assert 0.8 < np.corrcoef(changed.ravel(), image.ravel())[0, 1] < 0.999


@needs_torch
def test_the_fused_views_outline_a_nodule(make, dice, tmp_path):
    case, *labelled = (make.case(seed, slices=9) for seed in range(3))
    train(labelled, method="multi-view", steps=30).save(tmp_path / "model.json")
    model = lst.load_model(tmp_path / "model.json")
    assert dice(applied(model, case), case) > 0.85
    assert np.abs(model.predictor.parameters()["fusion.weights"]).min() > 0.01


@needs_torch
def test_the_location_sensitive_network_tells_equal_spots_apart_by_their_place(make, tmp_path):
    rows, columns = np.indices((128, 128)) - 64

    def head(seed):
        random = np.random.default_rng(seed)
        front, back = (np.hypot(rows - row, columns - random.integers(-15, 15)) < 4 for row in (-28, 28))
        values = 100 * (np.hypot(rows, columns) < 60) + 60 * (front | back)
        return lst.Case(make.image(random.normal(values, 4)), truth=make.image(front)), front, back

    train([head(seed)[0] for seed in range(1, 5)], method="location-unet", steps=100, from_scratch=True).save(
        tmp_path / "model.json"
    )
    model, (case, front, back) = lst.load_model(tmp_path / "model.json"), head(0)
    found = probability(model.apply(case.images))
    assert found[back].mean() < 0.3 < 0.6 < found[front].mean()
    with pytest.raises(lst.InputError, match="leave the box out"):
        model.apply(case.images, make.image(abs(rows) < 40))


@needs_torch
@pytest.mark.parametrize("method", NETWORKS)
def test_training_repeats_itself_and_obeys_each_option(make, method):
    def weights(**options):
        parameters = train(make.case(), method=method, **{"steps": 2} | options).predictor.parameters()
        return np.concatenate([array.ravel() for array in parameters.values()])

    usual = weights()
    assert np.array_equal(usual, weights())
    for option in ({"steps": 3}, {"loss": "jaccard"}):
        assert 0 < np.median(np.abs(weights(**option) - usual)) < 1e-3
    assert np.median(np.abs(weights(from_scratch=True) - usual)) > 1e-2


@needs_torch
@pytest.mark.parametrize("method", NETWORKS)
def test_training_shows_progress_and_can_be_cancelled(make, method):
    fractions = []

    def cancel(fraction, step):
        fractions.append(fraction)
        if step == "Training" and len(fractions) > 3:
            raise lst.CancelledError

    with pytest.raises(lst.CancelledError):
        train(make.case(), method=method, progress=cancel)
    assert fractions[0] < fractions[-2] < fractions[-1] < 0.1


@needs_torch
@pytest.mark.parametrize("shape", [(1, 9), (3, 3), (2, 4, 5)], ids=str)
@pytest.mark.parametrize("method", NETWORKS)
def test_a_tiny_noiseless_image_gives_numbers(make, method, shape):
    values = np.zeros(shape)
    values.flat[3:6] = 1
    case = lst.Case(make.image(values), roi=make.image(np.ones(shape)), truth=make.image(values))
    found = probability(applied(train(case, method=method, steps=1), case))
    assert 0 <= found.min() <= found.max() <= 1


@needs_torch
def test_the_jaccard_loss_follows_its_formula():
    import torch

    from lesion_self_train.baselines.training.loop import jaccard_loss

    logit, truth = torch.tensor([[99.0, 0, -99, 0]]), torch.tensor([[1.0, 1, 1, 0]])
    assert jaccard_loss(logit, truth).item() == pytest.approx(1 - (1.5 + 1) / (1.5 + 3 - 1.5 + 1))


@needs_torch
def test_cases_that_cannot_be_trained_on_together_are_refused(make, monkeypatch):
    with pytest.raises(lst.InputError, match="Some cases are 2D and some 3D"):
        train([make.case(), make.case(slices=9)], method="unet")
    monkeypatch.setattr(shared, "MOST_TRAINING_BYTES", 40_000)
    with pytest.raises(lst.InputError, match="use fewer of them"):
        train([make.case()] * 3, method="unet")


@needs_torch
def test_the_networks_are_compared_like_any_method(make):
    study = lst.compare({str(seed): make.case(seed) for seed in range(2)}, "networks", steps=2, threads=1)
    assert [record.problem for record in study.records] == [""] * 8
    assert study.mean_and_sd("unet", "dice")[0] > 0.8
