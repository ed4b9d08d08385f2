"""Tell from the name of a file or of a manifest's column what it holds."""

import re

from .text import folded

_MARKS = {
    **dict.fromkeys(("strokes", "stroke", "seeds", "seed"), "seeds"),
    **dict.fromkeys(("roi", "box"), "roi"),
    "truth": "truth",
}
_NOT_A_SCAN = {"mask", "label", "labels", "seg", "segmentation", "lesions", "probability"}


def role_of(name: str) -> str | None:
    """The field of `CaseFiles` for a name such as "image_t2", "ROI file", or "T1 strokes" as the module saves it."""
    words = re.findall(r"[^\W\d_]+", folded(name)) or [""]
    if words[0] in _MARKS or words[-1] in _MARKS:
        return _MARKS.get(words[0]) or _MARKS[words[-1]]
    return "images" if words[0] in ("image", "images") and _NOT_A_SCAN.isdisjoint(words) else None
