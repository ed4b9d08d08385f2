"""One case of a batch. Its segmentation records what it was made from, and so tells a rerun what is left to do."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import Enum
from pathlib import Path

import SimpleITK as sitk

from .. import __version__
from ..errors import InputError
from ..files.case import CaseFiles
from ..files.checks import check_exists
from ..files.itk import header_text, read_file
from ..paths.formats import SEGMENTATION
from ..paths.output import file_stem
from .recipe import Recipe

_FINGERPRINT, _SIZES = "LesionSelfTrain_Fingerprint", "LesionSelfTrain_Sizes"


class Status(Enum):
    """What became of a case in this run."""

    SEGMENTED = "segmented"
    KEPT = "already done"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """`sizes` holds each lesion's voxels and mm³, largest first."""

    status: Status
    sizes: tuple[tuple[int, float], ...] = ()
    problem: str = ""


@dataclass(frozen=True)
class Batch:
    """What all cases share. Every worker gets a copy."""

    folder: Path
    recipe: Recipe
    model_digest: str

    @property
    def provenance(self) -> dict[str, object]:
        """Everything but the case that decides a result."""
        settings = {name: value for name, value in asdict(self.recipe.settings).items() if name != "threads"}
        return {"version": __version__, "model": self.model_digest, **settings}

    def output_of(self, files: CaseFiles) -> Path:
        return self.folder / (file_stem(files.name) + SEGMENTATION)

    def run(self, files: CaseFiles) -> Outcome:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(self.recipe.settings.threads)
        try:
            return self._run(files)
        except InputError as error:
            return Outcome(Status.FAILED, problem=str(error))
        except Exception as error:  # whatever befalls one case, the others go on
            return Outcome(Status.FAILED, problem=f"{type(error).__name__}: {error}")

    def row(self, files: CaseFiles, outcome: Outcome) -> dict[str, object]:
        """The same whether the case was segmented now or before."""
        done = outcome.status is not Status.FAILED
        in_mm3 = done and files.calibrated
        sources = {"strokes": files.seeds, "model": self.recipe.model, "box": files.roi}
        return {
            "case": files.name,
            "status": "done" if done else "failed",
            "lesions": len(outcome.sizes) if done else None,
            "voxels": sum(voxels for voxels, _ in outcome.sizes) if done else None,
            "volume_mm3": round(sum(volume for _, volume in outcome.sizes), 3) if in_mm3 else None,
            "each_lesion_mm3": " | ".join(f"{volume:.1f}" for _, volume in outcome.sizes) if in_mm3 else None,
            "segmentation": self.output_of(files).name if done else None,
            "made_from": " and ".join(name for name, source in sources.items() if source),
            "problem": outcome.problem,
            **self.provenance,
        }

    def _run(self, files: CaseFiles) -> Outcome:
        output, fingerprint = self.output_of(files), self._fingerprint(files)
        earlier = _earlier_notes(output)
        if earlier.get(_FINGERPRINT) == fingerprint:
            return Outcome(Status.KEPT, tuple(map(tuple, json.loads(earlier[_SIZES]))))
        segmented = self.recipe.segment(files)
        sizes = tuple((lesion.voxels, round(lesion.volume, 6)) for lesion in segmented.lesions)
        segmented.write(output, {_FINGERPRINT: fingerprint, _SIZES: json.dumps(sizes)})
        return Outcome(Status.SEGMENTED, sizes)

    def _fingerprint(self, files: CaseFiles) -> str:
        """By content, so that a cohort can be moved or copied and still resume."""
        parts = [bool(files.seeds), bool(files.roi), files.series, files.channels, files.lesion, files.background]
        made_from = [self.provenance, parts, files.problem, digest(files.paths)]
        return hashlib.sha256(json.dumps(made_from).encode()).hexdigest()


def digest(paths: Iterable[Path]) -> str:
    """A short hash of the files' contents."""
    combined = hashlib.sha256()
    for path in paths:
        check_exists(path)
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()[:16]


def _earlier_notes(output: Path) -> dict[str, str]:
    """Nothing if the file is absent or damaged. Slicer drops the notes when it saves, which protects corrections."""
    notes = {}
    with suppress(InputError):
        image = read_file(output)
        notes = {key: header_text(image, key) for key in (_FINGERPRINT, _SIZES)}
    if not all(notes.values()):
        raise InputError(f"{output} was edited, or made by something else; move it away to segment the case again.")
    return notes
