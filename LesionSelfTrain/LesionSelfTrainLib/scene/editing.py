"""What the Segment Editor effect reads and writes."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any

import slicer

from lesion_self_train import InputError, Segmenter, Settings
from lesion_self_train.image.inputs import channels_of
from lesion_self_train.image.labels import BACKGROUND, LESION
from lesion_self_train.image.resample import values_on
from lesion_self_train.image.segments import is_outline
from lesion_self_train.image.volume import Volume
from lesion_self_train.progress import Progress

from .i18n import _
from .images import ImageNodes, VolumeNodes
from .jobs import Job, Jobs, messageOf
from .mrml.geometry import Frame, frameOf, moved, without
from .mrml.nodes import inScene
from .mrml.rois import readRoi
from .mrml.segments import Segment, describe, labelmapFor, readSegments, segmentsOf, viewOfLabelmap
from .mrml.views import followHideKey
from .mrml.volumes import readVolume
from .outline import Outline, refined
from .preview import Preview
from .prompt import Prompt


class Editing:
    """Grows one segment of the editor's segmentation from its strokes.

    Args:
        editorNode: Gives the editor's parameter node, which may change.
        saveStateForUndo: Begins a step of the editor's undo.
    """

    def __init__(
        self,
        scene: slicer.vtkMRMLScene,
        editorNode: Callable[[], slicer.vtkMRMLSegmentEditorNode],
        saveStateForUndo: Callable[[], object],
    ) -> None:
        self._scene, self._editorNode, self._saveStateForUndo = scene, editorNode, saveStateForUndo
        self._owner: slicer.vtkMRMLSegmentationNode | None = None  # the segmentation that the choices belong to
        self._masking: Hashable = None  # at the last poll
        self._jobs = Jobs(self._inputsKey)
        self.preview = Preview(scene, self.prompt)
        self.preview.restrict = self._editable
        self.lesionId = self.backgroundId = self.notice = ""
        self.roi: slicer.vtkMRMLMarkupsROINode | None = None
        self.further: VolumeNodes = ()
        self.scope, self.threshold = Settings().scope, 0.5

    @property
    def segmentation(self) -> slicer.vtkMRMLSegmentationNode | None:
        editor = self._editorNode()
        return editor and editor.GetSegmentationNode()

    @property
    def volume(self) -> slicer.vtkMRMLScalarVolumeNode:
        volume = self.segmentation and self._editorNode().GetSourceVolumeNode()
        if volume is None:
            raise InputError(_("There is no source volume; choose the one that shows the lesion."))
        return volume

    @property
    def job(self) -> Job[Any] | None:
        return self._jobs.first or self.preview.job

    def suggestSegments(self) -> None:
        """Of two segments with strokes the first is the lesion, as painted in that order; a name overrules that."""
        node, segments = self.segmentation, self._segments()
        if self.preview.active or node is None:
            return
        if node is not self._owner:
            self.roi, self.further = None, ()
        if node is not self._owner or self.backgroundId not in segments:
            self.backgroundId = next((key for key in segments if segments[key].name.lower() == "background"), "")
        self._owner = node
        unfinished = [key for key in segments if key != self.backgroundId and not segments[key].isFinished]
        painted = [key for key in unfinished[-2:] if (mask := segments[key].mask) and not is_outline(mask)]
        if len(painted) == 2 and not self.backgroundId:
            self.backgroundId = painted.pop()
            unfinished.remove(self.backgroundId)
        selected = self._editorNode().GetSelectedSegmentID()
        self.lesionId = selected if selected in unfinished else next(reversed(painted or unfinished), "")

    def prompt(self) -> Prompt:
        images, segments = ImageNodes.of(self.volume, self.further), self._segments()
        if self.segmentation is not self._owner or self.lesionId not in segments:
            raise InputError(_("There is no lesion segment; choose the one that holds the lesion's strokes."))
        if self.lesionId == self.backgroundId:
            raise InputError(_("Lesion and background are the same segment; choose one for each."))
        ids = {LESION: self.lesionId, BACKGROUND: self.backgroundId}
        return Prompt(
            images,
            {label: segments[key] for label, key in ids.items() if key in segments},
            readRoi(self.roi),
            others=[segment for key, segment in segments.items() if key not in ids.values()],
            settings=Settings(scope=self.scope),
            threshold=self.threshold,
        )

    def poll(self) -> None:
        """As in Grow from seeds, the preview ends with its segment, its segmentation or its scene."""
        node = self.segmentation
        self.roi, self.further = self.roi if inScene(self.roi) else None, list(filter(inScene, self.further))
        if self.preview.active and (node is not self._owner or self.lesionId not in segmentsOf(node)):
            self.stop()
        if node is not self._owner:
            self.suggestSegments()
        if self.preview.active and self._masking != (masking := self._maskingKey()):
            self._masking = masking
            self.preview.redraw()
        self.preview.poll()
        followHideKey(self._scene, [self.preview.overlay.segmentation])
        try:
            self._jobs.poll()
        except Exception as error:
            self.notice = messageOf(error)

    def stop(self) -> None:
        self._jobs.cancel()
        self.preview.reset()
        self.preview.active = False

    def reset(self) -> None:
        self.stop()
        self._owner, self.roi, self.further = None, None, ()

    def checkRunning(self) -> None:
        if not (self.preview.active or self.job):
            raise InputError(_("Nothing is running, and there is no preview."))

    def status(self) -> str:
        try:
            if not self.preview.active:
                return self.notice or self._greeting()
            self.prompt().check()
            return self.notice or _("Preview: {size}. Apply to keep it.").format(size=self.preview.summary())
        except InputError as error:
            return self.notice or str(error)

    def state(self) -> Hashable:
        """Changes whenever there is something new to show in the effect's options."""
        editor = self._editorNode()
        choices = self.lesionId, self.backgroundId, readRoi(self.roi), editor and editor.GetMTime()
        return self.preview.state(), self._segmentsKey(), choices, self.job, self.notice

    def apply(self) -> None:
        """Add the outline to the lesion's segment."""
        self.poll()
        self._write(self.lesionId, self.preview.current().lesion(), add=True)
        if self.preview.overlay.in3D:
            self._editorNode().GetSegmentationNode().CreateClosedSurfaceRepresentation()
        self.stop()
        self.threshold, self.lesionId = 0.5, ""

    def checkRefine(self) -> str:
        """The ID of the editor's selected segment."""
        key = self.volume and self._editorNode().GetSelectedSegmentID()
        if self.preview.active:
            raise InputError(_("A preview is on show; apply or cancel it first."))
        if key not in self._segments() or self._segments()[key].mask is None:
            raise InputError(_("The selected segment is empty; select one that roughly covers a lesion."))
        return str(key)

    def refine(self) -> None:
        """Fit the selected segment to the image, growing and shrinking it."""
        key, segments = self.checkRefine(), dict(self._segments())
        rough, nodes = segments.pop(key), ImageNodes.of(self.volume, self.further)
        prompt, images = Prompt(nodes, {LESION: rough}, others=list(segments.values())), nodes.read()

        def work(progress: Progress) -> Volume:
            assert rough.mask
            segmenter = Segmenter(images.channels(progress))
            fitted = refined(segmenter, rough.mask, None, prompt.excluded(images.leading.grid), progress)
            if fitted is None:
                raise InputError(_("No lesion shows in {name}, so it stays as it was.").format(name=rough.name))
            return fitted

        self._jobs.start(work, lambda fitted: self._write(key, fitted, add=False))

    def _write(self, segmentId: str, mask: Volume, add: bool) -> None:
        """In one undo step, by the editor's masking and overlap settings."""
        node, logic = self._editorNode().GetSegmentationNode(), slicer.vtkSlicerSegmentEditorLogic()
        labelmap = labelmapFor(node, mask, self._frame())
        self._saveStateForUndo()
        logic.SetMRMLScene(self._scene)
        logic.SetSegmentEditorNode(self._editorNode())
        mode = logic.ModificationModeAdd if add else logic.ModificationModeSet
        logic.ModifySegmentByLabelmap(node, segmentId, labelmap, mode, True, False)
        logic.SetSegmentEditorNode(None)
        describe(segmentsOf(node)[segmentId], self._segments()[segmentId].asLesion())

    def _greeting(self) -> str:
        if self.volume and self.lesionId in self._segments() and self.prompt().isMarked():
            return _("Initialize outlines the lesion from its strokes. Refine fits the selected segment.")
        return _("Paint a dab on the lesion and come back, or select a rough segment and refine it.")

    def _frame(self) -> Frame:
        volume = self.segmentation and self._editorNode().GetSourceVolumeNode()
        return volume and frameOf(volume)

    def _segments(self) -> Mapping[str, Segment]:
        return readSegments(self.segmentation, self._frame())

    def _segmentsKey(self) -> Hashable:
        return tuple((key, segment.name, segment.digest) for key, segment in self._segments().items())

    def _inputsKey(self) -> Hashable:
        node = self.segmentation
        if node is None or self._editorNode().GetSourceVolumeNode() is None:
            return None
        return node.GetID(), self._segmentsKey(), ImageNodes.of(self.volume, self.further).key()

    def _maskingKey(self) -> Hashable:
        editor = self._editorNode()
        intensities: Hashable = editor.GetSourceVolumeIntensityMask() and editor.GetSourceVolumeIntensityMaskRange()
        if editor.GetMaskMode() == slicer.vtkMRMLSegmentationNode.EditAllowedEverywhere:
            return intensities
        visible = editor.GetSegmentationNode().GetDisplayNode().GetVisibleSegmentIDs()
        return intensities, editor.GetMaskMode(), editor.GetMaskSegmentID(), visible, self._segmentsKey()

    def _editable(self, outline: Outline) -> Outline:
        """Leave out what the editor's masking protects, so that the preview shows what Apply will write."""
        editor, lesion = self._editorNode(), outline.masks[LESION]
        if lesion is None or not self._maskingKey():
            return outline
        node, frame, protected = editor.GetSegmentationNode(), self._frame(), slicer.vtkOrientedImageData()
        geometry, maskId = labelmapFor(node, lesion, frame), editor.GetMaskSegmentID() or ""
        node.GenerateEditMask(protected, editor.GetMaskMode(), geometry, self.lesionId, maskId)
        if editor.GetSourceVolumeIntensityMask():
            lowest, highest = editor.GetSourceVolumeIntensityMaskRange()
            values = values_on(lesion.grid, channels_of(readVolume(self.volume, frame))[0])
            lesion = Volume(lesion.array & (values >= lowest) & (values <= highest), lesion.grid)
        excluded = viewOfLabelmap(protected)
        excluded = moved(Volume(excluded.array != 0, excluded.grid), node.GetParentTransformNode(), frame)
        return replace(outline, masks={LESION: without(lesion, excluded)})
