"""List the cases of a folder or a manifest."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from ..errors import InputError
from .case import CaseFiles
from .formats import MARKUPS, READABLE, SEGMENTATION, bare_name, has_suffix
from .itk import check_exists
from .manifest import read_manifest
from .roles import role_of
from .text import folded, natural_order


def list_cases(source: Path | str, strokes: str | None = None, without: Collection[str] = ()) -> list[CaseFiles]:
    """The rows of a CSV manifest, or the subfolders of a folder. A case's own fault shows when it is read.

    Where a case's folder holds several sets of strokes, `strokes="dabs"` takes strokes-dabs.nrrd. `without` names
    what is not needed, out of "seeds", "roi" and "truth".
    """
    source = Path(source).absolute()
    check_exists(source)
    cases = _folders(source, strokes, without) if source.is_dir() else read_manifest(source, without)
    if not cases:
        raise InputError(f"{source} lists no case; give each one a folder with an image.* file, or a manifest's row.")
    name, uses = Counter(folded(case.name) for case in cases).most_common(1)[0]
    if uses > 1:
        raise InputError(f"{source} has {uses} cases called {name!r}; give each one a name of its own.")
    return cases


def _case_in(folder: Path, strokes: str | None, without: Collection[str]) -> CaseFiles:
    """The case made of a folder's image*, strokes*, roi* and truth* files."""
    try:
        images = _entries(folder, "images")
        if not images:
            raise InputError(f"{folder} holds no image; give it a file or DICOM folder whose name starts with image.")
        seeds = None if "seeds" in without else _chosen_strokes(folder, strokes)
        roi = None if "roi" in without else _only(_entries(folder, "roi"), "keep one")
        truth = None if "truth" in without else _only(_entries(folder, "truth"), "keep one")
    except (InputError, OSError) as error:
        return CaseFiles(folder.name, (), problem=str(error))
    return CaseFiles(folder.name, tuple(images), seeds, roi, truth)


def _folders(root: Path, strokes: str | None, without: Collection[str]) -> list[CaseFiles]:
    if any(entry.is_file() or folded(entry.name) == "image" for entry in _entries(root, "images")):
        return [_case_in(root.resolve(), strokes, without)]
    folders = [entry for entry in root.iterdir() if entry.is_dir() and not entry.name.startswith((".", "__"))]
    folders.sort(key=lambda folder: natural_order(folder.name))
    return [_case_in(folder, strokes, without) for folder in folders]


def _entries(folder: Path, role: str) -> list[Path]:
    return [entry for entry in _readable(folder) if _role(entry) == role]


def _readable(folder: Path) -> list[Path]:
    visible = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    readable = [entry for entry in visible if has_suffix(entry, *READABLE) or entry.is_dir()]
    return sorted(readable, key=lambda entry: natural_order(bare_name(entry)))


def _role(entry: Path) -> str | None:
    if has_suffix(entry, MARKUPS):  # Slicer calls a box R.mrk.json; any other JSON is a converter's notes
        return "roi" if has_suffix(entry, ".mrk.json") or role_of(bare_name(entry)) == "roi" else None
    role = role_of(bare_name(entry))
    return None if role == "images" and has_suffix(entry, SEGMENTATION) else role


def _chosen_strokes(folder: Path, name: str | None) -> Path | None:
    found = _entries(folder, "seeds")
    if name is not None:
        names = [folded(start + name) for start in ("", "strokes-", "strokes_", "seeds-", "seeds_")]
        found = [entry for entry in _readable(folder) if folded(bare_name(entry)) in names]
        if not found:
            raise InputError(f"{folder} holds no strokes-{name} file; add it, or choose other strokes.")
    # Taking an outline for strokes, or going on without strokes that are there, would both give a wrong result.
    unclear = [entry for entry in _readable(folder) if has_suffix(entry, SEGMENTATION) and not _role(entry)]
    if unclear and not found:
        raise InputError(
            f"{unclear[0]} may hold the strokes; if so add --strokes {bare_name(unclear[0])!r}, or else move it away."
        )
    return _only(found, "choose one with --strokes NAME")


def _only(found: list[Path], cure: str) -> Path | None:
    if len(found) > 1:
        raise InputError(f"{found[0].parent} holds {' and '.join(entry.name for entry in found)}; {cure}.")
    return found[0] if found else None
