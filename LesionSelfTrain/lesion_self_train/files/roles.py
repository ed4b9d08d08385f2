"""Tell from the name of a file or of a manifest's column what it holds."""

import re

from .text import folded

_STARTS = {
    "images": "images?",
    "seeds": "strokes?|seeds?",
    "roi": "rois?|box(es)?",
    "truth": "truths?",
}


def role_of(name: str) -> str | None:
    """The field of `CaseFiles` for a name such as "image_t2", "Strokes" or "ROI file"."""
    return next((role for role, start in _STARTS.items() if re.match(f"({start})(?![a-z])", folded(name))), None)
