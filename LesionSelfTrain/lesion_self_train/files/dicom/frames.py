"""What a DICOM file's header says about each slice in it."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom import uid
from pydicom.tag import Tag

from ...errors import InputError
from ..checks import check_size

# The functional groups of an enhanced file that are used. Philips repeats their tags, with other values, in its own.
_GROUPS = {
    Tag(f"{name}Sequence")
    for name in (
        "FrameContent",
        "MRDiffusion",
        "MREcho",
        "MRImageFrameType",
        "MRTimingAndRelatedParameters",
        "PixelMeasures",
        "PixelValueTransformation",
        "PlaneOrientation",
        "PlaneOrientationVolume",
        "PlanePosition",
        "PlanePositionVolume",
        "SegmentIdentification",
    )
}
_AXIAL = (1.0, 0, 0, 0, 1, 0)
_SECTOR, _CENTIMETRES = 1, 3  # an ultrasound region's format and unit
_tag = cache(Tag)


@dataclass(frozen=True, eq=False)
class Frame:
    """One slice of a file."""

    path: Path
    index: int
    tags: tuple[pydicom.Dataset, ...]  # its functional groups, and last the file's own tags
    shape: tuple[int, ...]  # rows, columns, samples
    origin: np.ndarray | None = None
    orientation: tuple[float, ...] = _AXIAL  # the directions of a row and of a column
    pixel: tuple[float, ...] = ()  # its height and width in mm, if they are known

    def get(self, *keywords: str | int) -> Any:
        """The first value that is there and not empty."""
        for keyword in keywords:
            tag = _tag(keyword)
            for group in self.tags:
                if tag in group.keys() and not (element := group[tag]).is_empty:  # noqa: SIM118, which is faster
                    return element.value
        return None

    def text(self, *keywords: str) -> str:
        return "" if (value := self.get(*keywords)) is None else str(value).strip()

    def numbers(self, *keywords: str | int) -> tuple[float, ...]:
        """Empty for what is not a number."""
        value = self.get(*keywords)
        try:
            return () if value is None else tuple(map(float, value if hasattr(value, "append") else [value]))
        except ValueError:
            return ()

    def number(self, *keywords: str | int) -> float:
        return (self.numbers(*keywords) or (0,))[0]

    @property
    def normal(self) -> np.ndarray:
        a, b, c, d, e, f = self.orientation
        return np.array([b * f - c * e, c * d - a * f, a * e - b * d])

    @property
    def is_segmentation(self) -> bool:
        return "SegmentSequence" in self.tags[-1]


def read_dataset(path: Path) -> pydicom.FileDataset:
    """Long values, such as the pixels, stay on disk until they are used."""
    dataset = pydicom.dcmread(path, defer_size="2 KB", force=True)
    if not dataset.file_meta.get("TransferSyntaxUID"):
        implicit, little = dataset.original_encoding
        explicit = uid.ExplicitVRLittleEndian if little else uid.ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else explicit
    return dataset


def kind_of(dataset: pydicom.Dataset) -> str:
    """Such as "RT Plan" or "MR Image"."""
    kind = uid.UID(dataset.file_meta.get("MediaStorageSOPClassUID") or dataset.get("SOPClassUID") or "")
    return kind.name.rsplit(" Storage", 1)[0] if kind.keyword else "data"


def no_pixels(path: Path) -> InputError:
    return InputError(f"{path} has no pixels, so it is damaged or a bare header; copy or export it again.")


def frames_of(path: Path, dataset: pydicom.Dataset) -> list[Frame]:
    """There are none in a report, a plan or an index."""
    if not dataset.get("Rows") or "Spectroscopy" in kind_of(dataset):
        if kind_of(dataset).endswith("Image") or not dataset:
            raise no_pixels(path)
        return []
    whole = Frame(path, 0, (dataset,), (dataset.Rows, dataset.Columns, dataset.get("SamplesPerPixel") or 1))
    count = int(whole.number("NumberOfFrames")) or 1
    check_size(path, count * whole.shape[0] * whole.shape[1])
    shared = _groups(*whole.get("SharedFunctionalGroupsSequence") or ())
    shared += tuple(whole.get("DetectorInformationSequence") or ())[:1]
    own = whole.get("PerFrameFunctionalGroupsSequence") or ()
    frames = [
        _placed(replace(whole, index=index, tags=(*_groups(*own[index : index + 1]), *shared, dataset)))
        for index in range(count)
    ]
    if "MOSAIC" in (whole.get("ImageType") or ()):
        return _tiles(frames[0])
    return _stacked(frames) if count > 1 and (not own or frames[0].origin is None) else frames


def _groups(*items: pydicom.Dataset) -> tuple[pydicom.Dataset, ...]:
    return tuple(group for item in items for element in item.keys() & _GROUPS for group in item[element].value[:1])


def _placed(frame: Frame) -> Frame:
    origin = frame.numbers("ImagePositionPatient", "ImagePositionVolume")
    orientation = frame.numbers("ImageOrientationPatient", "ImageOrientationVolume")
    pixel = frame.numbers("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing")
    return replace(
        frame,
        origin=np.array(origin) if len(origin) == 3 else None,
        orientation=orientation if len(orientation) == 6 and any(orientation) else _AXIAL,
        pixel=(pixel[0], pixel[-1]) if pixel and min(pixel) > 0 else _ultrasound_pixel(frame),
    )


def _ultrasound_pixel(frame: Frame) -> tuple[float, ...]:
    """Unknown if two views of different zoom share the screen."""
    sizes = {
        (round(10 * abs(region.PhysicalDeltaY), 6), round(10 * abs(region.PhysicalDeltaX), 6))
        for region in frame.get("SequenceOfUltrasoundRegions") or ()
        if region.get("RegionSpatialFormat") == _SECTOR
        and region.get("PhysicalUnitsXDirection") == region.get("PhysicalUnitsYDirection") == _CENTIMETRES
    }
    return sizes.pop() if len(sizes) == 1 and np.all([*sizes]) else ()


def _stacked(frames: list[Frame]) -> list[Frame]:
    """A dose grid or a SPECT volume gives one position and the steps from it. A loop gives no steps."""
    first = frames[0]
    offsets = np.array(first.numbers("GridFrameOffsetVector"))
    if offsets.size < len(frames):
        slices = first.numbers("SliceVector") or range(len(frames))
        offsets = np.array(slices) * first.number("SpacingBetweenSlices")
    if not offsets.any() or first.is_segmentation or first.get("FrameTime", "FrameTimeVector", "CineRate"):
        return frames
    origin = np.zeros(3) if first.origin is None else first.origin
    return [replace(each, origin=origin + first.normal * (offsets[each.index] - offsets[0])) for each in frames]


def _tiles(mosaic: Frame) -> list[Frame]:
    """Siemens lays a volume's slices side by side, and describes them in a header of its own."""
    from nibabel.nicom import dicomwrappers

    wrapper = dicomwrappers.wrapper_from_data(mosaic.tags[-1])
    if not wrapper.is_mosaic:
        raise InputError(f"{mosaic.path} is a mosaic without Siemens' private header; export it with private tags.")
    rows, columns, count = wrapper.image_shape
    if mosaic.shape[:2] != (rows * wrapper.mosaic_size, columns * wrapper.mosaic_size):
        raise InputError(f"{mosaic.path} is a mosaic whose size does not fit its {count} slices; export it again.")
    step, origin = wrapper.affine[:3, 2:].T
    return [replace(mosaic, index=n, shape=(rows, columns, 1), origin=origin + n * step) for n in range(count)]
