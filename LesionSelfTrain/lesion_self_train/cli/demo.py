"""Segment a synthetic breast MRI from strokes on one slice, compare the result with the truth, and draw it."""

from argparse import ArgumentParser, Namespace
from io import BytesIO
from pathlib import Path

import numpy as np
import SimpleITK as sitk
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..atomic import replacing
from ..errors import InputError
from ..evaluate.measures import score
from ..files.results import check_suffix, write_image
from ..files.segments import BACKGROUND_NAME, LESION_NAME, as_segmentation
from ..image.grid import bounding_box
from ..image.labels import BACKGROUND, LESION
from ..image.volume import Volume
from ..measure.lesions import measure_lesions
from ..phantom import Phantom, breast_phantom
from ..segmenter import segment
from .bar import progress_bar
from .options import add_settings, settings_given
from .single import summary

_COLOURS = {"Lesion stroke": "#e69f00", "Background strokes": "#56b4e9", "Truth": "#2fd08f", "Result": "#ff4d40"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path("demo.png"), metavar="FILE", help="default: demo.png")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="another number gives another patient")
    parser.add_argument(
        "--save-case", type=Path, metavar="FOLDER", help="also write the patient, to try other verbs on"
    )
    add_settings(parser)


def run(arguments: Namespace) -> int:
    settings = settings_given(arguments)
    check_suffix(arguments.output, (".png", ".jpg", ".svg", ".pdf"))
    if arguments.seed < 0:
        raise InputError(f"The seed cannot be {arguments.seed}; give a whole number from 0 up.")
    phantom = breast_phantom(arguments.seed)
    if arguments.save_case:
        _save_case(phantom, arguments.save_case)
    with progress_bar() as progress:
        mask = segment(phantom.images, phantom.strokes, phantom.roi, progress=progress, **settings).mask
    picture = BytesIO()  # Pillow misses a full disk on its last write
    _picture(phantom, mask).savefig(picture, format=arguments.output.name.rpartition(".")[2].lower())
    with replacing(arguments.output) as partial:
        partial.write_bytes(picture.getvalue())
    print(f"Found    {summary(measure_lesions(mask, phantom.images[0]))}")
    print(f"Truth    {summary(measure_lesions(phantom.truth, phantom.images[0]))}")
    print(f"Dice     {score(mask, phantom.truth).dice:.3f}")
    print(f"Picture  {arguments.output}")
    return 0


def _save_case(phantom: Phantom, folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty, and may hold a real case; choose a new folder.")
    strokes = as_segmentation(Volume.of(phantom.strokes), {LESION: LESION_NAME, BACKGROUND: BACKGROUND_NAME})
    names = ("image.nrrd", "image_before.nrrd", "image_late.nrrd", "strokes.seg.nrrd", "roi.nrrd", "truth.nrrd")
    for name, image in zip(names, [*phantom.images, strokes, phantom.roi, phantom.truth], strict=True):
        write_image(folder / name, image)


def _picture(phantom: Phantom, mask: sitk.Image) -> Figure:
    """The painted slice, whole and close up, and a coronal slice, in which nearly nothing was painted."""
    images = (phantom.images[0], phantom.strokes, phantom.truth, mask, phantom.roi)
    image, strokes, truth, found, roi = map(sitk.GetArrayFromImage, images)
    slices, rows, columns = bounding_box(roi) or Volume.of(mask).grid.box
    painted, row, _ = np.argwhere(strokes == LESION).mean(axis=0).astype(int)
    width, _, thickness = mask.GetSpacing()
    views = {
        "Early after contrast": (np.s_[painted], 1, "upper"),
        "The strokes": (np.s_[painted, rows, columns], 1, "upper"),
        "Axial": (np.s_[painted, rows, columns], 1, "upper"),
        "Coronal": (np.s_[slices, row, columns], thickness / width, "lower"),
    }
    figure = Figure(figsize=(14, 4.2), layout="constrained")
    colours = list(_COLOURS.values())
    for axes, (title, (part, aspect, origin)) in zip(figure.subplots(1, len(views)), views.items(), strict=True):
        axes.imshow(image[part], "gray", vmin=0, vmax=image[truth > 0].max(), aspect=aspect, origin=origin)
        axes.set_title(title)
        axes.set_axis_off()
        if title == "The strokes":
            axes.imshow(np.ma.masked_equal(strokes[part], 0), ListedColormap(colours[:2]), vmin=1, vmax=2)
        else:
            for outline, colour in zip((truth, found), colours[2:], strict=True):
                axes.contour(outline[part], [0.5], colors=colour, linewidths=1.2)
    lines = [Line2D([], [], color=colour, linewidth=3) for colour in colours]
    figure.legend(lines, list(_COLOURS), loc="outside lower center", ncols=len(lines), frameon=False)
    return figure
