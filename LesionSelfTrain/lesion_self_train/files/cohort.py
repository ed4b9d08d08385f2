"""List a cohort's cases, ready to be read."""

from collections.abc import Collection
from pathlib import Path

from ..cohort import listing
from .case import CaseFiles


def list_cases(source: Path | str, strokes: str | None = None, without: Collection[str] = ()) -> list[CaseFiles]:
    """The cases of a manifest or a folder, as in `cohort.listing`. A case's own fault shows when it is read."""
    return [CaseFiles.of(case) for case in listing.list_cases(source, strokes, {*without, "mask"})]
