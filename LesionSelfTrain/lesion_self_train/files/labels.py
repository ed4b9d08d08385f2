"""Read a segmentation or a label image, in any format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from ..errors import InputError
from ..image.grid import Grid
from ..image.volume import Volume
from ..paths.formats import has_suffix, is_picture
from .dicom import UNPLACED, is_dicom
from .images import NIFTI_FAMILY, check_format
from .itk import read_file
from .nifti import grid_beside, read_nifti
from .pictures import read_label_picture
from .segments import Segmentation, named_segments

_ALMOST = 0.05  # labels that were stored with a slope come back this near to whole numbers


def read_labels(path: Path, like: sitk.Image | None) -> Segmentation:
    """On its own grid, except that a picture or an RTSTRUCT is laid over `like`."""
    if is_dicom(path):
        from .dicom.outlines import read_outlines  # pydicom is a tenth of a cold start
        from .dicom.series import read_dicom

        if outlines := read_outlines(path, like):
            return outlines
        images = read_dicom(path, as_labels=True).images
    elif is_picture(path):
        images = [read_label_picture(path, like)]
    else:
        check_format(path)
        images = read_nifti(path).images if has_suffix(path, *NIFTI_FAMILY) else [read_file(path)]
    image = images[0]
    segments = named_segments(image, path) if image.GetDimension() <= 3 else []
    if len(images) > 1 or image.GetDimension() > 3 or (image.GetNumberOfComponentsPerPixel() > 1 and not segments):
        raise InputError(f"{path} has several values for each voxel; give a label image or a .seg.nrrd.")
    if image.GetDimension() == 2 and like is not None and 1 not in Volume.of(like).grid.shape:
        raise InputError(f"{path} is 2D and does not say which slice it marks; save it as a volume.")
    volume = Volume.of(image)
    grid = volume.grid if like is None or is_picture(path) else _grid_on(like, image)
    return Segmentation(grid, segments, replace(volume, array=_whole(volume.array), grid=grid), image.GetDimension())


def _grid_on(like: sitk.Image, image: sitk.Image) -> Grid:
    """Most tools show an ultrasound image with pixels of 1 mm, so what was painted there counts in pixels."""
    grid = grid_beside(image, like)
    if like.HasMetaDataKey(UNPLACED) and (grid.spacing[1:] == 1).all():
        return Grid(grid.shape, np.diag([*like.GetSpacing(), 1]) @ grid.to_world)
    return grid


def _whole(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind != "f":
        return array
    rounded = np.rint(array)
    return rounded if rounded.any() and not (np.abs(array - rounded) > _ALMOST).any() else array
