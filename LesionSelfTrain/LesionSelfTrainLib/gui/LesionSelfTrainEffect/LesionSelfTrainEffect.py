"""The Segment Editor effect. Slicer runs this file as a module named after its folder, hence the folder."""

from typing import Any

import qt
import slicer
from SegmentEditorEffects import AbstractScriptedSegmentEditorEffect
from slicer.i18n import tr as _

from LesionSelfTrainLib.gui import RESOURCES
from LesionSelfTrainLib.gui.registration import newEffect


class LesionSelfTrainEffect(AbstractScriptedSegmentEditorEffect):
    """Every Segment Editor makes one, so its options are built only once it is chosen."""

    def __init__(self, scriptedEffect: Any) -> None:
        scriptedEffect.name = "Lesion self-train"  # not translated, since scripts find effects by name
        scriptedEffect.title = _("Lesion self-train")
        scriptedEffect.perSegment = False
        super().__init__(scriptedEffect)
        self.options: Any = None

    def clone(self) -> Any:
        return newEffect()

    def icon(self) -> qt.QIcon:
        return qt.QIcon(str(RESOURCES / "Icons" / "LesionSelfTrainEffect.png"))

    def helpText(self) -> str:
        text: str = _("""Outline a lesion from a click or a few strokes<br>.
        A network trained on synthetic lesions and a classifier self-trained on this patient agree on the outline.<p>
        <ul style="margin: 0">
        <li>Paint a dab inside the lesion. Strokes around it, in a second segment, are optional.
        <li>Check that <dfn>Lesion</dfn> and <dfn>Background</dfn> name those two, and click <dfn>Initialize</dfn>.
        <li>Where the yellow outline is wrong, paint another dab. It changes just there.
        <li>Click <dfn>Apply</dfn> to add the outline to the lesion's segment.
        </ul><p>
        <dfn>Refine</dfn> fits the selected segment to the image instead, growing and shrinking it.
        Other segments are kept out of the lesion, unless they surround its strokes.<p>""")
        return "<html>" + text

    def createCursor(self, widget: qt.QWidget) -> qt.QCursor:
        return qt.QCursor()

    def activate(self) -> None:
        from LesionSelfTrainLib.gui.effect import EffectOptions

        self.options = self.options or EffectOptions(self.scriptedEffect, slicer.mrmlScene)
        self.options.activate()

    def cleanup(self) -> None:
        if self.options:
            self.options.cleanup()
            self.options = None
