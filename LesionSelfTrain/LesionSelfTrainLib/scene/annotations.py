"""All that the user has drawn on one patient, as a value. Every action makes a new one, so each can be undone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from lesion_self_train import InputError
from lesion_self_train.image.labels import BACKGROUND, LESION

from .i18n import _
from .mrml.rois import Roi
from .mrml.segments import BACKGROUND_COLOUR, LESION_COLOUR, Segment
from .outline import Outline

# Never translated, since other programs find the strokes by these names.
EMPTY_SEEDS = {LESION: Segment("Lesion", LESION_COLOUR), BACKGROUND: Segment("Background", BACKGROUND_COLOUR)}

_MOST_STEPS = 100


@dataclass(frozen=True)
class Lesion:
    """An accepted lesion, the tissue classes that were accepted with it, and what it was made from."""

    segment: Segment
    tissues: Mapping[str, Segment] = field(default_factory=dict)  # by segment ID
    seeds: Mapping[int, Segment] = field(default_factory=dict)  # by label
    roi: Roi | None = None


@dataclass(frozen=True)
class FollowUp:
    """The earlier exam's volume, and what was found of each lesion, by its segment ID."""

    volumeId: str
    statuses: Mapping[str, str]


@dataclass(frozen=True)
class Annotations:
    """The accepted lesions by segment ID, and the lesion in hand. Masks are in the images' frame."""

    lesions: Mapping[str, Lesion] = field(default_factory=dict)
    seeds: Mapping[int, Segment] = field(default_factory=dict)  # by label
    roi: Roi | None = None
    threshold: float = 0.5
    outline: Outline | None = None
    editing: str = ""  # the accepted lesion that is in hand again
    followUp: FollowUp | None = None

    @property
    def isInHand(self) -> bool:
        """Whether there is work that has not been accepted."""
        return bool(self.editing or self.roi or any(segment.mask for segment in self.seeds.values()))

    def finished(self) -> list[Segment]:
        """The segments that the lesion in hand must keep out of."""
        others = [lesion for key, lesion in self.lesions.items() if key != self.editing]
        return [segment for lesion in others for segment in (lesion.segment, *lesion.tissues.values())]

    def cleared(self) -> Annotations:
        """With nothing in hand. A lesion under edit stays as it was accepted."""
        seeds = {label: replace(segment, mask=None) for label, segment in self.seeds.items()}
        return Annotations(self.lesions, seeds, followUp=self.followUp)


class History:
    """The steps that undo and redo go through."""

    def __init__(self, start: Annotations) -> None:
        self.present = start
        self._past: list[Annotations] = []
        self._future: list[Annotations] = []

    def note(self, annotations: Annotations) -> None:
        """A new outline, a moved box or another threshold belongs to the present step. Anything else is a new one."""
        if _drawn(annotations) != _drawn(self.present):
            self.beginStep()
        self.present = annotations

    def beginStep(self) -> None:
        self._past, self._future = [*self._past[-_MOST_STEPS:], self.present], []

    def checkUndo(self) -> None:
        if not self._past:
            raise InputError(_("There is nothing to undo."))

    def checkRedo(self) -> None:
        if not self._future:
            raise InputError(_("There is nothing to redo."))

    def undo(self) -> Annotations:
        self.checkUndo()
        self._future.append(self.present)
        return self._past.pop()

    def redo(self) -> Annotations:
        self.checkRedo()
        self._past.append(self.present)
        return self._future.pop()


def _drawn(annotations: Annotations) -> object:
    seeds = {label: segment.digest for label, segment in annotations.seeds.items() if segment.mask}
    return annotations.lesions, seeds, annotations.editing, annotations.roi is None
