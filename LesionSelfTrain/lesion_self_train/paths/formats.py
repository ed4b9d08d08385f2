"""Tell files apart by their names."""

from pathlib import Path

SEGMENTATION = ".seg.nrrd"
MARKUPS = ".json"
NIFTI = (".nii", ".nii.gz")
ANALYZE = (".hdr", ".img", ".hdr.gz", ".img.gz")
FREESURFER = (".mgz", ".mgh")
DICOM = ".dcm"
METAIMAGE = (".mha", ".mhd")
JPEG = (".jpg", ".jpeg")
TIFF = (".tif", ".tiff")
PICTURES = (".png", *TIFF, ".bmp", *JPEG)
READABLE = (
    SEGMENTATION,
    ".seq.nrrd",
    ".mrk.json",
    MARKUPS,
    ".nrrd",
    ".nhdr",
    DICOM,
    *NIFTI,
    ".hdr",  # and not its .img, or a case's folder would list the pair twice
    *FREESURFER,
    *METAIMAGE,
    *PICTURES,
)


def has_suffix(path: Path, *suffixes: str) -> bool:
    return path.name.lower().endswith(suffixes)


def is_picture(path: Path) -> bool:
    """A picture has no place in a patient, and its pixels have no known size."""
    return has_suffix(path, *PICTURES)


def bare_name(path: Path) -> str:
    """The file's name without its whole suffix, such as .nii.gz."""
    suffix = next((suffix for suffix in READABLE if has_suffix(path, suffix)), "")
    return path.name[: len(path.name) - len(suffix)]
