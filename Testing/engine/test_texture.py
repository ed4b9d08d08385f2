"""The texture maps against the formulas, worked out window by window, and against IBSI's figures."""

import csv
import os
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

import lesion_self_train as lst
from lesion_self_train.features.names import COOCCURRENCE, TEXTURE_FEATURES
from lesion_self_train.features.texture import Texture, texture_map
from lesion_self_train.image.grid import Grid
from lesion_self_train.image.volume import Volume


def entropy(shares):
    shares = shares[shares > 0]
    return -(shares * np.log2(shares)).sum()


def statistics_of(x):
    d = x - x.mean()
    variance = (d**2).mean() if np.ptp(x) else 0
    return {
        "mean": x.mean(),
        "variance": variance,
        "standard_deviation": variance**0.5,
        "absolute_deviation": np.abs(d).mean(),
        "skewness": (d**3).mean() / variance**1.5 if variance else 0,
        "kurtosis": (d**4).mean() / variance**2 - 3 if variance else 0,
    }


def cooccurrence_of(grey, directions, levels):
    p = np.zeros((levels, levels))
    for (at, level), step in product(grey.items(), directions):
        if (other := grey.get(tuple(np.add(at, step)))) is not None:
            p[level, other] += 1
    p = (p + p.T) / (2 * p.sum())
    i, j = np.indices(p.shape) + 1
    k, px, mean = np.abs(i - j), p.sum(axis=1), (p * i).sum()
    variance = (p * (i - mean) ** 2).sum()
    hx, hxy = entropy(px), entropy(p)
    used = px > 0
    q = (p[used][:, used] / px[used, None]) @ (p[used][:, used] / px[used]).T
    flat = used.sum() == 1
    return {
        "energy": (p**2).sum(),
        "entropy": hxy,
        "dissimilarity": (p * k).sum(),
        "contrast": (p * k**2).sum(),
        "inverse_difference": (p / (1 + k)).sum(),
        "correlation": 1 if flat else (p * (i - mean) * (j - mean)).sum() / variance,
        "homogeneity": (p / (1 + k**2)).sum(),
        "autocorrelation": (p * i * j).sum(),
        "cluster_shade": (p * (i + j - 2 * mean) ** 3).sum(),
        "cluster_prominence": (p * (i + j - 2 * mean) ** 4).sum(),
        "maximum_probability": p.max(),
        "sum_of_squares": variance,
        "sum_average": (p * (i + j)).sum(),
        "sum_variance": (p * (i + j - 2 * mean) ** 2).sum(),
        "sum_entropy": entropy(np.bincount((i + j).ravel(), p.ravel())),
        "difference_variance": (p * (k - (p * k).sum()) ** 2).sum(),
        "difference_entropy": entropy(np.bincount(k.ravel(), p.ravel())),
        "information_correlation_1": 0 if flat else (hxy - 2 * hx) / hx,
        "information_correlation_2": np.sqrt(max(0, 1 - np.exp(-2 * (2 * hx - hxy)))),
        "maximal_correlation_coefficient": 1 if flat else np.sqrt(abs(np.sort(np.linalg.eigvals(q).real)[-2])),
        "inverse_difference_normalized": (p / (1 + k / levels)).sum(),
        "inverse_difference_moment_normalized": (p / (1 + (k / levels) ** 2)).sum(),
    }


def run_length_of(grey, directions):
    runs = []
    for ((z, y, x), level), (dz, dy, dx) in product(grey.items(), directions):
        if grey.get((z - dz, y - dy, x - dx)) != level:
            length = 1
            while grey.get((z + length * dz, y + length * dy, x + length * dx)) == level:
                length += 1
            runs.append((level + 1, length))
    i, j = np.transpose(runs)
    return {
        "short_run_emphasis": (1 / j**2).mean(),
        "long_run_emphasis": (j**2).mean(),
        "gray_level_nonuniformity": (np.bincount(i) ** 2).sum() / len(runs),
        "run_length_nonuniformity": (np.bincount(j) ** 2).sum() / len(runs),
        "run_percentage": len(runs) / (len(grey) * len(directions)),
        "low_gray_level_run_emphasis": (1 / i**2).mean(),
        "high_gray_level_run_emphasis": (i**2).mean(),
        "short_run_low_gray_level_emphasis": (1 / (i * j) ** 2).mean(),
        "short_run_high_gray_level_emphasis": ((i / j) ** 2).mean(),
        "long_run_low_gray_level_emphasis": ((j / i) ** 2).mean(),
        "long_run_high_gray_level_emphasis": ((i * j) ** 2).mean(),
    }


def by_brute_force(values, voxel, options):
    reach = np.array([options.window_3d, 1, 1]) * (options.window // 2)
    window = values[tuple(slice(max(0, at - r), at + r + 1) for at, r in zip(voxel, reach, strict=True))].astype(float)
    present = np.isfinite(window)
    grey = {tuple(at): min(int(window[tuple(at)] * options.levels), options.levels - 1) for at in np.argwhere(present)}
    directions = [d for d in product((-1, 0, 1), repeat=3) if d > (0, 0, 0) and (options.window_3d or not d[0])]
    matrices = cooccurrence_of(grey, directions, options.levels) | run_length_of(grey, directions)
    return statistics_of(window[present]) | matrices


def assert_matches_brute_force(values, options, voxels):
    maps = Texture(values, TEXTURE_FEATURES, options).everywhere()
    assert np.isfinite(maps).all()
    for voxel in voxels:
        found = dict(zip(TEXTURE_FEATURES, maps[:, *voxel].tolist(), strict=True))
        expected = by_brute_force(values, voxel, options)
        # Cubes of up to 2 * levels cancel in the shade, and float32 keeps seven digits of them.
        assert found.pop("cluster_shade") == pytest.approx(expected.pop("cluster_shade"), abs=1e-5 * options.levels**3)
        assert found == pytest.approx(expected, rel=1e-4, abs=2e-5)


@pytest.mark.parametrize("window_3d", [False, True])
@pytest.mark.parametrize("window", [3, 5, 7, 9, 11])
@settings(max_examples=5, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**16), levels=st.sampled_from([2, 5, 8, 16, 32]), spread=st.sampled_from([1, 0.4, 0.1, 0]))
def test_random_and_flat_windows(window, window_3d, seed, levels, spread):
    random = np.random.default_rng(seed)
    shape = (window if window_3d else 2, window + 2, window + 1)
    values = (random.random(shape) * spread + random.random() * (1 - spread)).astype(np.float32)
    voxels = [tuple(size // 2 for size in shape), (0, 0, 0), tuple(random.integers(shape))]
    assert_matches_brute_force(values, lst.Settings(window=window, window_3d=window_3d, levels=levels), voxels)


@pytest.mark.parametrize("levels", [8, 32])
def test_an_image_of_several_tiles_with_every_number_of_levels_in_a_window(levels):
    random = np.random.default_rng(0)
    values = (random.random((1, 350, 400)) * np.linspace(0, 1, 400)).astype(np.float32)
    options = lst.Settings(levels=levels)
    tiles = Texture(values, TEXTURE_FEATURES, options).tiles()
    assert len(tiles) > 1
    corners = [corner for tile in tiles for corner in product(*({span.start, span.stop - 1} for span in tile))]
    assert_matches_brute_force(values, options, [*corners, *random.integers(values.shape, size=(300, 3))])


@pytest.mark.parametrize("window_3d", [False, True])
def test_flat_patches_of_each_level_beside_edges_and_gaps(window_3d):
    patches = (np.arange(8, dtype=np.float32).reshape(1, 2, 4) + 0.5) / 8
    values = np.kron(patches, np.ones((5, 7, 7), np.float32))
    values[2, 1, 1] = np.nan
    voxels = [(2, row, column) for row in (0, 3, 6, 10) for column in range(0, 28, 2)]
    assert_matches_brute_force(values, lst.Settings(window_3d=window_3d), voxels)


def test_a_voxel_without_neighbours_has_the_matrix_of_a_flat_window():
    flat = np.full((1, 9, 9), 0.7, np.float32)
    alone = np.full_like(flat, np.nan)
    alone[0, 4, 4], alone[0, 0, :2] = 0.7, (0, 1)
    expected, found = (Texture(values, COOCCURRENCE, lst.Settings()).everywhere() for values in (flat, alone))
    np.testing.assert_allclose(found[:, 0, 4, 4], expected[:, 0, 4, 4], atol=1e-6)
    assert not found[:, np.isnan(alone)].any()


def test_maximal_correlation_of_sparse_matrices_whose_pivots_can_be_zero():
    lines = np.random.default_rng(4).integers(0, 15, (1500, 1, 7))
    lines[0] = 7, 9, 8, 7, 7, 4, 12
    values, options = ((lines + 0.5) / 15).astype(np.float32), lst.Settings(window=7, levels=15)
    name = "maximal_correlation_coefficient"
    expected = [by_brute_force(values, (line, 0, 3), options)[name] for line in range(len(lines))]
    np.testing.assert_allclose(Texture(values, (name,), options).everywhere()[0, :, 0, 3], expected, atol=2e-5)


def test_a_feature_is_the_same_alone_as_among_the_others():
    image = sitk.GetImageFromArray(np.random.default_rng(3).random((2, 12, 11)))
    for name, expected in lst.texture_features(image).items():
        for names in ([name], [name, name]):
            np.testing.assert_array_equal(lst.texture_features(image, names)[name], expected)


def test_missing_voxels_count_nowhere():
    random = np.random.default_rng(1)
    values = random.random((3, 9, 9), np.float32)
    values[random.random(values.shape) < 0.2] = np.nan
    assert_matches_brute_force(values, lst.Settings(window_3d=True), np.argwhere(np.isfinite(values))[::20])


def test_maps_are_named_shaped_like_the_image_and_the_same_on_any_number_of_threads():
    image = sitk.GetImageFromArray(np.random.default_rng(2).integers(0, 4000, (400, 410), np.int16))
    serial, parallel = (lst.texture_features(image, threads=threads) for threads in (1, 3))
    assert len(serial) == 39
    for name, values in serial.items():
        assert (values.shape, values.dtype) == ((400, 410), np.float32)
        np.testing.assert_array_equal(values, parallel[name])


@pytest.mark.parametrize("window_3d", [False, True])
def test_a_voxel_has_the_same_value_with_any_box(window_3d):
    values = np.random.default_rng(5).normal(100, 5, (9, 30, 30))
    values[:, :8] += 900
    image, box = Volume.of(sitk.GetImageFromArray(values)), np.s_[3:4, 9:20, 0:10]
    whole, part = (texture_map(image, "contrast", roi, window_3d=window_3d) for roi in (None, image.grid.cropped(box)))
    assert part.array.any()
    np.testing.assert_array_equal(part.array, whole.array[box])
    np.testing.assert_array_equal(whole.array, lst.texture_features(image, window_3d=window_3d)["contrast"])


def test_maps_that_cannot_fit_in_memory_are_refused_at_once():
    endless = np.broadcast_to(np.float32(0), (3000, 4096, 4096))
    with pytest.raises(lst.InputError, match="39 texture maps of 50,331,648,000 voxels need 7851"):
        lst.texture_features(Volume(endless, Grid(endless.shape, np.eye(4))), grey_range=(0, 1))


def test_an_unknown_feature_is_named():
    with pytest.raises(lst.InputError, match="no texture feature 'gloss'"):
        lst.texture_features(sitk.Image(4, 4, sitk.sitkUInt8), ["gloss"])


IBSI_NAMES = {
    "Mean intensity": "mean",
    "Intensity variance": "variance",
    "Intensity skewness": "skewness",
    "(Excess) intensity kurtosis": "kurtosis",
    "Intensity-based mean absolute deviation": "absolute_deviation",
    "Joint maximum": "maximum_probability",
    "Joint variance": "sum_of_squares",
    "Joint entropy": "entropy",
    "Angular second moment": "energy",
    "Normalised inverse difference": "inverse_difference_normalized",
    "Inverse difference moment": "homogeneity",
    "Normalised inverse difference moment": "inverse_difference_moment_normalized",
}


def our_name(ibsi_name):
    spelled = ibsi_name.lower().replace("grey", "gray").replace("runs", "run").replace("-", "").replace(" ", "_")
    return IBSI_NAMES.get(ibsi_name, spelled)


@pytest.mark.skipif("IBSI_PHANTOM" not in os.environ, reason="IBSI_PHANTOM names no folder with IBSI's digital phantom")
@pytest.mark.parametrize(("aggregations", "count"), [(["2D, slice-merged"], 32), (["3D, merged", "3D volume"], 37)])
def test_ibsi_digital_phantom(aggregations, count):
    folder = Path(os.environ["IBSI_PHANTOM"])
    image, mask = (sitk.GetArrayFromImage(sitk.ReadImage(folder / f"{name}.nrrd")) for name in ("image", "truth"))
    masked = sitk.GetImageFromArray(np.where(mask, image, np.nan))
    maps = lst.texture_features(masked, window=9, levels=6, window_3d=len(aggregations) > 1)
    with (folder / "reference_values.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["aggregation"] in aggregations]
    published = {our_name(row["feature"]): float(row["value"]) for row in rows if our_name(row["feature"]) in maps}
    assert len(published) == count
    # The window covers the whole slice or phantom; IBSI averages the slices and gives three digits.
    assert {name: maps[name][:, 1, 1].mean() for name in published} == pytest.approx(published, rel=5e-3)
