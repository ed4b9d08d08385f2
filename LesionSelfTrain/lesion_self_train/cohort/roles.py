"""Tell from the name of a file or of a manifest's column what it holds."""

import re

from ..paths.phase_names import names_a_phase
from ..paths.text import folded

_ROLES = {
    **dict.fromkeys(("strokes", "stroke", "seeds", "seed"), "seeds"),
    **dict.fromkeys(("roi", "box"), "roi"),
    "truth": "truth",
}
_MASK = {"mask", "label", "labels", "seg", "segmentation", "lesions"}
_BESIDE_MASK = {"image", "lesion", "tumor", "tumour", "file", "path"}  # a "brain mask" is not the lesion's


def role_of(name: str) -> str | None:
    """The field of `CasePaths` for a name such as "image_t2", "ROI file", or "T1 strokes" as the module saves it.

    A name such as "post1" gives "phase".
    """
    words = re.findall(r"[^\W\d_]+", folded(name)) or [""]
    if words[0] in _ROLES or words[-1] in _ROLES:
        return _ROLES.get(words[0]) or _ROLES[words[-1]]
    if not _MASK.isdisjoint(words):
        return "mask" if words[-1] == "lesions" or _MASK.union(_BESIDE_MASK).issuperset(words) else None
    if words[0] in ("image", "images"):
        return None if "probability" in words else "images"
    return "phase" if names_a_phase(name) else None
