"""Strokes, masks and boxes that Slicer did not write."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import SimpleITK as sitk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lesion_self_train.errors import InputError
from lesion_self_train.files.masks import read_lesions, read_mask
from lesion_self_train.files.strokes import read_strokes

BOX = {"type": "ROI", "center": [1, 2, 3], "size": [10, 20, 30], "orientation": [1, 0, 0, 0, 1, 0, 0, 0, 1]}

voxels = sitk.GetArrayFromImage


def label_file(values):
    sitk.WriteImage(sitk.GetImageFromArray(np.array([[values]], np.float32)), "labels.nrrd")
    return "labels.nrrd"


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        ([0, 1, 2, 7], {}, [0, 1, 2, 7]),
        ([0, 255, 255], {}, [0, 1, 1]),
        ([0, 2, np.nan], {}, [0, 2, 0]),
        ([0, 1, 2], {"lesion": ["2"], "background": ["1"]}, [0, 2, 1]),
        ([0, 1, 2], {"lesion": ["2"]}, [0, 3, 1]),
        ([0, 128, 255], {"background": ["128.0"]}, [0, 2, 1]),
        ([-1, 500, 600, 700], {"lesion": ["500", "600"], "background": ["-1"]}, [2, 1, 1, 3]),
    ],
)
def test_label_values(stored, options, expected):
    assert voxels(read_strokes(label_file(stored), **options).labels).ravel().tolist() == expected


@pytest.mark.parametrize(
    ("stored", "options", "cause"),
    [
        ([0, 128, 255], {}, "'128', '255' but no '1'; name the lesion's with --lesion"),
        ([0, 1, 2], {"lesion": ["5"]}, "no strokes called '5'; choose from '1', '2'"),
        ([0, 1, 1.5], {}, "fractions"),
        (list(range(40)), {}, "39 labels and the limit is 16"),
    ],
)
def test_unclear_label_values_are_asked_about(stored, options, cause):
    with pytest.raises(InputError, match=cause):
        read_strokes(label_file(stored), **options)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_strokes_with_a_palette_keep_their_numbers(case, suffix):
    numbers = voxels(case.strokes)[6]
    picture = PIL.Image.fromarray(numbers)
    picture.putpalette([0, 0, 0, 255, 0, 0, 0, 255, 0])
    picture.save(f"a{suffix}")
    np.testing.assert_array_equal(voxels(read_strokes(f"a{suffix}").labels), numbers)
    picture.convert("RGB").save(f"a{suffix}")
    with pytest.raises(InputError, match="in colour"):
        read_strokes(f"a{suffix}")


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_mask_of_0_and_255(case, suffix, mode):
    truth = voxels(case.truth)[6]
    PIL.Image.fromarray(truth * 255).convert(mode).save(f"a{suffix}")
    np.testing.assert_array_equal(voxels(read_mask(f"a{suffix}")), truth)


def test_a_compressed_mask_and_one_on_a_transparent_layer(case):
    truth = voxels(case.truth)[6]
    PIL.Image.fromarray(truth * 255).save("a.jpg")
    PIL.Image.fromarray(np.dstack([np.full_like(truth, 255)] * 3 + [truth * 255])).save("a.png")
    for name in ("a.jpg", "a.png"):
        np.testing.assert_array_equal(voxels(read_mask(name)), truth)


@pytest.mark.parametrize("greys", [(0, 1, 2), (0, 255, 128), (0, 255, 64), (0, 200, 100)])
def test_strokes_whose_greys_a_jpeg_has_blurred_are_refused(case, greys):
    PIL.Image.fromarray(np.uint8(greys)[voxels(case.strokes)[6]]).save("a.jpg")
    with pytest.raises(InputError, match="save it as PNG"):
        read_strokes("a.jpg")


@pytest.mark.parametrize("quality", [50, 75, 95])
def test_thin_white_strokes_survive_a_jpeg(case, quality):
    white = voxels(case.strokes)[6] > 0
    PIL.Image.fromarray(white * np.uint8(255)).save("a.jpg", quality=quality)
    np.testing.assert_array_equal(voxels(read_strokes("a.jpg").labels), white)


@pytest.mark.parametrize("depth", [0, 0.1])
def test_a_box_drawn_flat_gives_the_whole_lesion(cli, case, depth):
    sitk.WriteImage(case.image, "image.nrrd")
    Path("a.mrk.json").write_text(
        json.dumps({"markups": [BOX | {"center": [-23, 23, 112.4], "size": [23, 23, depth]}]})
    )
    assert cli("segment", "image.nrrd", "--roi", "a.mrk.json", "-o", "out.nrrd").code == 0
    found, truth = voxels(sitk.ReadImage("out.nrrd")), voxels(case.truth)
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.8


@pytest.mark.parametrize(
    ("markups", "cause"),
    [
        ([], "0 markups of type ROI"),
        ([{"type": "Fiducial"}], "0 markups of type ROI"),
        ([BOX, BOX], "2 markups of type ROI"),
        ([BOX | {"size": [0, 0, 0]}], "no volume"),
        ([BOX | {"center": [1, None, 3]}], "center .* is not 3 numbers"),
        ([BOX | {"coordinateSystem": "IJK"}], "LPS or RAS"),
    ],
)
def test_a_box_that_cannot_be_used(markups, cause):
    Path("a.mrk.json").write_text(json.dumps({"markups": markups}))
    with pytest.raises(InputError, match=cause):
        read_mask("a.mrk.json")


anything = st.recursive(st.none() | st.floats() | st.integers() | st.text(max_size=3), st.lists, max_leaves=9)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([*BOX, "coordinateSystem"]), anything | st.lists(st.floats(), min_size=3, max_size=3))
def test_any_value_in_a_box_gives_a_finite_box_or_a_message(key, value):
    Path("a.mrk.json").write_text(json.dumps({"markups": [BOX | {key: value}]}))
    with suppress(InputError):
        box = read_mask("a.mrk.json")
        assert np.isfinite([*box.GetOrigin(), *box.GetSpacing(), *box.GetDirection()]).all()


def test_a_box_that_is_inside_out_marks_the_rest_of_the_image(case):
    box = BOX | {"center": [-23.5, 23.5, 111], "size": [4, 6, 8], "insideOut": True}
    Path("a.mrk.json").write_text(json.dumps({"markups": [box]}))
    expected = np.ones_like(voxels(case.image))
    expected[4:8, 11:17, 15:19] = 0
    np.testing.assert_array_equal(voxels(read_mask("a.mrk.json", case.image)), expected)
    with pytest.raises(InputError, match="inside out"):
        read_mask("a.mrk.json")


def soft_dab(row, column):
    return np.clip((4.5 - np.hypot(*(np.indices((28, 32)) - np.reshape([row, column], (2, 1, 1))))) / 2, 0, 1)


def test_strokes_of_a_soft_brush_end_at_half_their_strength():
    white, grey = soft_dab(8.2, 9.1), soft_dab(20.3, 22.4)
    PIL.Image.fromarray(np.uint8(255 * white + 128 * grey)).save("a.png")
    labels = voxels(read_strokes("a.png", background=["128"]).labels)
    np.testing.assert_array_equal(labels, (white > 0.5) + 2 * (grey > 0.5))
    PIL.Image.fromarray(np.uint8(np.dstack([np.full_like(white, 255), 255 * white]))).save("layer.png")
    np.testing.assert_array_equal(voxels(read_mask("layer.png")), white > 0.5)


def test_labels_that_touch_are_no_soft_edge():
    labels = np.uint8([0, 50, 100, 150, 200, 250]).repeat(4)[np.newaxis].repeat(5, axis=0)
    PIL.Image.fromarray(labels).save("a.png")
    assert {name: mask.array.sum() for name, mask in read_lesions("a.png").items()} == dict.fromkeys(
        ["50", "100", "150", "200", "250"], 20
    )


def test_a_renamed_mass_is_a_lesion_and_namesakes_stay_apart():
    image = sitk.GetImageFromArray(np.uint8([[[1, 2, 2, 3, 3, 3, 4, 5]]]))
    for number, name in enumerate(["Lesion", "Cyst", "Cyst", "Lesion 7", "Liver"]):
        tags = "TerminologyEntry:~SCT^4147007^Mass~|" if name == "Cyst" else "|"
        for key, text in {"Name": name, "Layer": "0", "LabelValue": str(number + 1), "Tags": tags}.items():
            image.SetMetaData(f"Segment{number}_{key}", text)
    sitk.WriteImage(image, "a.seg.nrrd")
    sizes = {name: mask.array.sum() for name, mask in read_lesions("a.seg.nrrd").items()}
    assert sizes == {"Cyst": 2, "Cyst (2)": 3, "Lesion 7": 1}
    assert voxels(read_mask("a.seg.nrrd")).ravel().tolist() == [0, 1, 1, 1, 1, 1, 1, 0]
