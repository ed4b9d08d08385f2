"""One patient, as training and studies take them."""

from dataclasses import dataclass

from ..prepare.inputs import Images
from ..volume import Image


@dataclass(frozen=True, eq=False)
class Case:
    """`images`, `seeds` and `roi` are as `segment` takes them; `truth` is a mask of the whole lesion."""

    images: Images
    seeds: Image | None = None
    roi: Image | None = None
    truth: Image | None = None
    name: str = ""  # for messages
