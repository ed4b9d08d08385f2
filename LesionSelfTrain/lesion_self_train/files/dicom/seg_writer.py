"""Write a binary DICOM SEG (PS3.3, A.51). It belongs to the image's study, so it carries the patient's tags."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from io import BytesIO
from typing import Any

import numpy as np
from pydicom import Dataset, uid
from pydicom.tag import Tag
from pydicom.valuerep import format_number_as_ds
from skimage.color import rgb2lab

from ... import __version__
from ...image.labels import LESION
from ...image.volume import Volume
from ..segments import MASS, colour_of
from .frames import Frame

_PRODUCT = "LesionSelfTrain"
# The image's tags that are copied: these must be there even if they are empty,
_PATIENT = ("PatientName", "PatientID", "PatientBirthDate", "PatientSex")
_STUDY = ("StudyDate", "StudyTime", "StudyID", "AccessionNumber", "ReferringPhysicianName")
# and these go along if it has them.
_IDENTITY = (
    "IssuerOfPatientID",
    "PatientIdentityRemoved",
    "DeidentificationMethod",
    "DeidentificationMethodCodeSequence",
)
_COMPRESSION = ("LossyImageCompressionRatio", "LossyImageCompressionMethod")


def encoded_seg(
    labels: Volume, names: Mapping[int, str], sources: Sequence[Frame], lesions: Collection[int] = (LESION,)
) -> bytes:
    """A segment for each named label, on the slices of `labels`. `sources` are the image's slices."""
    first, grid, now = sources[0], labels.grid, datetime.now()
    placed = first.origin is not None
    # Each frame is a segment's number, its label and a slice. There must be one, even if nothing was found.
    frames = [
        (number, label, index)
        for number, label in enumerate(names, start=1)
        for index in np.flatnonzero((labels.array == label).any(axis=(1, 2))).tolist()
    ] or [(1, LESION, 0)]
    dimensions = {"ReferencedSegmentNumber": "SegmentIdentificationSequence"}
    dimensions |= {"ImagePositionPatient": "PlanePositionSequence"} if placed else {}
    organization = {"DimensionOrganizationUID": uid.generate_uid(None)}
    dataset = _item(
        SpecificCharacterSet="ISO_IR 192",
        **{name: first.text(name) for name in (*_PATIENT, *_STUDY)},
        **{name: value for name in (*_IDENTITY, *_COMPRESSION) if (value := first.get(name))},
        StudyInstanceUID=first.text("StudyInstanceUID") or uid.generate_uid(None),
        SOPClassUID=uid.SegmentationStorage,
        SOPInstanceUID=uid.generate_uid(None),
        SeriesInstanceUID=uid.generate_uid(None),
        Modality="SEG",
        SeriesNumber=1000 + int(first.number("SeriesNumber")) % 1000,
        SeriesDescription=f"{_PRODUCT} segmentation",
        InstanceNumber=1,
        ContentDate=now.strftime("%Y%m%d"),
        ContentTime=now.strftime("%H%M%S"),
        ContentLabel="LESIONS",
        ContentDescription="",
        ContentCreatorName="",
        Manufacturer=_PRODUCT,
        ManufacturerModelName=_PRODUCT,
        DeviceSerialNumber="0",
        SoftwareVersions=__version__,
        ImageType=["DERIVED", "PRIMARY"],
        LossyImageCompression=first.text("LossyImageCompression") or "00",
        SegmentationType="BINARY",
        SegmentsOverlap="NO",
        SegmentSequence=[
            _segment(number, LESION if label in lesions else label, name)
            for number, (label, name) in enumerate(names.items(), start=1)
        ],
        ReferencedSeriesSequence=_referenced_series(sources),
        DimensionOrganizationSequence=[_item(**organization)],
        DimensionIndexSequence=[
            _item(DimensionIndexPointer=Tag(tag), FunctionalGroupPointer=Tag(group), **organization)
            for tag, group in dimensions.items()
        ],
        SharedFunctionalGroupsSequence=[_shared_groups(labels, first)],
        PerFrameFunctionalGroupsSequence=_frame_groups(frames, labels, sources),
        NumberOfFrames=len(frames),
        Rows=grid.shape[1],
        Columns=grid.shape[2],
        SamplesPerPixel=1,
        PhotometricInterpretation="MONOCHROME2",
        PixelRepresentation=0,
        BitsAllocated=1,
        BitsStored=1,
        HighBit=0,
    )
    if placed:
        dataset.FrameOfReferenceUID = first.text("FrameOfReferenceUID") or uid.generate_uid(None)
        dataset.PositionReferenceIndicator = first.text("PositionReferenceIndicator")
    else:
        dataset.PatientOrientation = first.get("PatientOrientation")
    bits = np.packbits([labels.array[index] == label for _, label, index in frames], bitorder="little").tobytes()
    dataset.add_new("PixelData", "OB", bits + b"\0" * (len(bits) % 2))
    dataset.ensure_file_meta()
    dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
    dataset.save_as(file := BytesIO(), enforce_file_format=True)
    return file.getvalue()


def _segment(number: int, label: int, name: str) -> Dataset:
    lightness, *chroma = rgb2lab(np.array(colour_of(label, number - 1)))
    category, kind = (("49755003", "Morphologically Abnormal Structure"), (MASS, "Mass"))
    if label != LESION:
        category = kind = ("85756007", "Tissue")
    return _item(
        SegmentNumber=number,
        SegmentLabel=re.sub(r"[\s\\]", " ", name).encode()[:64].decode(errors="ignore"),
        SegmentAlgorithmType="SEMIAUTOMATIC",
        SegmentAlgorithmName=_PRODUCT,
        SegmentedPropertyCategoryCodeSequence=_code("SCT", *category),
        SegmentedPropertyTypeCodeSequence=_code("SCT", *kind),
        RecommendedDisplayCIELabValue=[round(lightness * 655.35), *(round((each + 128) * 257) for each in chroma)],
    )


def _shared_groups(labels: Volume, first: Frame) -> Dataset:
    across, down, along = labels.grid.to_world[:3, :3].T
    height, width = labels.grid.spacing[1:]
    (step,) = _decimals(abs(across @ np.cross(along / width, down / height)))
    measures = _item(PixelSpacing=_decimals(height, width), SliceThickness=step)
    groups = _item(PixelMeasuresSequence=[measures]) if first.origin is not None or first.pixel else _item()
    if first.origin is not None:
        measures.SpacingBetweenSlices = step
        groups.PlaneOrientationSequence = [_item(ImageOrientationPatient=_decimals(*along / width, *down / height))]
    return groups


def _frame_groups(frames: list[tuple[int, int, int]], labels: Volume, sources: Sequence[Frame]) -> list[Dataset]:
    slices, items = sorted({index for *_, index in frames}), []
    for number, _, index in frames:
        origin, indices = labels.grid.world_points([index, 0, 0]), [number]
        groups = _item(SegmentIdentificationSequence=[_item(ReferencedSegmentNumber=number)])
        if sources[0].origin is not None:
            groups.PlanePositionSequence = [_item(ImagePositionPatient=_decimals(*origin))]
            indices.append(slices.index(index) + 1)
        groups.FrameContentSequence = [_item(DimensionIndexValues=indices)]
        near = labels.grid.spacing.min() / 4  # a slice that was interpolated has no source
        on_it = [each for each in sources if each.origin is None or np.abs(each.origin - origin).max() < near]
        groups.DerivationImageSequence = [_derivation(each) for each in on_it[:1]]
        items.append(groups)
    return items


def _derivation(source: Frame) -> Dataset:
    image = _reference(source)
    image.PurposeOfReferenceCodeSequence = _code("DCM", "121322", "Source image for image processing operation")
    image.SpatialLocationsPreserved = "NO" if source.shape[0] != source.number("Rows") else "YES"  # a mosaic's tile
    if source.get("NumberOfFrames"):
        image.ReferencedFrameNumber = source.index + 1
    return _item(SourceImageSequence=[image], DerivationCodeSequence=_code("DCM", "113076", "Segmentation"))


def _referenced_series(sources: Sequence[Frame]) -> list[Dataset]:
    series = defaultdict(list)
    for source in {each.path: each for each in sources}.values():
        series[source.text("SeriesInstanceUID")].append(_reference(source))
    return [_item(SeriesInstanceUID=name, ReferencedInstanceSequence=images) for name, images in series.items()]


def _reference(source: Frame) -> Dataset:
    kind, instance = source.text("SOPClassUID"), source.text("SOPInstanceUID")
    return _item(ReferencedSOPClassUID=kind, ReferencedSOPInstanceUID=instance)


def _code(scheme: str, value: str, meaning: str) -> list[Dataset]:
    return [_item(CodingSchemeDesignator=scheme, CodeValue=value, CodeMeaning=meaning)]


def _decimals(*numbers: float) -> list[str]:
    return [format_number_as_ds(round(float(number), 8)) for number in numbers]


def _item(**tags: Any) -> Dataset:
    dataset = Dataset()
    for keyword, value in tags.items():
        setattr(dataset, keyword, value)
    return dataset
