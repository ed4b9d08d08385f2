"""Sizes as the forms show them."""

from collections.abc import Sequence

from lesion_self_train.image.units import Units
from lesion_self_train.image.volume import Volume

from .i18n import _


def sizeText(size: float, units: Units) -> str:
    return f"{size:.{3 if units.calibrated else 0}f}"


def summary(count: int, masks: Sequence[Volume], units: Units) -> str:
    return f"{counted(count)}, {sizeText(sum(map(units.size_of, masks)), units)} {units.size_unit}"


def counted(count: int) -> str:
    return _("1 lesion") if count == 1 else _("{count} lesions").format(count=count)
