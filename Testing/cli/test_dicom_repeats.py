"""Series that pass each position several times: only those that do so in time are phases."""

import shutil

import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_scan

from .dicom_files import geometry, write_file

pytestmark = pytest.mark.filterwarnings("ignore:Invalid value for VR")


def write_volumes(volumes, folder="dicom"):
    """Volume n is filled with n. Names and instance numbers count the other way."""
    for value, own in enumerate(volumes):
        for height in range(3):
            number = 100 - 3 * value - height
            tags = {"InstanceNumber": number} | geometry(height) | own
            write_file(f"{folder}/{number}", np.full((4, 5), value, np.uint16), **tags)
    return folder


def summary(scan):
    """Each image's value, source and kind of repeat."""
    values = [int(sitk.GetArrayViewFromImage(image).max()) for image in scan.images]
    return [(value, each.source, each.repeat) for value, each in zip(values, scan.acquisitions, strict=True)]


def times(scan):
    return [each.time and round(each.time - scan.acquisitions[0].time, 3) for each in scan.acquisitions]


def each(keyword, *values, **shared):
    return [{keyword: value, **shared} for value in values]


@pytest.mark.parametrize(
    ("volumes", "seconds"),
    [
        (each("AcquisitionTime", "095959.25", "095959.75", "1001"), [0, 0.5, 60.75]),
        (each("AcquisitionTime", "175900", "1.8e+05", "18:01:00"), [0, 60, 120]),
        (each("TriggerTime", "0", "90000", "1.8e+05", AcquisitionTime="120000"), [0, 90, 180]),
        (each("AcquisitionDateTime", "20240229235930+0100", "20240301000030+0100", "202403010002"), [0, 60, 150]),
        (each("TemporalPositionIdentifier", 1, 2, 10), [None] * 3),
        ([{"AcquisitionTime": f"12000{n}", "EchoTime": 1.32 + n / 100} for n in range(3)], [0, 1, 2]),
    ],
)
def test_phases_come_in_time_order_with_their_times(volumes, seconds):
    scan = read_scan([write_volumes(volumes)])
    assert summary(scan) == [(value, 0, "time") for value in range(3)]
    assert times(scan) == seconds


@pytest.mark.parametrize(
    ("volumes", "repeat"),
    [
        (each("EchoTime", 2.3, 4.6), "echo"),
        ([{"DiffusionBValue": b, "AcquisitionTime": f"12000{n}"} for n, b in enumerate([0, 800, 800])], "diffusion"),
        (each("ImageType", ["DERIVED", "PRIMARY", "WATER"], ["DERIVED", "PRIMARY", "FAT"]), "contrast"),
        (each("ImageType", ["ORIGINAL", "PRIMARY", "M"], ["ORIGINAL", "PRIMARY", "P"]), "contrast"),
        ([{"FlipAngle": angle, "AcquisitionTime": f"1200{angle:02}"} for angle in (2, 15)], "contrast"),
        (each("AcquisitionNumber", 1, 2), "unknown"),
    ],
)
def test_other_repeats_are_named(volumes, repeat):
    assert summary(read_scan([write_volumes(volumes)])) == [(value, 0, repeat) for value in range(len(volumes))]


def test_a_dynamic_dixon_scan_is_one_dynamic_scan_for_each_contrast():
    volumes = [
        {"ImageType": ["DERIVED", "PRIMARY", kind], "AcquisitionTime": time}
        for time in ("1200", "1201")
        for kind in "FW"
    ]
    assert summary(read_scan([write_volumes(volumes)])) == [
        (1, 0, "time"),
        (3, 0, "time"),
        (0, 1, "time"),
        (2, 1, "time"),
    ]


def test_a_heart_beat_is_a_loop():
    with pytest.raises(InputError, match="cine loop of 2 frames"):
        read_scan([write_volumes(each("TriggerTime", 0, 40, CardiacNumberOfImages=2))])


@pytest.mark.parametrize("phases", [1, 2])
def test_copies_count_once(phases):
    volumes = each("AcquisitionTime", *["1200", "1201"][:phases])
    expected = summary(read_scan([write_volumes(volumes)]))
    write_volumes(volumes, "dicom/under new UIDs")
    shutil.copy("dicom/99", "dicom/99 (2)")
    scan = read_scan(["dicom"])
    assert summary(scan) == expected
    assert times(scan) == [0, 60][:phases]


def series(number, description, time, **tags):
    sequence = {"RepetitionTime": 4.5, "EchoTime": 1.7, "FlipAngle": 10, "AcquisitionTime": time}
    return (
        {"SeriesInstanceUID": f"1.{number}", "SeriesNumber": number, "SeriesDescription": description} | sequence | tags
    )


RUN = [series(9, "pre", "1200"), series(10, "post", "1202"), series(11, "post", "1203")]
PHASES = [(value, 0, "time") for value in range(3)]


def test_a_series_for_each_phase_is_one_dynamic_scan():
    scan = read_scan([write_volumes(RUN)])
    assert (summary(scan), times(scan)) == (PHASES, [0, 120, 180])


def test_such_a_run_can_be_chosen_from_an_exam_in_every_way():
    write_volumes([*RUN, series(12, "T2", "1210", RepetitionTime=4000), series(13, "T2", "1215", RepetitionTime=4000)])
    with pytest.raises(InputError, match=r"9-11 \('pre', 3 series of one dynamic scan\), 12 \('T2', 3 images\), 13"):
        read_scan(["dicom"])
    for wanted in (["9-11"], ["post"], ["11", "9", "10"]):
        assert summary(read_scan(["dicom"], wanted)) == PHASES
    assert summary(read_scan(["dicom"], ["10"])) == [(1, 0, "")]
    assert summary(read_scan(["dicom"], ["12", "13"])) == [(3, 0, ""), (4, 1, "")]
    assert [value for value, *_ in summary(read_scan(["dicom"], ["11", "9"], channels=[1, 2]))] == [2, 0]


def test_a_run_may_come_as_a_folder_for_each_phase():
    for value, tags in enumerate(RUN):
        write_file(f"series{tags['SeriesNumber']}/1", np.full((4, 5), value, np.uint16), **geometry(0), **tags)
    assert summary(read_scan(["series10", "series11", "series9"])) == PHASES


@pytest.mark.parametrize("other", [{"PatientID": "another"}, {"FlipAngle": 25}, {"AcquisitionTime": "1200"}])
def test_series_of_another_patient_or_sequence_or_of_the_same_time_are_no_run(other):
    with pytest.raises(InputError, match="holds 2 DICOM series"):
        read_scan([write_volumes([RUN[0], RUN[1] | other])])
