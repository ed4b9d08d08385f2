"""What a DICOM file's header says about the slices in it."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..paths.text import natural_order
from .itk import header_text, read_header, reading

_IDENTITY = ("0008|0016", "0020|000e", "0020|0011", "0008|103e")  # SOP class; series UID, number and description
_TIME_ORDER = ("0020|0100", "0008|0022", "0008|0032", "0018|1060", "0020|0013")  # phase, date, time, trigger, instance
_POSITION = "0020|0032"


@dataclass(frozen=True)
class Frame:
    """One slice of a file, or all of a file that does not say where its slices lie."""

    path: Path
    kind: str
    series_uid: str
    number: str
    description: str
    shape: tuple[int, ...]  # slices, rows, columns, components
    pixel: tuple[float, ...]  # its height and width
    direction: tuple[float, ...]
    time: list[list[str | int]]
    origin: tuple[float, ...] | None
    index: int = 0  # within the file

    @property
    def height(self) -> float:
        return float(np.dot(self.origin or (0, 0, 0), self.direction[2::3]))


def frames_of(path: Path) -> list[Frame]:
    header = read_header(path, "GDCMImageIO")
    kind, uid, number, description = (header_text(header, tag) for tag in _IDENTITY)
    shape = (*header.GetSize()[::-1], header.GetNumberOfComponents())
    time = [natural_order(header_text(header, tag).partition(".")[0]) for tag in _TIME_ORDER]
    origin = header.GetOrigin() if header_text(header, _POSITION) and shape[0] == 1 else None
    whole = Frame(
        path, kind, uid, number, description, shape, header.GetSpacing()[1::-1], header.GetDirection(), time, origin
    )
    return [whole] if origin else _enhanced(whole) or [whole]


def _enhanced(whole: Frame) -> list[Frame]:
    """SimpleITK takes a multi-frame file for one stack in file order, and loses its spacing if it is not."""
    import pydicom  # a tenth of a cold start, and most inputs are not DICOM

    with reading(whole.path):
        dataset = pydicom.dcmread(whole.path, stop_before_pixels=True, force=True)
        shared = dataset.get("SharedFunctionalGroupsSequence", [])
        frames = []
        for index, own in enumerate(dataset.get("PerFrameFunctionalGroupsSequence", [])):
            tags = {element.keyword: element.value for group in (*shared, own) for element in group.iterall()}
            if tags.get("ImagePositionPatient") and tags.get("PixelSpacing"):
                origin, pixel = (tuple(map(float, tags[name])) for name in ("ImagePositionPatient", "PixelSpacing"))
                time = [[tags.get("TemporalPositionIndex") or 0], *whole.time]
                shape = (1, *whole.shape[1:])
                frames.append(replace(whole, shape=shape, pixel=pixel, time=time, origin=origin, index=index))
    return frames if len(frames) == whole.shape[0] else []
