"""A file is written whole or not at all, wherever it goes."""

import os
import stat
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import lesion_self_train as lst
from lesion_self_train.atomic import replacing
from lesion_self_train.errors import InputError
from lesion_self_train.files.images import read_images, read_scan
from lesion_self_train.files.masks import read_mask
from lesion_self_train.files.results import MASKS, VOLUMES, write_image, write_result

from .dicom_files import write_series

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and permissions")


@contextmanager
def room_for(size):
    """No file can grow past this, as on a full disk."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture
def one_slice(case):
    """A scan and a result that every format can hold."""
    write_series("dicom", [case.image[:, :, 6:7]])
    scan = read_scan(["dicom"])
    return scan, lst.segment(scan.images, case.strokes)


@posix
@pytest.mark.parametrize("name", [*(f"mask{each}" for each in MASKS), *(f"probability{each}" for each in VOLUMES)])
def test_a_full_disk_is_an_error_and_leaves_the_earlier_file(one_slice, name):
    (scan, result), path = one_slice, Path(name)

    def write():
        write_result(path, result, scan=scan) if "mask" in name else write_image(path, result.probability)

    write()
    before, size = files(), path.stat().st_size
    for room in (0, 30, size // 2, *([size - 40] if name.endswith(".dcm") else [size - 9, size - 1])):  # UIDs vary
        with pytest.raises(InputError, match=f"{name} cannot be written"), room_for(room):
            write()
        assert files() == before


@posix
@pytest.mark.parametrize(
    ("words", "output"),
    [
        ("segment case/image.nrrd --seeds case/strokes.nrrd -o a.seg.nrrd", "a.seg.nrrd"),
        ("segment case/image.nrrd --seeds case/strokes.nrrd -o a.nrrd --probability p.nrrd", "p.nrrd"),
        ("segment case/image.nrrd --seeds case/strokes.nrrd -o a.nrrd --labels all.nii", "all.nii"),
        ("evaluate case/truth.nrrd case/roi.nrrd --overlay a.seg.nrrd", "a.seg.nrrd"),
        ("train case -o model.json", "model.json"),
        ("demo -o a.jpg", "a.jpg"),
    ],
)
def test_a_verb_that_cannot_write_its_last_byte_fails(cli, write_case, words, output):
    write_case(Path("case"))
    assert cli(*words.split()).code == 0
    before = files()
    with room_for(Path(output).stat().st_size - 1):
        done = cli(*words.split())
    assert (done.code, files()) == (1, before)
    assert f"{output} cannot be written" in done.err


@posix
def test_a_batch_on_a_full_disk_fails_and_keeps_the_earlier_result(cli, write_case):
    write_case(Path("cases/a"))
    words, mask = ("batch", "cases", "-o", "out", "--jobs", 1), Path("out/a.seg.nrrd")
    assert cli(*words).code == 0
    before = mask.read_bytes()
    write_case(Path("cases/a"), seed=1)
    with room_for(len(before) - 60):
        done = cli(*words)
    assert (done.code, mask.read_bytes()) == (1, before)
    assert f"{mask} cannot be written" in done.err
    assert cli(*words).code == 0
    assert mask.read_bytes() != before


@pytest.mark.parametrize("suffix", MASKS)
def test_paths_may_hold_any_letters(one_slice, suffix):
    (scan, result), path = one_slice, Path("Müller 肺", f"Läsion Ø{suffix}")
    write_result(path, result, scan=scan)
    assert [each.name for each in path.parent.iterdir()] == [path.name]
    found = sitk.GetArrayFromImage(read_mask(path, scan.images[0]))
    np.testing.assert_array_equal(found, sitk.GetArrayFromImage(result.mask))


@pytest.mark.skipif(sys.platform != "linux", reason="only there may a name be any bytes")
def test_a_name_from_an_old_archive_is_not_called_damaged(case):
    sitk.WriteImage(case.image, "a.nrrd")
    with pytest.raises(InputError, match="not valid UTF-8"):
        read_images([Path("a.nrrd").rename(os.fsdecode("Müller.nrrd".encode("latin-1")))])


@posix
def test_a_file_is_made_with_its_folders_rights_and_a_replaced_one_keeps_its_own():
    def rights(path):
        return stat.S_IMODE(path.stat().st_mode)

    Path("plain").mkdir()
    with replacing(path := Path("a.txt")) as partial:
        assert rights(partial.parent) == rights(Path("plain"))  # on Windows, the file inherits them
        partial.touch()
    path.chmod(0o600)
    with replacing(path) as partial:
        partial.touch()
    assert rights(path) == 0o600
