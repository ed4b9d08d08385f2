"""The inputs, outputs and report that `segment`, `refine` and `apply` share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..files.case import CaseFiles
from ..files.results import MASKS, VOLUMES, check_suffix, write_image
from ..measure.lesions import Lesion
from ..paths.formats import SEGMENTATION, has_suffix
from ..paths.output import check_not_input
from .bar import progress_bar
from .options import with_choices
from .task import Task


def add_files(parser: ArgumentParser) -> None:
    parser.add_argument(
        "images", nargs="+", type=Path, metavar="IMAGE", help="files or DICOM folders; the first shows the lesion best"
    )
    parser.add_argument("--roi", type=Path, metavar="FILE", help="a .mrk.json box, or a mask")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE",
        required=True,
        help="a .seg.nrrd for Slicer, a label image, or for a DICOM image a .dcm (DICOM SEG)",
    )
    parser.add_argument(
        "--labels", type=Path, metavar="FILE", help="also write every class, numbered as in the strokes"
    )
    parser.add_argument("--probability", type=Path, metavar="FILE", help="also write the probability of lesion")


def segment_one(arguments: Namespace, task: Task, seeds: Path | None = None, model: Path | None = None) -> int:
    files = with_choices(CaseFiles("", tuple(arguments.images), seeds, arguments.roi), arguments)
    maps = {name: path for name in ("labels", "probability") if (path := getattr(arguments, name))}
    outputs = [arguments.output, *maps.values()]
    for path in outputs:
        check_suffix(path, MASKS if path is arguments.output else VOLUMES)
    if any(has_suffix(path, SEGMENTATION) for path in maps.values()):
        raise InputError(
            f"Only -o writes a segmentation; end the other outputs' names with {', '.join(VOLUMES)} alone."
        )
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("Two outputs have the same name; give each one its own.")
    check_not_input(outputs, filter(None, [*files.paths, model, task.previous, task.rough]))
    with progress_bar() as progress:
        made = task.run(files, progress)
    made.write(arguments.output)
    for name, path in maps.items():
        write_image(path, getattr(made.result, name), made.images.channels)
    print(summary(made.lesions, made.images.units.calibrated))
    return 0


def summary(lesions: Sequence[Lesion], calibrated: bool = True) -> str:
    """The count and total size, then each lesion if there are several."""

    def size(some: Sequence[Lesion]) -> str:
        voxels, volume = sum(each.voxels for each in some), sum(each.volume for each in some)
        return f"{volume:.1f} mm3 ({voxels} voxels)" if calibrated else f"{voxels} pixels"

    if len(lesions) == 1:
        return f"1 lesion, {size(lesions)}"
    each = [f"  {number}: {size([lesion])}" for number, lesion in enumerate(lesions, start=1)]
    return "\n".join([f"{len(lesions)} lesions, {size(lesions)}", *each])
