"""Where the files of one case lie."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..paths.formats import bare_name, has_suffix
from ..paths.phase_names import names_a_phase

_DATA_FILE = re.compile(r"^(?:data ?file:|ElementDataFile\s*=)\s*(.+?)\s*$", re.MULTILINE)


@dataclass(frozen=True)
class CasePaths:
    """A case's files, and which parts of them to take."""

    name: str
    images: tuple[Path, ...]
    seeds: Path | None = None
    roi: Path | None = None
    truth: Path | None = None
    mask: Path | None = None  # finished lesions, to be measured or reviewed
    split: bool | None = None  # whether each connected part of the mask is a lesion; see `measure.lesions.lesions_of`
    series: tuple[str, ...] = ()
    channels: tuple[int, ...] = ()
    lesion: tuple[str, ...] = ()
    background: tuple[str, ...] = ()
    phases: bool = False  # the images are a DCE scan in time order, whatever their names
    times: tuple[float, ...] = ()  # of the phases, in seconds
    titles: tuple[str, ...] = field(default=(), compare=False)  # of the images' columns in a manifest
    problem: str = ""  # found when the cohort was listed, and raised on reading, so that the other cases go on

    @property
    def image_names(self) -> list[str]:
        """What tells the phases among the images: the columns' titles, or else the files' names."""
        return list(self.titles if any(map(names_a_phase, self.titles)) else map(bare_name, self.images))

    @property
    def paths(self) -> list[Path]:
        """Every file that reading may open."""
        named = (*self.images, self.seeds, self.roi, self.truth, self.mask)
        return [file for path in named if path for file in files_of(path)]


def files_of(path: Path) -> list[Path]:
    """The files that make up one image."""
    if path.is_dir():
        return sorted(filter(Path.is_file, path.rglob("*")))
    if has_suffix(path, ".nhdr", ".mhd") and path.is_file():  # a header whose voxels lie in another file
        return [path, *(path.parent / name for name in _DATA_FILE.findall(path.read_text("utf-8", "replace")))]
    if has_suffix(path, ".hdr", ".img"):
        return [half for half in (path.with_suffix(".hdr"), path.with_suffix(".img")) if half.exists()] or [path]
    return [path]
