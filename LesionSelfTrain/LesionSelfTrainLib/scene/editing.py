"""What the Segment Editor effect reads and writes."""

from collections.abc import Callable, Hashable

import slicer

from lesion_self_train import InputError, Settings
from lesion_self_train.image.inputs import channels_of
from lesion_self_train.image.labels import LESION
from lesion_self_train.image.resample import labels_on, values_on
from lesion_self_train.image.volume import Volume

from .geometry import moved
from .images import ImageNodes
from .inputs import Inputs
from .nodes import inScene
from .outline import Outline
from .preview import Preview
from .segments import (
    holdsStrokes,
    isFinished,
    labelmapFor,
    markAsFinishedLesion,
    readOwnSegment,
    segmentsKey,
    segmentsOf,
    viewOfLabelmap,
)
from .volumes import boxKey, readVolume


class Editing:
    """Grows one segment of the editor's segmentation from its strokes. The editor's node is asked for each time."""

    def __init__(self, scene: slicer.vtkMRMLScene, editorNode: Callable[[], slicer.vtkMRMLSegmentEditorNode]) -> None:
        self._editorNode = editorNode
        self._owner: slicer.vtkMRMLSegmentationNode | None = None  # the segmentation that the IDs belong to
        self.preview = Preview(scene, self.inputs, self._editable)
        self.lesionId = self.backgroundId = ""
        self.box: slicer.vtkMRMLMarkupsROINode | None = None
        self.scope = Settings().scope

    @property
    def segmentation(self) -> slicer.vtkMRMLSegmentationNode | None:
        editor = self._editorNode()
        return editor and editor.GetSegmentationNode()

    def suggestSegments(self) -> None:
        """Of two segments with strokes the first is the lesion, as painted in that order; a name overrules that."""
        node, segments = self.segmentation, segmentsOf(self.segmentation)
        if self.preview.active or node is None:
            return
        if node is not self._owner or self.backgroundId not in segments:
            self.backgroundId = next((key for key in segments if segments[key].GetName().lower() == "background"), "")
        self._owner = node
        unfinished = [key for key in segments if key != self.backgroundId and not isFinished(segments[key])]
        painted = [key for key in unfinished[-2:] if readOwnSegment(node, key) and holdsStrokes(node, key)]
        if len(painted) == 2 and not self.backgroundId:
            self.backgroundId = painted.pop()
            unfinished.remove(self.backgroundId)
        selected = self._editorNode().GetSelectedSegmentID()
        self.lesionId = selected if selected in unfinished else next(reversed(painted or unfinished), "")

    def inputs(self) -> Inputs:
        node = self.segmentation
        volume = node and self._editorNode().GetSourceVolumeNode()
        if volume is None or node is not self._owner or self.lesionId not in segmentsOf(node):
            raise InputError("There is no lesion segment; choose the one that holds the lesion's strokes.")
        if self.lesionId == self.backgroundId:
            raise InputError("Lesion and background are the same segment; choose one for each.")
        return Inputs(
            ImageNodes(volume),
            node,
            self.lesionId,
            self.backgroundId,
            otherIds=[key for key in segmentsOf(node) if key not in (self.lesionId, self.backgroundId)],
            box=self.box,
            settings=Settings(scope=self.scope),
            masking=self._maskingKey(),
        )

    def poll(self) -> None:
        """As in Grow from seeds, the preview ends with its segment, its segmentation or its scene."""
        node = self.segmentation
        self.box = self.box if inScene(self.box) else None
        if self.preview.active and (node is not self._owner or self.lesionId not in segmentsOf(node)):
            self.preview.stop()
        if node is not self._owner:
            self.suggestSegments()
        self.preview.poll()

    def reset(self) -> None:
        self.preview.stop()
        self._owner = self.box = None

    def state(self) -> Hashable:
        """Changes whenever there is something new to show in the effect's options."""
        names = tuple((key, segment.GetName()) for key, segment in segmentsOf(self.segmentation).items())
        return self.preview.state(), names, self._segmentsKey(), self.backgroundId, boxKey(self.box)

    def apply(self, saveStateForUndo: Callable[[], object]) -> None:
        """Add the outline to the lesion's segment in one undo step, by the editor's masking and overlap settings."""
        lesion, node = self.preview.current().lesion(), self._editorNode().GetSegmentationNode()
        labelmap = labelmapFor(node, lesion, self.inputs().images.frame)
        saveStateForUndo()
        logic = slicer.vtkSlicerSegmentEditorLogic()
        logic.SetMRMLScene(node.GetScene())
        logic.SetSegmentEditorNode(self._editorNode())
        logic.ModifySegmentByLabelmap(node, self.lesionId, labelmap, logic.ModificationModeAdd, True, False)
        logic.SetSegmentEditorNode(None)
        markAsFinishedLesion(segmentsOf(node)[self.lesionId])
        if self.preview.overlay.in3D:
            node.CreateClosedSurfaceRepresentation()
        self.preview.stop()
        self.preview.threshold, self.lesionId = 0.5, ""

    def _segmentsKey(self) -> Hashable:
        return self.lesionId, segmentsKey(self.segmentation, segmentsOf(self.segmentation))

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
        node, frame = editor.GetSegmentationNode(), self.inputs().images.frame
        protected = slicer.vtkOrientedImageData()
        geometry, maskId = labelmapFor(node, lesion, frame), editor.GetMaskSegmentID() or ""
        node.GenerateEditMask(protected, editor.GetMaskMode(), geometry, self.lesionId, maskId)
        barred = viewOfLabelmap(protected)
        allowed = ~labels_on(
            lesion.grid, moved(Volume(barred.array != 0, barred.grid), node.GetParentTransformNode(), frame)
        )
        if editor.GetSourceVolumeIntensityMask():
            lowest, highest = editor.GetSourceVolumeIntensityMaskRange()
            values = values_on(lesion.grid, channels_of(readVolume(editor.GetSourceVolumeNode(), frame))[0])
            allowed &= (values >= lowest) & (values <= highest)
        return Outline.of(outline.result, {LESION: Volume(lesion.array & allowed, lesion.grid).trimmed()})
