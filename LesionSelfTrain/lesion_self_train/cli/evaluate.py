"""Measure a segmentation against the truth: overlap, surface distances, volume error and detected lesions."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

import SimpleITK as sitk

from ..evaluate.measures import MEASURES, TOLERANCE, score_pair
from ..evaluate.pair import FALSE, MISSED, TRUE, Pair
from ..files.images import read_images
from ..files.masks import read_mask
from ..files.pictures import laid_over
from ..files.results import check_suffix, write_image
from ..files.segments import as_segmentation
from ..paths.formats import SEGMENTATION, is_picture
from ..paths.output import check_not_input


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("result", type=Path, metavar="RESULT", help="a mask or a segmentation")
    parser.add_argument("truth", type=Path, metavar="TRUTH", help="the reference, on any grid")
    parser.add_argument("--probability", type=Path, metavar="FILE", help="the map behind the result, for Az")
    parser.add_argument("--roi", type=Path, metavar="FILE", help="count only the voxels in this box")
    parser.add_argument("--overlay", type=Path, metavar="FILE", help="write true, false and missed to a .seg.nrrd")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    add_tolerance(parser)


def add_tolerance(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tolerance", type=float, default=TOLERANCE, metavar="MM", help="of the surface Dice; default: %(default)s"
    )


def run(arguments: Namespace) -> int:
    inputs = [arguments.result, arguments.truth, arguments.probability, arguments.roi]
    if arguments.overlay:
        check_suffix(arguments.overlay, (SEGMENTATION,))
        check_not_input([arguments.overlay], filter(None, inputs))
    calibrated = not (is_picture(arguments.result) and is_picture(arguments.truth))
    result, truth = _masks(arguments.result, arguments.truth)

    def placed(image: sitk.Image, path: Path) -> sitk.Image:
        """Pictures have no place in the patient, so what is of their size lies on them pixel for pixel."""
        fits = not calibrated and image.GetNumberOfPixels() == result.GetNumberOfPixels()
        return laid_over(image, result, path) if fits or is_picture(path) else image

    roi = arguments.roi and placed(read_mask(arguments.roi, result), arguments.roi)
    probability = arguments.probability and placed(read_images([arguments.probability])[0], arguments.probability)
    pair = Pair.of(result, truth, roi)
    scores = score_pair(pair, probability, arguments.tolerance)
    if arguments.overlay:
        write_image(
            arguments.overlay, as_segmentation(pair.overlay(), {TRUE: "True", FALSE: "False", MISSED: "Missed"})
        )
    if arguments.json:
        print(json.dumps(scores.as_dict(), indent=2))
        return 0
    for measure in MEASURES:
        value = getattr(scores, measure.name)
        text = "none" if value is None else f"{value:.4f}" if isinstance(value, float) else str(value)
        unit = measure.metadata["unit"] and (measure.metadata["unit"] if calibrated else "pixels")
        print(f"{measure.metadata['label']:<36}{text:>12} {unit}".rstrip())
    return 0


def _masks(result: Path, truth: Path) -> tuple[sitk.Image, sitk.Image]:
    """A picture has no place in the patient, so it takes the other file's; two pictures are measured in pixels."""
    if is_picture(result) and not is_picture(truth):
        reference, found = _masks(truth, result)
        return found, reference
    found = read_mask(result)
    if is_picture(result):
        found.SetSpacing([1.0] * found.GetDimension())
    return found, read_mask(truth, found)
