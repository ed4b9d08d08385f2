"""The rules that the panel and the command line share: phases, units, and what is a stroke."""

import numpy as np
import pytest

from lesion_self_train.image.grid import Grid
from lesion_self_train.image.phases import Acquisition, Phases, channel_order, find_phases, frame_acquisitions
from lesion_self_train.image.segments import is_outline
from lesion_self_train.image.units import Units
from lesion_self_train.image.volume import Volume
from lesion_self_train.paths.phase_names import named_phases


def volume(array, spacing=(1, 1, 1)):
    return Volume(array, Grid(array.shape[:3], np.diag([*spacing, 1.0])))


def series(lesion, tissue=None):
    """Noisy phases with these signals in a small lesion and around it."""
    random, images = np.random.default_rng(0), []
    for inside, outside in zip(lesion, tissue or [100] * len(lesion), strict=True):
        array = random.normal(outside, 3, (10, 40, 40))
        array[3:7, 10:16, 10:16] += inside - outside
        images.append(volume(array))
    return images


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ("post2 pre post1 post10", [1, 2, 0, 3]),
        ("image image_before image_late", [1, 0, 2]),
        ("image image_late_minus_early image_pre image_sub", [2, 0]),
        ("sub-01_T1_PostContrast sub-01_T2 sub-01_T1_PreContrast", [2, 0]),
        ("phase_10 phase_2 phase_1", [2, 1, 0]),
        ("pre1 pre2 early late_post", [1, 2, 3]),
        ("image image_t1 image_flair", []),
        ("post1 post2", []),
        ("pre_op post_op", []),
        ("magnitude phase", []),
    ],
)
def test_phases_are_told_by_their_names(names, order):
    assert named_phases(names.split()) == order


@pytest.mark.parametrize("count", range(2, 13))
def test_the_first_phase_after_contrast_leads_and_the_last_is_kept(count):
    images = series([100 + 30 * index for index in range(count)])
    for acquisitions in (
        [Acquisition(0, "unknown")] * count,
        [Acquisition(index, name=f"dyn_{index}") for index in range(count)],
    ):
        phases = find_phases(images, acquisitions)
        channels = channel_order(acquisitions, phases)
        assert phases == list(range(count))
        assert (channels[:2], len(channels), max(channels)) == ([1, 0], min(count, 5), count - 1)
        assert Phases.of(images, acquisitions, phases).subtraction().array[3:7, 10:16, 10:16].mean() == pytest.approx(
            30, abs=1
        )


def test_further_phases_before_contrast_are_passed_over():
    acquisitions = [*(Acquisition(0, "time", 30.0 * index) for index in range(6)), Acquisition(1, name="t2")]
    images = series([100, 100, 100, 250, 240, 230, 80])
    phases = find_phases(images, acquisitions)
    assert channel_order(acquisitions, phases) == [3, 2, 4, 5, 6]
    assert Phases.of(images, acquisitions, phases).times == [0, 30, 60, 90]


def test_another_image_that_is_given_first_keeps_the_lead():
    acquisitions = [Acquisition(0, name="t2"), *[Acquisition(1, "time")] * 3]
    assert channel_order(acquisitions, find_phases(series([50, 100, 200, 180]), acquisitions)) == [0, 1, 2, 3]


@pytest.mark.parametrize("tag", ["Siemens.B-value", "EchoTime", "FlipAngle", "RepetitionTime", "CardiacCycle"])
def test_a_series_that_does_not_repeat_in_time_is_not_dce(tag):
    assert find_phases(series([100, 200, 300]), frame_acquisitions(["5", "10", "15"], "ms", tag)) == []


def test_a_series_that_only_fades_is_not_dce():
    assert find_phases(series([300, 200, 130], [100, 50, 30]), frame_acquisitions("012", "s")) == []


@pytest.mark.parametrize(
    ("labels", "unit", "times"),
    [("0,9e+04,1.8e+05", "ms", [0, 90, 180]), ("0,1,2", "s", [None] * 3), ("a,b", "s", [None] * 2)],
)
def test_only_real_times_count(labels, unit, times):
    assert [each.time for each in frame_acquisitions(labels.split(","), unit, "TriggerTime")] == times


@pytest.mark.parametrize(
    ("shape", "spacing", "calibrated", "size", "unit"),
    [
        ((2, 4, 5), (2, 1, 1), None, 0.08, "mL"),
        ((1, 4, 5), (3, 0.5, 0.5), None, 5, "mm²"),
        ((1, 4, 5), (1, 1, 1), None, 20, "pixels"),
        ((1, 4, 5), (1, 1, 1), True, 20, "mm²"),
        ((1, 4, 5, 3), (1, 25.4 / 72, 25.4 / 72), None, 20, "pixels"),
        ((2, 4, 5), (1, 0.3, 0.3), False, 40, "voxels"),
    ],
)
def test_units(shape, spacing, calibrated, size, unit):
    units = Units.of(volume(np.ones(shape), spacing), calibrated)
    mask = volume(np.ones(shape[:3], bool), spacing)
    assert (units.size_of(mask), units.size_unit) == (pytest.approx(size), unit)
    assert units.scaled(mask).grid.spacing == pytest.approx(spacing if units.calibrated else (1, 1, 1))


@pytest.mark.parametrize("slices", [1, 9])
def test_an_outline_is_solid_or_lies_around_the_strokes(slices):
    seeds, brush, around = np.zeros((3, slices, 40, 40), bool)
    seeds[slices // 2, 10:12, 8:14] = brush[slices // 2, 25:35, 5:35] = around[:, 4:18, 4:18] = True
    assert not is_outline(volume(brush), volume(seeds))
    assert is_outline(volume(around), volume(seeds))
    assert is_outline(volume(around & ~seeds), volume(seeds))
    assert is_outline(volume(around)) == (slices > 1)
