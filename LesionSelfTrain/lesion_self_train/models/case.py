"""One patient, as training and studies take them."""

from dataclasses import dataclass

from ..image.inputs import Images
from ..image.volume import Image


@dataclass(frozen=True, eq=False)
class Case:
    """`images`, `seeds` and `roi` are as `segment` takes them; `truth` is a mask of the whole lesion."""

    images: Images
    seeds: Image | None = None
    roi: Image | None = None
    truth: Image | None = None
    name: str = ""  # for messages
