"""List the cases of a folder or a manifest."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..paths.formats import MARKUPS, READABLE, SEGMENTATION, bare_name, has_suffix
from ..paths.phase_names import named_phases
from ..paths.text import folded, natural_order
from .manifest import read_manifest
from .paths import CasePaths
from .results import RECORDS, SEEDS, Results, holds_results
from .roles import role_of


def list_cases(
    source: Path | str, strokes: str | None = None, without: Collection[str] = (), mask: str | None = None
) -> list[CasePaths]:
    """The rows of a CSV manifest, the subfolders of a folder, or the finished cases of a results folder.

    A case's own fault is its `problem`. Where a case's folder holds several sets of strokes, `strokes="dabs"` takes
    strokes-dabs.nrrd; `mask` names its mask likewise. `without` names what is not needed, out of "seeds", "roi",
    "truth" and "mask".
    """
    source = Path(source).absolute()
    if not source.exists():
        raise InputError(f"{source} does not exist; check the path.")
    cases = _folders(source, strokes, without, mask) if source.is_dir() else read_manifest(source, without)
    if holds_results(source) and all(case.problem for case in cases):
        left_out: dict[str, Any] = dict.fromkeys(without)
        cases = [replace(case, **left_out) for case in Results(source).cases()]
        if not cases:
            raise InputError(f"{source} holds no finished case with a lesion; save one in the worklist first.")
    if not cases:
        raise InputError(f"{source} lists no case; give each one a folder with an image.* file, or a manifest's row.")
    name, uses = Counter(folded(case.name) for case in cases).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{source} has {uses} cases called {name!r}; give each one a name of its own.")
    return cases


def _folders(root: Path, strokes: str | None, without: Collection[str], mask: str | None) -> list[CasePaths]:
    if any(entry.is_file() or folded(entry.name) == "image" for entry in _images(root)):
        return [_case_in(root.resolve(), strokes, without, mask)]
    ours = (RECORDS, SEEDS, "unfinished") if holds_results(root) else ()
    folders = [entry for entry in root.iterdir() if entry.is_dir() and not entry.name.startswith((".", "__"))]
    folders = [
        folder for folder in folders if folder.name not in ours and (not holds_results(folder) or _images(folder))
    ]
    folders.sort(key=lambda folder: natural_order(folder.name))
    return [_case_in(folder, strokes, without, mask) for folder in folders]


def _case_in(folder: Path, strokes: str | None, without: Collection[str], mask: str | None) -> CasePaths:
    """The case made of a folder's image*, strokes*, roi*, truth* and mask* files."""
    try:
        images = _images(folder)
        if not images:
            raise InputError(f"{folder} holds no image; give it a file or DICOM folder whose name starts with image.")
        seeds = None if "seeds" in without else _chosen_strokes(folder, strokes, "mask" in without)
        roi = None if "roi" in without else _only(_entries(folder, "roi"), "keep one")
        truth = None if "truth" in without else _only(_entries(folder, "truth"), "keep one")
        lesions = None if "mask" in without else _chosen_mask(folder, mask)
    except (InputError, OSError) as error:
        return CasePaths(folder.name, (), problem=str(error))
    return CasePaths(folder.name, tuple(images), seeds, roi, truth, lesions)


def _images(folder: Path) -> list[Path]:
    """The image* files by name. Files such as pre and post1 go before them in time order, or after a plain image."""
    images, phases = _entries(folder, "images"), _entries(folder, "phase")
    main = [entry for entry in images[:1] if folded(bare_name(entry)) == "image"]
    candidates = main + phases
    series = [candidates[index] for index in named_phases([bare_name(entry) for entry in candidates])]
    return list(dict.fromkeys(main + series + images))


def _entries(folder: Path, role: str) -> list[Path]:
    return [entry for entry in _readable(folder) if _role(entry) == role]


def _readable(folder: Path) -> list[Path]:
    visible = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    readable = [entry for entry in visible if has_suffix(entry, *READABLE) or entry.is_dir()]
    return sorted(readable, key=lambda entry: natural_order(bare_name(entry)))


def _role(entry: Path) -> str | None:
    role = role_of(bare_name(entry))
    if has_suffix(entry, MARKUPS):  # Slicer calls a box R.mrk.json; any other JSON is a converter's notes
        return "roi" if has_suffix(entry, ".mrk.json") or role == "roi" else None
    return None if role in ("images", "phase") and has_suffix(entry, SEGMENTATION) else role


def _named(folder: Path, name: str, *starts: str) -> list[Path]:
    names = [folded(name), *(folded(start + joint + name) for start in starts for joint in "-_")]
    found = [entry for entry in _readable(folder) if folded(bare_name(entry)) in names or folded(entry.name) in names]
    if not found:
        raise InputError(f"{folder} holds no {starts[0]}-{name} file; add it, or choose another name.")
    return found


def _chosen_strokes(folder: Path, name: str | None, masks_unused: bool) -> Path | None:
    found = _entries(folder, "seeds") if name is None else _named(folder, name, "strokes", "seeds")
    # Taking an outline for strokes, or going on without strokes that are there, would both give a wrong result.
    roles = (None, "mask") if masks_unused else (None,)
    unclear = [entry for entry in _readable(folder) if has_suffix(entry, SEGMENTATION) and _role(entry) in roles]
    if unclear and not found:
        raise InputError(
            f"{unclear[0]} may hold the strokes; if so add --strokes {bare_name(unclear[0])!r}, or else move it away."
        )
    return _only(found, "choose one with --strokes NAME")


def _chosen_mask(folder: Path, name: str | None) -> Path | None:
    found = _entries(folder, "mask") if name is None else _named(folder, name, "mask")
    return _only(found, "choose one with --mask NAME")


def _only(found: list[Path], cure: str) -> Path | None:
    if len(found) > 1:
        raise InputError(f"{found[0].parent} holds {' and '.join(entry.name for entry in found)}; {cure}.")
    return found[0] if found else None
