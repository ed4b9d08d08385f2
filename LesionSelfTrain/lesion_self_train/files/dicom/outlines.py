"""Read the segments of a DICOM SEG, and the contours of an RTSTRUCT."""

from collections import defaultdict
from math import prod
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from pydicom import Dataset
from skimage.draw import polygon

from ...errors import InputError
from ...image.grid import Grid, transformed
from ...image.volume import Volume
from ..checks import check_size, reading
from ..segments import MASS, Segmentation
from .frames import Frame, frames_of, read_dataset
from .pixels import stored_values
from .series import files_in
from .stack import by_position, grid_through, is_multiple

_NO_TISSUE = ("EXTERNAL", "SUPPORT", "FIXATION", "BOLUS")  # the body's outline, the couch and the like


def read_outlines(source: Path, like: sitk.Image | None) -> Segmentation | None:
    """Of a file, or of a folder's only file. None for DICOM of any other kind."""
    paths = files_in(source)
    if len(paths) != 1:
        return None
    with reading(path := paths[0]):
        dataset = read_dataset(path)
        if "ROIContourSequence" in dataset:
            return _structures(dataset, path, like)
        frames = frames_of(path, dataset)
        return _segments(frames, path, like) if frames and frames[0].is_segmentation else None


def _segments(frames: list[Frame], path: Path, like: sitk.Image | None) -> Segmentation:
    """A SEG leaves out its empty frames, and has one for each segment in a slice, unless it is a label map."""
    first, places = frames[0], by_position(frames, path)
    kind = first.text("SegmentationType")
    if first.origin is None and len({frame.get("ReferencedSegmentNumber") for frame in frames}) < len(frames):
        raise InputError(f"{path} marks several images that have no position; save a segmentation of one of them.")
    grid, planes = _planes([place[0] for place in places], path, like)
    stored = stored_values(first)[..., 0]
    # Some writers store 0 and 1 under a maximum of 255.
    least = first.number("MaximumFractionalValue") / 2 if kind == "FRACTIONAL" and stored.max() > 1 else 0
    background = first.number("PixelPaddingValue") if kind == "LABELMAP" else None
    segmentation = Segmentation(grid)
    for item in first.get("SegmentSequence"):
        if (number := item.SegmentNumber) in (0, background):
            continue
        mask = np.zeros(grid.shape, bool)
        for place, indices in zip(places, planes, strict=True):
            for frame in place:
                if kind == "LABELMAP":
                    mask[indices] |= stored[frame.index] == number
                elif (frame.number("ReferencedSegmentNumber") or 1) == number:
                    mask[indices] |= stored[frame.index] > least
        codes = [code.get("CodeValue") for code in item.get("SegmentedPropertyTypeCodeSequence", ())]
        segmentation.add(str(item.get("SegmentLabel") or number), mask, is_mass=MASS in codes)
    return segmentation


def _planes(slices: list[Frame], path: Path, like: sitk.Image | None) -> tuple[Grid, list[np.ndarray]]:
    """A grid, and the planes of it that each slice fills."""
    first, own = slices[0], Volume.of(like).grid if like else None
    if first.origin is None and own and own.shape == (1, *first.shape[:2]):
        return own, [np.zeros(1, int)]
    heights = np.array([0 if each.origin is None else each.origin @ first.normal for each in slices])
    spacings = [abs(each.number("SpacingBetweenSlices")) for each in slices]
    steps = [min(spacings)]
    if own:
        steps.append(np.abs(first.normal @ own.to_world[:3, :3]).max())
    steps += [first.number("SliceThickness"), np.diff(heights).min() if len(slices) > 1 else 1]
    # With slices of two thicknesses, no step may fit. Halves of the least then place each within a quarter of it.
    step = next((step for step in steps if step > 0 and is_multiple(heights, step)), None)
    grid, indices = grid_through(slices, step or steps[-1] / 2, path)
    reach = np.maximum(spacings, step or steps[-1]) / (step or steps[-1] / 2) / 2
    return grid, _nearest(indices, reach, reach, grid.shape[0])


def _structures(dataset: Dataset, path: Path, like: sitk.Image | None) -> Segmentation:
    """Filled on the image's grid, which grows to hold them: it may be that of a cropped result."""
    if like is None:
        raise InputError(f"{path} is an RTSTRUCT, whose contours need an image; give it with one, or save it as SEG.")
    names = {item.ROINumber: str(item.get("ROIName", "")) for item in dataset.get("StructureSetROISequence", ())}
    observations = dataset.get("RTROIObservationsSequence", ())
    kinds = {item.get("ReferencedROINumber"): item.get("RTROIInterpretedType") for item in observations}
    structures = defaultdict(list)
    for item in dataset.ROIContourSequence:
        for contour in item.get("ContourSequence", ()):
            if contour.ContourGeometricType.startswith("CLOSED"):  # points and lines enclose nothing
                structures[item.ReferencedROINumber].append(np.array(contour.ContourData, float).reshape(-1, 3))
    if not structures:
        raise InputError(f"The RTSTRUCT in {path} holds no closed contour; outline the lesion, and export it again.")
    numbers = [number for number in structures if kinds.get(number) not in _NO_TISSUE] or list(structures)
    grid = _grown(Volume.of(like).grid, np.vstack([each for number in numbers for each in structures[number]]))
    check_size(path, prod(grid.shape))
    segmentation, to_index = Segmentation(grid), np.linalg.inv(grid.to_world).astype(np.float64)
    for number in numbers:
        contours = [transformed(to_index, points) for points in structures[number]]
        depths = np.max([np.ptp(contour, axis=0) for contour in contours], axis=0)
        if depths.min() > 0.5:
            raise InputError(f"The RTSTRUCT contours in {path} cross the image's slices; give the series they are on.")
        mask, name = np.zeros(grid.shape, bool), names.get(number) or str(number)
        _fill(np.moveaxis(mask, depths.argmin(), 0), contours, int(depths.argmin()))
        segmentation.add(name, mask, is_mass=kinds.get(number) == "GTV" or name.upper().startswith("GTV"))
    return segmentation


def _grown(grid: Grid, points: np.ndarray) -> Grid:
    indices = np.rint(transformed(np.linalg.inv(grid.to_world).astype(np.float64), points)).astype(int)
    start, stop = np.minimum(indices.min(axis=0), 0), np.maximum(indices.max(axis=0) + 1, grid.shape)
    return grid.cropped(tuple(map(slice, start.tolist(), stop.tolist())))


def _fill(mask: np.ndarray, contours: list[np.ndarray], axis: int) -> None:
    """A contour inside another is a hole."""
    planes = defaultdict(list)
    for contour in contours:
        planes[round(contour[:, axis].mean(), 1)].append(np.delete(contour, axis, axis=1))
    heights = np.array(sorted(planes))
    # Contours were drawn on thicker slices where a step recurs. A step that does not is a gap between two parts.
    steps = np.diff(heights)
    same = np.abs(np.diff(steps)) < 0.25
    steps = np.where(np.r_[same, False][: steps.size] | np.r_[False, same][: steps.size], steps, 0)
    below, above = np.r_[0, steps], np.r_[steps, 0]
    reaches = [np.maximum(np.where(own, own, other), 1) / 2 for own, other in ((below, above), (above, below))]
    for height, indices in zip(heights, _nearest(heights, reaches[0], reaches[1], len(mask)), strict=True):
        plane = np.zeros(mask.shape[1:], bool)
        for points in planes[height]:
            plane[polygon(*points.T, plane.shape)] ^= True
        mask[indices] = plane


def _nearest(heights: np.ndarray, below: np.ndarray, above: np.ndarray, count: int) -> list[np.ndarray]:
    """For each height, the indices to which it is the nearest, as far as it reaches."""
    indices = np.arange(count)
    nearest = np.abs(indices[:, np.newaxis] - heights).argmin(axis=1)
    offsets = indices - heights[nearest] - 1e-3  # so that ties go one way
    reached = (-below[nearest] < offsets) & (offsets < above[nearest])
    return [indices[reached & (nearest == number)] for number in range(len(heights))]
