import numpy as np
import pytest
import SimpleITK as sitk
from scipy import ndimage as ndi

from lesion_self_train.phantom import breast_phantom

voxels = sitk.GetArrayFromImage


@pytest.fixture(scope="module")
def patients(phantom):
    return [phantom, breast_phantom(1), breast_phantom(2)]


def best_threshold_dice(values, truth):
    """The Dice of the threshold that someone who knew the truth would choose."""
    hits = np.cumsum(truth[np.argsort(-values)])
    return (2 * hits / (np.arange(1, len(hits) + 1) + truth.sum())).max()


def test_a_seed_gives_the_same_patient_again(phantom):
    again = breast_phantom(0)
    for first, second in zip([*phantom.phases, phantom.strokes], [*again.phases, again.strokes], strict=True):
        assert sitk.Hash(first) == sitk.Hash(second)


def test_the_lesion_varies_with_the_seed(patients):
    truths = [voxels(patient.truth) for patient in patients]
    assert len({int(truth.sum()) for truth in truths}) == len(truths)
    assert np.ptp([ndi.center_of_mass(truth) for truth in truths], axis=0).max() > 50


def test_the_lesion_washes_out_while_its_surroundings_go_on_enhancing(patients):
    for patient in patients:
        truth = voxels(patient.truth) > 0
        around = (voxels(patient.roi) > 0) & ~truth
        before, early, late = (voxels(phase) for phase in patient.phases)
        assert early[truth].mean() > 2 * before[truth].mean()
        assert late[truth].mean() < 0.9 * early[truth].mean()
        assert before[around].mean() < early[around].mean() < late[around].mean()


def test_no_threshold_solves_it(patients):
    for patient in patients:
        truth, box = voxels(patient.truth) > 0, voxels(patient.roi) > 0
        before, early, late = (voxels(phase)[box] for phase in patient.phases)
        for values in (before, early, late, early - before, late - before):
            assert best_threshold_dice(values, truth[box]) < 0.82


def test_the_strokes_are_right_and_lie_on_one_slice(patients):
    for patient in patients:
        truth, strokes = voxels(patient.truth) > 0, voxels(patient.strokes)
        assert np.unique(strokes[truth]).tolist() == [0, 1]
        assert np.unique(strokes[~truth]).tolist() == [0, 2]
        assert strokes.any(axis=(1, 2)).sum() == 1
        assert voxels(patient.roi)[truth].all()
        assert ndi.label(truth)[1] == 1
