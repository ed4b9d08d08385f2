"""A results folder as the worklist reads and writes it. Nothing here touches the scene, so a worker may run it."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk

from lesion_self_train import InputError
from lesion_self_train.atomic import replacing
from lesion_self_train.cohort.paths import CasePaths
from lesion_self_train.cohort.records import identity_of
from lesion_self_train.cohort.results import Results, Status
from lesion_self_train.files.case import CaseFiles, CaseImages
from lesion_self_train.files.labels import read_labels
from lesion_self_train.files.masks import read_mask
from lesion_self_train.files.results import write_image
from lesion_self_train.files.segments import as_segmentation
from lesion_self_train.files.strokes import read_strokes
from lesion_self_train.image.grid import Grid
from lesion_self_train.image.labels import BACKGROUND
from lesion_self_train.image.resample import labels_on
from lesion_self_train.image.volume import Volume
from lesion_self_train.measure.table import Row
from lesion_self_train.paths.formats import SEGMENTATION
from lesion_self_train.paths.output import check_not_input, file_stem

from ..annotations import EMPTY_SEEDS, Annotations
from ..i18n import _
from ..lesions import agreeingSeeds, allSeeds, newId, newLesion, tissueColour
from ..mrml.geometry import merged, unionOf
from ..mrml.rois import Roi
from ..mrml.segments import Segment

FORMAT = 1  # of worklist.json and of the files in unfinished/
REVIEWED = (Status.DONE, Status.NO_LESION)

_NIFTI = ".nii.gz"


class Folder(Results):
    """Adds worklist.json, unfinished/CASE.json for work that is not saved yet, and originals/ for others' masks."""

    def readPlace(self) -> dict[str, Any]:
        return _readJson(self.folder / "worklist.json") or {}

    def writePlace(self, current: str, nifti: bool) -> None:
        _writeJson(self.folder / "worklist.json", {"current": current, "nifti": nifti})

    def isUnfinished(self, case: CasePaths) -> bool:
        return self._unfinishedPath(case).is_file()

    def readUnfinished(self, case: CasePaths) -> dict[str, Any] | None:
        stored = _readJson(path := self._unfinishedPath(case))
        if stored and stored["identity"] != identity_of(case):
            raise InputError(
                _("{path} holds work on another cohort's images; choose another folder.").format(path=path)
            )
        return stored

    def writeUnfinished(self, case: CasePaths, stored: dict[str, Any] | None) -> None:
        if stored is None:
            self._unfinishedPath(case).unlink(missing_ok=True)
        else:
            _writeJson(self._unfinishedPath(case), {"identity": identity_of(case), **stored})

    def readAnnotations(self, case: CaseFiles, images: CaseImages) -> Annotations:
        """A result comes as accepted lesions. Without one, the cohort's strokes and box come in hand."""
        maskPath, ours = self.mask_of(case) or case.mask, self.status_of(case) in REVIEWED
        if ours:
            saved = self.seeds_path(case)
            case = replace(case, seeds=saved if saved.is_file() else None, lesion=(), background=(), split=False)
        seeds = _readSeeds(case, images.leading)
        if maskPath is None:
            box = case.roi and Volume.of(read_mask(case.roi, images.leading)).trimmed()
            return Annotations(seeds=EMPTY_SEEDS | seeds, roi=Roi.around(box.grid) if box else None)
        found = case.read_lesions(images, maskPath)
        lesions = [replace(newLesion(f"Lesion {n}" if n.isdecimal() else n, mask), seeds=seeds) for n, mask in found]
        if lesions:
            lesions[0] = replace(lesions[0], tissues=_readTissues(maskPath, images.leading))
        return Annotations({newId(): lesion for lesion in lesions}, EMPTY_SEEDS)

    def save(
        self, case: CasePaths, images: CaseImages, annotations: Annotations, rows: Sequence[Row], nifti: bool
    ) -> None:
        """The record comes after the files, so that a patient who counts as done has them all."""
        lesions, grid = list(annotations.lesions.values()), Volume.of(images.leading).grid
        path, earlier = self.mask_path(case, _NIFTI if nifti else SEGMENTATION), self.mask_of(case)
        check_not_input([path, self.seeds_path(case)], replace(case, mask=None).paths)
        ours, original = self.status_of(case) in REVIEWED, self.folder / "originals" / path.name
        if path.is_file() and not (ours and path == earlier) and not original.exists():
            with replacing(original) as partial:
                shutil.copyfile(path, partial)
        segments = [lesion.segment for lesion in lesions]
        tissues = [] if nifti else [tissue for lesion in lesions for tissue in lesion.tissues.values()]
        write_image(path, _asImage(dict(enumerate(segments + tissues, start=1)), grid), images.channels)
        if seeds := agreeingSeeds(allSeeds(lesions), unionOf([segment.mask for segment in segments])):
            named = {label: replace(EMPTY_SEEDS.get(label, each), mask=each.mask) for label, each in seeds.items()}
            write_image(self.seeds_path(case), _asImage(named, grid))
        else:
            self.seeds_path(case).unlink(missing_ok=True)
        self.record(case, Status.DONE if lesions else Status.NO_LESION, path, rows)
        self.writeUnfinished(case, None)
        if ours and earlier and earlier != path:  # in the other format
            earlier.unlink()

    def _unfinishedPath(self, case: CasePaths) -> Path:
        return self.folder / "unfinished" / f"{file_stem(case.name)}.json"


def _readJson(path: Path) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    try:
        stored: dict[str, Any] = json.loads(path.read_text("utf-8"))
        isLater = stored["format"] > FORMAT
    except (ValueError, LookupError, TypeError):
        raise InputError(_("{path} is damaged; delete it.").format(path=path)) from None
    if isLater:
        raise InputError(_("{path} was written by a newer LesionSelfTrain; update the extension.").format(path=path))
    return stored


def _writeJson(path: Path, stored: dict[str, Any]) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps({"format": FORMAT, **stored}), "utf-8")


def _readSeeds(case: CasePaths, image: sitk.Image) -> dict[int, Segment]:
    if case.seeds is None:
        return {}
    strokes = read_strokes(case.seeds, image, case.lesion, case.background)
    labels = Volume.of(strokes.labels).trimmed()
    kinds = EMPTY_SEEDS | {value: Segment(name, tissueColour(value)) for value, name in strokes.tissues.items()}
    return {
        label: replace(kind, mask=labels and Volume(labels.array == value, labels.grid).trimmed())
        for label, (value, kind) in enumerate(kinds.items(), start=1)
    }


def _readTissues(path: Path, image: sitk.Image) -> dict[str, Segment]:
    """The segments beside the lesions, which saving must not drop."""
    labels = read_labels(path, image)
    others = enumerate((each for each in labels.segments if each not in labels.lesions), start=BACKGROUND + 1)
    return {
        newId(): Segment(each.name, tissueColour(label), Volume(each.mask, labels.grid).trimmed())
        for label, each in others
    }


def _asImage(segments: Mapping[int, Segment], grid: Grid) -> sitk.Image:
    """A label image on the whole grid, with the header of a segmentation."""
    present = {label: segment for label, segment in segments.items() if segment.mask}
    labels = merged([(label, segment.mask) for label, segment in present.items()])
    whole = Volume(labels_on(grid, labels) if labels else np.zeros(grid.shape, np.uint8), grid)
    image = as_segmentation(whole, {label: segment.name for label, segment in present.items()})
    for number, segment in enumerate(present.values()):
        image.SetMetaData(f"Segment{number}_Color", " ".join(map(str, segment.colour)))
        image.SetMetaData(f"Segment{number}_Tags", "".join(f"{tag}:{text}|" for tag, text in segment.tags.items()))
    return image
