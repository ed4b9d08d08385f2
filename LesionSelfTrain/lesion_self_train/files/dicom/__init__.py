"""DICOM, through pydicom. Of the patient's tags, none leaves this package but into a DICOM SEG."""

from pathlib import Path

from ...paths.formats import ANALYZE, DICOM, READABLE, has_suffix

UNPLACED = "DICOM_unplaced"
"""The key in the metadata of an image that has no position in the patient, such as an ultrasound image."""

_FIRST_GROUPS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")  # old files start with their first tag


def is_dicom(path: Path) -> bool:
    """A folder, or a file that starts like DICOM: its name may be anything."""
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        start = file.read(132)
    if start[128:] == b"DICM":
        return True
    named_otherwise = has_suffix(path, *READABLE, *ANALYZE, ".raw") and not has_suffix(path, DICOM)
    return start.startswith(_FIRST_GROUPS) and not named_otherwise
