"""What a method offers if it can learn on some patients and label others."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from ..learn.classifier import Classifier
from ..prepare.marks import Marks
from ..prepare.region import Region
from ..progress import Progress
from .estimate import Estimate


@dataclass(frozen=True, eq=False)
class Example:
    """One patient's region. For a method that needs labelled cases, the marks are the whole truth."""

    region: Region
    marks: Marks


class Learner(Protocol):
    def columns(self, channels: int) -> int:
        """The length of the rows that its classifier takes."""

    def fit(self, labelled: Iterable[Example], unlabelled: Iterable[Example], progress: Progress) -> Classifier:
        """Passes over the examples once, and keeps none of them."""

    def apply(self, classifier: Classifier, region: Region, marks: Marks, progress: Progress) -> Estimate:
        """Label a region that may have no marks."""
