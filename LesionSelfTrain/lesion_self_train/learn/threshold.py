"""The paper's second opinion."""

from skimage.filters import threshold_otsu

from ..prepare.marks import Marks
from ..prepare.region import Region
from ..volume import Mask


def otsu_opinion(region: Region, marks: Marks) -> Mask:
    """The lesion's side of Otsu's threshold, in the channel where the marks differ most."""
    contrasts = region.channels[:, marks.lesion].mean(axis=1) - region.channels[:, marks.background].mean(axis=1)
    best = abs(contrasts).argmax()
    values = region.channels[best]
    bright: Mask = values > threshold_otsu(values[region.inside].clip(0, 1))
    return bright if contrasts[best] >= 0 else ~bright
