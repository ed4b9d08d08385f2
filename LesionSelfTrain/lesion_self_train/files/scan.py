"""A patient's images, with what their files say about them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import SimpleITK as sitk

from ..image.phases import Acquisition, Repeat

if TYPE_CHECKING:
    from .dicom.frames import Frame


@dataclass(frozen=True, eq=False)
class Scan:
    """Three lists of one length. Each image is scalar or in colour, and a dynamic series is in time order."""

    images: list[sitk.Image]
    acquisitions: list[Acquisition]
    frames: list[Sequence[Frame]]  # the DICOM slices that an image was made of, if any

    @classmethod
    def of(cls, images: list[sitk.Image], repeat: Repeat = "unknown", calibrated: bool = True) -> Scan:
        """The images of one file that gives no times."""
        acquisition = Acquisition(repeat=repeat if len(images) > 1 else "", calibrated=calibrated)
        return cls(images, [acquisition] * len(images), [()] * len(images))

    @classmethod
    def joined(cls, scans: Iterable[Scan]) -> Scan:
        whole = cls([], [], [])
        for scan in scans:
            sources = max((each.source + 1 for each in whole.acquisitions), default=0)
            whole.images.extend(scan.images)
            whole.acquisitions.extend([replace(each, source=sources + each.source) for each in scan.acquisitions])
            whole.frames.extend(scan.frames)
        return whole
