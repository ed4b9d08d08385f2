"""What the default method promises, on shapes whose truth is plain."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage as ndi

import lesion_self_train as lst
from lesion_self_train import limits
from lesion_self_train.phantom import breast_phantom
from lesion_self_train.result import Block

from .shapes import CENTRE, SHAPE, ball, box, dice, found, image, scan, strokes


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_one_slice_in_any_plane_gives_a_whole_bright_or_dark_lesion(axis, sign):
    assert dice(found(sign * scan(ball()), strokes(axis=axis)), ball()) > 0.93


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_breast_phantom_from_one_slice_and_no_box(seed):
    phantom = breast_phantom(seed)
    mask, truth = (
        sitk.GetArrayFromImage(part) > 0 for part in (lst.segment(phantom.phases, phantom.strokes).mask, phantom.truth)
    )
    assert dice(mask, truth) > 0.82
    assert ndi.distance_transform_edt(~truth, phantom.truth.GetSpacing()[::-1])[mask].max() < 15


@pytest.mark.parametrize("seed", [1, 7])
def test_a_click_on_a_dull_core_gives_the_mass_and_not_the_gland(seed):
    phantom = breast_phantom(seed)
    truth = sitk.GetArrayFromImage(phantom.truth) > 0
    index, row, column = np.argwhere(truth).mean(axis=0).round().astype(int).tolist()
    click = phantom.truth * 0
    click[column - 1 : column + 2, row - 1 : row + 2, index] = 1
    assert dice(sitk.GetArrayFromImage(lst.segment(phantom.images, click).mask) > 0, truth) > 0.8


@pytest.mark.parametrize(("kept", "roi"), [((1,), None), ((1,), box()), ((2,), box()), ((), box())])
def test_it_works_from_whatever_is_given(kept, roi):
    seeds = strokes() * np.isin(strokes(), kept)
    assert dice(found(scan(ball()), seeds if kept else None, roi), ball()) > 0.9


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_box_drawn_flat_on_one_slice_leaves_the_depth_open(axis):
    long = ball(radius=np.where(np.arange(3) == axis, 19, 9))
    flat = box(13) & (np.indices(SHAPE)[axis] == CENTRE[axis])
    assert dice(found(scan(long), None, flat), long) > 0.9


def test_a_box_alone_finds_a_lesion_off_its_centre():
    lesion = ball((18, 21, 39), 7)
    assert dice(found(scan(lesion), None, box(18)), lesion) > 0.9


def test_the_crop_grows_until_a_long_lesion_fits():
    shape = (130, 40, 40)
    rod = ball((65, 20, 20), (55, 7, 7), shape)
    assert dice(found(scan(rod), strokes((65, 20, 20), 7, shape=shape)), rod) > 0.88


def test_a_small_dab_alone_finds_a_large_lesion():
    large = ball(radius=20)
    assert dice(found(scan(large), ball(radius=1.5).astype(np.uint8)), large) > 0.9


@pytest.mark.parametrize("boxed", [False, True])
def test_small_lesions_far_apart_are_each_seen_at_their_own_scale(boxed):
    shape, centres = (40, 160, 160), [(8, 20, 20), (30, 140, 135)]
    truth = sum(ball(centre, 4, shape) for centre in centres) > 0
    seeds = sum(strokes(centre, 4, shape=shape) for centre in centres)
    assert (
        dice(found(scan(truth | ball((20, 80, 80), 4, shape)), seeds, np.ones(shape, bool) if boxed else None), truth)
        > 0.85
    )


def test_the_lesion_may_show_in_any_channel():
    assert dice(found([scan(np.zeros(SHAPE), seed=1), scan(ball())], strokes()), ball()) > 0.93


def test_a_colour_photograph_whose_lesion_is_no_darker():
    disc = ball()[24]
    photograph = np.stack([scan(1.2 + sign * 0.4 * disc, seed=sign + 1) for sign in (1, -1, 0)], axis=-1).astype(
        np.uint8
    )
    result = lst.segment(image(photograph, isVector=True), image(strokes()[24]))
    assert result.mask.GetDimension() == result.probability.GetDimension() == 2
    assert dice(sitk.GetArrayFromImage(result.mask) > 0, disc) > 0.93


@pytest.mark.parametrize("slices", [1, 2, 3])
def test_a_stack_thinner_than_the_window(slices):
    part = slice(24, 24 + slices)
    assert dice(found(scan(ball())[part], strokes()[part]), ball()[part]) > 0.9


@pytest.mark.parametrize("padding", [np.nan, np.inf, -3024])
def test_missing_and_padded_voxels_do_no_harm(padding):
    values = scan(ball())
    values[:, :, :19] = padding
    result = lst.segment(image(values), image(strokes() * (np.arange(SHAPE[2]) > 19)))
    assert dice(sitk.GetArrayFromImage(result.mask) > 0, ball()) > 0.93
    assert np.isfinite(sitk.GetArrayFromImage(result.probability)).all()


def test_strokes_are_obeyed_against_the_image_and_past_the_box():
    seeds = strokes()
    seeds[24, 28, 32:52], seeds[24, 22, 32] = 1, 2
    mask = found(scan(ball()), seeds, box())
    assert mask[seeds == 1].all()
    assert not mask[seeds == 2].any()
    assert dice(mask, ball()) > 0.88


def test_a_dab_removes_a_touching_neighbour_in_depth_and_spares_the_rest():
    neighbour = ball((24, 28, 45), 5) & ~ball()
    values, seeds = scan(ball() | neighbour), strokes(axis=2)
    assert found(values, seeds)[neighbour].mean() > 0.5
    seeds[24][ball((24, 28, 46), 3)[24]] = 2
    mask = found(values, seeds)
    assert mask[neighbour].mean() < 0.2
    assert mask[ball()].mean() > 0.93


def test_a_finished_segment_is_left_alone_and_teaches_nothing():
    finished = ball((24, 28, 47), 7) & ~ball()
    result = lst.Segmenter(image(scan(ball() | finished))).segment(image(strokes(axis=2)), excluded=image(finished))
    mask = sitk.GetArrayFromImage(result.mask) > 0
    assert not mask[finished].any()
    assert dice(mask, ball()) > 0.92


def test_strokes_that_all_lie_on_a_finished_segment_invent_no_lesion():
    with pytest.raises(lst.InputError, match="paint on the next lesion"):
        lst.Segmenter(image(scan(ball()))).segment(image(strokes()), excluded=image(ball()))


def test_a_dab_deep_in_a_saturated_lesion_is_not_taken_for_a_flat_image():
    large = ball(radius=20)
    assert dice(found(255 * large.astype(np.uint8), ball(radius=1).astype(np.uint8)), large) > 0.93


def test_a_tissue_painted_in_padding_does_not_stop_the_lesion():
    values, seeds = (np.pad(array, [(0, 0), (0, 0), (40, 0)]) for array in (scan(1 + ball()), strokes()))
    seeds[24, 27:30, 4:7] = 3
    assert dice(found(values, seeds)[:, :, 40:], ball()) > 0.93


def test_a_necrotic_core_is_filled():
    seeds = 2 * (strokes() == 2).astype(np.uint8)
    seeds[24][(ball(radius=8.5) & ~ball(radius=7))[24]] = 1
    assert found(scan(ball() & ~ball(radius=5)), seeds)[ball(radius=5)].all()


@pytest.mark.parametrize("with_model", [False, True])
def test_further_tissues_come_back_under_their_own_labels(with_model):
    cyst = ball((24, 28, 52), 7)
    seeds = np.where(cyst, 0, strokes()).astype(np.uint8)
    seeds[24][ball((24, 28, 52), 3)[24]] = 5
    values = image(scan(ball() * 1.0 - cyst))
    estimator = lst.train(lst.Case(values, image(strokes())), method="bayes").estimator if with_model else None
    labels = sitk.GetArrayFromImage(lst.Segmenter(values).segment(image(seeds), estimator=estimator).labels)
    assert set(np.unique(labels)) == {1, 2, 5}
    assert dice(labels == 1, ball()) > (0.7 if with_model else 0.88)
    assert dice(labels == 5, cyst) > 0.88


@settings(max_examples=8)
@given(
    order=st.permutations([0, 1, 2]),
    flips=st.lists(st.booleans(), min_size=3, max_size=3),
    gain=st.sampled_from([1e-6, 0.3, 1e4]),
    offset=st.sampled_from([-2000, 0, 500]),
)
def test_axis_order_and_intensity_scale_do_not_move_the_lesion(phantom, order, flips, gain, offset):
    def stored(original):
        return sitk.Flip(sitk.PermuteAxes(original, order), flips)

    images = [stored((sitk.Cast(phase, sitk.sitkFloat32) + offset) * gain) for phase in phantom.images]
    plain, turned = lst.segment(phantom.images, phantom.strokes).mask, lst.segment(images, stored(phantom.strokes)).mask
    assert turned.GetSize() == images[0].GetSize()
    assert dice(sitk.GetArrayFromImage(sitk.Resample(turned, plain)) > 0, sitk.GetArrayFromImage(plain) > 0) > 0.98


def test_strokes_on_a_finer_grid_survive_between_thick_slices():
    thick = image(scan(ball())[2::4])
    thick.SetSpacing((1, 1, 4))
    thick.SetOrigin((0, 0, 2))
    assert dice(sitk.GetArrayFromImage(lst.segment(thick, image(strokes())).mask) > 0, ball()[2::4]) > 0.88


@settings(max_examples=60)
@given(
    shape=st.tuples(*[st.sampled_from([1, 2, 3, 9])] * 3),
    seed=st.integers(0, 1000),
    painted=st.sampled_from([0, 0.05, 0.5, 1]),
    greys=st.sampled_from([1, 2, 100]),
    boxed=st.booleans(),
    scope=st.sampled_from(["marked", "all"]),
)
@pytest.mark.filterwarnings("error")
def test_any_input_gives_a_result_or_a_clear_refusal(shape, seed, painted, greys, boxed, scope):
    random = np.random.default_rng(seed)
    values = np.where(random.random(shape) < 0.1, np.nan, random.integers(greys, size=shape))
    seeds = (random.integers(1, 4, shape) * (random.random(shape) < painted)).astype(np.uint8)
    roi = random.random(shape) < 0.8 if boxed else None
    try:
        result = lst.segment(image(values, isVector=False), image(seeds), image(roi), scope=scope)
    except lst.InputError:
        assert greys == 1 or values.size < 27 or 1 not in seeds or boxed or painted == 1
        return
    probability = sitk.GetArrayFromImage(result.probability)
    assert ((probability >= 0) & (probability <= 1)).all()
    np.testing.assert_array_equal(sitk.GetArrayFromImage(result.labels)[seeds > 0], seeds[seeds > 0])


@pytest.mark.parametrize(
    "options",
    [
        {"denoise": "median"},
        {"denoise": "gaussian"},
        {"correct_bias": True},
        {"normalise": "full"},
        {"texture": "none"},
        {"texture": "ranked"},
        {"texture": "all"},
        {"window_3d": True},
        {"max_rounds": 0},
        {"second_opinion": False},
    ],
    ids=str,
)
def test_each_setting_takes_effect_and_still_finds_the_lesion(options):
    alike = ball((33, 18, 42), 4)  # which the classifier takes for lesion, and the network does not
    values, seeds = image(scan(1 + (ball() | alike))), image(strokes())
    usual, changed = lst.segment(values, seeds), lst.segment(values, seeds, **options)
    assert not np.array_equal(usual.crop_probability.array, changed.crop_probability.array)
    assert dice(sitk.GetArrayFromImage(changed.mask) > 0, ball()) > 0.85


def test_a_threshold_tightens_or_loosens_the_outline():
    result = lst.segment(image(scan(ball())), image(strokes()))
    tight, usual, loose = (result.with_threshold(level).crop_mask.array.sum() for level in (0.9, 0.5, 0.1))
    assert tight < usual < loose


def test_the_least_certain_point_lies_where_the_edge_is_in_doubt():
    result = lst.segment(image(scan(ball())), image(strokes()))
    grid, lesion = result.crop_grid, result.blocks[0].classes[1]
    probability, doubted = (lesion.probability > 0.5).astype(np.float32), (22.0, 28.0, 24.0)
    slices, rows, columns = (np.subtract(doubted, grid.world_points((0, 0, 0)))[::-1]).astype(int)
    probability[slices - 1 : slices + 2, rows - 1 : rows + 2, columns - 1 : columns + 2] = 0.55
    block = Block(grid, {1: replace(lesion, probability=probability)})
    assert replace(result, blocks=[block]).least_certain_point() == doubted


def test_progress_can_cancel():
    def cancel(fraction, step):
        if step == "Self-training":
            raise lst.CancelledError

    with pytest.raises(lst.CancelledError):
        found(scan(ball()), strokes(), progress=cancel)


def elsewhere(array):
    moved = image(array)
    moved.SetOrigin((500, 0, 0))
    return moved


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seeds": None}, "neither lesion strokes nor a box"),
        ({"seeds": image(strokes() & 2)}, "neither lesion strokes nor a box"),
        ({"seeds": elsewhere(strokes())}, "strokes lie outside the image"),
        ({"seeds": image(strokes() / 3)}, "not a label image"),
        ({"roi": elsewhere(box())}, "box lies outside the image"),
        ({"roi": image(ball((5, 5, 5), 4))}, "strokes lie outside the box"),
        ({"roi": image(np.zeros(SHAPE, bool))}, "box is empty"),
        ({"images": image(np.full(SHAPE, 7.0))}, "image is flat"),
        ({"images": [image(scan(ball())), elsewhere(scan(ball()))]}, "Channel 2 has no values"),
        ({"images": scan(ball())}, "give a SimpleITK image"),
        ({"window": 4}, "window cannot be 4"),
        ({"confidence": float("nan")}, "confidence cannot be nan"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, cause):
    with pytest.raises(lst.InputError, match=cause):
        lst.segment(**{"images": image(scan(ball())), "seeds": image(strokes())} | change)


def test_a_crop_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_CROP_VALUES", 1000)
    with pytest.raises(lst.InputError, match="place a smaller box"):
        found(scan(ball()), strokes())
