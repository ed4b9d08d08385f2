"""Compare names as people type them."""

import re
import unicodedata


def folded(name: str) -> str:
    """The name without regard to letter case, spaces around it, or how its accents are encoded."""
    return unicodedata.normalize("NFKC", name).casefold().strip()


def same_name(first: str, second: str) -> bool:
    """Like comparing `folded` names, and a spreadsheet's 3.0 or 03 is 3."""
    plain = (re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", folded(name)) for name in (first, second))
    return len(set(plain)) == 1


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts case2 before case10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", folded(name))]
