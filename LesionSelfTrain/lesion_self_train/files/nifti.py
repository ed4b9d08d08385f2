"""NIfTI and its kin, through nibabel.

A header may place its voxels twice, by an sform and a qform. An image lies where Slicer shows it, and remembers both
forms: other files are then matched to either, and a result gets both back.
"""

import gzip
import json
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.lib.recfunctions import structured_to_unstructured

from ..errors import InputError
from ..image.grid import ROUNDING, Grid
from ..image.phases import Acquisition
from ..image.volume import Volume
from ..paths.formats import bare_name, has_suffix
from .checks import check_placed, check_size, reading
from .itk import header_text, phases_of
from .scan import Scan

_FORMS = "NIfTI_forms"  # the key of an image's metadata: each form's code, and the matrix from our space to the form's
_SCANNER = 1  # a form's code
_FLIP = np.diag([-1.0, -1, 1, 1])  # between RAS and LPS
_REVERSED = [2, 1, 0, 3]  # NIfTI counts columns first
_SPACE_BITS, _TIME_BITS = 7, 56  # of xyzt_units
_MILLIMETRES, _SECONDS = {1: 1e3, 3: 1e-3}, {8: 1.0, 16: 1e-3}
_PLAIN = {"sform": (_SCANNER, np.eye(4)), "qform": (_SCANNER, np.eye(4)), "unit": 2}


def read_nifti(path: Path) -> Scan:
    import nibabel  # Slicer lacks it, and it would slow the start

    with reading(path):
        file = nibabel.load(path, mmap=False)
        if not isinstance(file, nibabel.spatialimages.SpatialImage):
            raise InputError(f"{path} holds values on a surface or a list of voxels; give a volume.")
        check_size(path, prod(map(int, file.shape)))
        to_world, forms = _placement(file)
        stack = _voxels(file)
        grid = Grid(stack.shape[1:4], to_world[:, _REVERSED])
        check_placed(path, grid)
        dimension = 2 if len(file.shape) == 2 and not to_world[2, [0, 1, 3]].any() else 3
        images = [phase for array in stack for phase in phases_of(Volume(array, grid).to_image(dimension))]
    for image in images:
        image.SetMetaData(_FORMS, json.dumps(forms))
    if path.with_name(f"{bare_name(path)}.bval").exists():
        return Scan.of(images, "diffusion")
    scan, step = Scan.of(images), _time_step(file)
    if len(stack) == 1 or step <= 1:  # converters write 1, or the repetition time, when they know no better
        return scan
    return Scan(images, [Acquisition(0, "unknown", step * index) for index in range(len(images))], scan.frames)


def grid_beside(image: sitk.Image, like: sitk.Image) -> Grid:
    """Where an image lies in the space of `like`, if the maker of either went by the other NIfTI form."""
    grid, target = Volume.of(image).grid, Volume.of(like).grid
    own, other = _forms_of(image), _forms_of(like)
    back = [np.linalg.inv(other[form][1]) for form in ("sform", "qform")]
    moves = [np.eye(4), *back, back[1] @ own["qform"][1], back[0] @ own["sform"][1]]
    grids = [Grid(grid.shape, move @ grid.to_world) for move in moves]
    for whole_voxels in (False, True):  # the same grid, or else a crop of it
        for each in grids:
            error = each.indices_in(target) - np.eye(4)
            error[:, 3] -= np.rint(error[:, 3]) * whole_voxels
            if np.abs(error).max() < ROUNDING:
                return each
    return grids[-1] if image.HasMetaDataKey(_FORMS) else grid


def copy_forms(source: sitk.Image, target: sitk.Image) -> None:
    if source.HasMetaDataKey(_FORMS):
        target.SetMetaData(_FORMS, source.GetMetaData(_FORMS))


def write_nifti(path: Path, image: sitk.Image, like: sitk.Image) -> None:
    """With the forms of `like`, if that came from NIfTI."""
    import nibabel

    volume, forms = Volume.of(image), _forms_of(like)
    array = volume.array[0] if image.GetDimension() == 2 else volume.array
    file = nibabel.Nifti1Image(array.T, None, dtype=array.dtype)
    file.header["xyzt_units"] = forms["unit"]
    to_file = np.diag([*[1 / _MILLIMETRES.get(forms["unit"], 1)] * 3, 1]) @ _FLIP
    for form, store in (("sform", file.header.set_sform), ("qform", file.header.set_qform)):
        store(to_file @ forms[form][1] @ volume.grid.to_world[:, _REVERSED], forms[form][0])
    axes = volume.grid.to_world[:3, :3] / volume.grid.spacing
    if not like.HasMetaDataKey(_FORMS) and not np.allclose(axes.T @ axes, np.eye(3), atol=1e-3):
        file.header["qform_code"] = 0  # a qform cannot shear, and would misplace a tilted gantry's slices
    data = file.to_bytes()
    path.write_bytes(gzip.compress(data, 4, mtime=0) if has_suffix(path, ".gz") else data)


def _forms_of(image: sitk.Image) -> dict[str, Any]:
    return json.loads(text) if (text := header_text(image, _FORMS)) else _PLAIN


def _placement(file: Any) -> tuple[np.ndarray, dict[str, Any]]:
    """The matrix from (column, row, slice) to LPS millimetres, and the forms."""
    header = file.header
    if hasattr(header, "get_vox2ras"):  # FreeSurfer
        return _FLIP @ file.affine, {form: (_SCANNER, np.eye(4).tolist()) for form in ("sform", "qform")} | {"unit": 2}
    unit = int(header.get("xyzt_units", 0)) & _SPACE_BITS
    scale = np.diag([*[_MILLIMETRES.get(unit, 1)] * 3, 1])
    codes = {form: int(header.get(f"{form}_code", 0)) for form in ("sform", "qform")}
    matrices = {form: scale @ _FLIP @ getattr(header, f"get_{form}")() for form, code in codes.items() if code}
    to_world = matrices.get("sform" if codes["sform"] == _SCANNER or not codes["qform"] else "qform")
    if to_world is None:
        to_world = scale @ np.diag([*np.where(header["pixdim"][1:4], header["pixdim"][1:4], 1), 1])
    if len(file.shape) == 2 and not to_world[:3, 2].any():
        to_world[2, 2] = 1
    moves = {form: matrices.get(form, to_world) @ np.linalg.pinv(to_world) for form in codes}
    return to_world, {form: (code, moves[form].tolist()) for form, code in codes.items()} | {"unit": unit}


def _voxels(file: Any) -> np.ndarray:
    """Indexed (volume, slice, row, column), and by component for colours and vectors."""
    array, shape = np.asarray(file.dataobj), (*file.shape, 1, 1)[2::-1]
    if array.dtype.names:
        return structured_to_unstructured(array.T)[..., :3].reshape(-1, *shape, 3)
    scaled = array.dtype == np.float64 and file.get_data_dtype().itemsize <= 2
    stack = array.T.reshape(-1, *shape).astype(np.float32 if scaled else array.dtype.newbyteorder("="), copy=False)
    return np.moveaxis(stack, 0, -1)[np.newaxis] if file.shape[3:] == (1, 3) else stack


def _time_step(file: Any) -> float:
    if "xyzt_units" not in file.header.keys():  # noqa: SIM118, as a header has no `in`
        return 0
    return float(file.header["pixdim"][4]) * _SECONDS.get(int(file.header["xyzt_units"]) & _TIME_BITS, 0)
