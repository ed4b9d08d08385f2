"""The report's plots and overlays, each as a data address."""

from base64 import b64encode
from collections.abc import Callable
from io import BytesIO

import numpy as np
import PIL.Image
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..evaluate.pair import FALSE, MISSED, TRUE
from ..evaluate.records import CHECKPOINTS, FALSE_POSITIVE_RATES, Picture, Study
from ..image.intensity import fill_missing, normalise

OVERLAY_COLOURS = {
    TRUE: ("true positive", "#56b4e9"),
    FALSE: ("false positive", "#f2622e"),
    MISSED: ("missed", "#f0e442"),
}
_OPACITY = 0.6


def roc_figure(study: Study) -> str | None:
    axes = _curves(study, study.mean_roc, np.asarray(FALSE_POSITIVE_RATES))
    if axes is None:
        return None
    axes.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(-0.01, 1), ylim=(0, 1.01))
    return _svg(axes)


def errors_figure(study: Study) -> str | None:
    axes = _curves(study, study.mean_errors, np.arange(len(CHECKPOINTS)), marker="o")
    if axes is None:
        return None
    cases = len({record.case for record in study.records if record.errors})
    shown = CHECKPOINTS[: max(len(record.errors) for record in study.records)]
    axes.set_xticks(range(len(shown)), map(str, shown))
    axes.set(xlabel="Rounds", ylabel=f"Share of voxels labelled wrongly, mean of {cases} case(s)")
    return _svg(axes)


def overlay_picture(picture: Picture, plain: bool = False) -> str:
    grey = picture.image.copy()
    fill_missing(grey)
    normalise(grey, robust=True)
    colours = np.repeat(grey.clip(0, 1)[..., np.newaxis], 3, axis=2)
    for label, (_, colour) in {} if plain else OVERLAY_COLOURS.items():
        marked = picture.overlay == label
        colours[marked] += _OPACITY * (to_rgb(colour) - colours[marked])
    rows, columns = np.rint(np.multiply(grey.shape, picture.spacing) / min(picture.spacing)).astype(int)
    file = BytesIO()
    image = PIL.Image.fromarray(np.rint(255 * colours).astype(np.uint8))
    image.resize((columns, rows), PIL.Image.Resampling.NEAREST).save(file, "png")
    return _address("image/png", file)


def _curves(
    study: Study, curve_of: Callable[[str], NDArray[np.float64] | None], x: NDArray[np.number], marker: str = ""
) -> Axes | None:
    """A method has the same look in every plot."""
    axes = Figure(figsize=(8, 4.6), layout="constrained").subplots()
    for number, method in enumerate(study.methods):
        if (curve := curve_of(method)) is not None:
            style = "-" if number < 10 else "--"
            axes.plot(x[: len(curve)], curve, marker + style, color=colormaps["tab10"](number % 10), label=method)
    if not axes.lines:
        return None
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return axes


def _svg(axes: Axes) -> str:
    file = BytesIO()
    axes.figure.canvas.print_figure(file, format="svg", metadata={"Date": None})
    return _address("image/svg+xml", file)


def _address(kind: str, file: BytesIO) -> str:
    return f"data:{kind};base64,{b64encode(file.getvalue()).decode()}"
