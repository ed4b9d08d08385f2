"""The phantom in the scene, and the strokes that a user would drag on it."""

from functools import cache

import numpy as np
import slicer
from user import drag, look_at, open_panel, press, settle, voxels

from lesion_self_train.measure.lesions import measure_lesions
from lesion_self_train.phantom import breast_phantom
from LesionSelfTrainLib.gui.views import showVolume
from LesionSelfTrainLib.scene.sample import TRUTH, loadSample, paintSample

RIM = np.array([-7.5, 0, 0])  # from the darker middle of a lesion to its bright part
phantom = cache(breast_phantom)


class Patient:
    def __init__(self, seed=0):
        self.sample = loadSample(slicer.mrmlScene, phantom(seed))
        self.volume = self.sample.volume
        self.lesion = measure_lesions(phantom(seed).truth, phantom(seed).truth)[0]
        self.centre = np.multiply(self.lesion.centre, (-1, -1, 1))
        self.rim = self.centre + RIM
        self.reach = self.lesion.axial_diameter / 2 + 5

    def show(self):
        showVolume(self.volume, fit=True)
        look_at(self.centre)

    def truth(self):
        return voxels(self.sample.truth, TRUTH, self.volume)

    def drag_inside(self):
        drag(self.centre - (6, 2, 0), np.add(self.centre, (6, 2, 0)))

    def drag_around(self):
        for side in np.array([(1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)]):
            middle, along = self.centre + self.reach * side, 9 * side[[1, 0, 2]]
            drag(middle - along, middle + along)

    def paint(self, panel):
        for key, stroke in (("L", self.drag_inside), ("N", self.drag_around)):
            press(key)
            stroke()
        settle(panel)

    def box(self):
        box = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsROINode")
        box.GetDisplayNode().SetFillVisibility(False)
        box.SetCenter(self.centre)
        box.SetSize([2.4 * self.reach] * 3)
        return box


def painted_patient():
    """A patient with the phantom's own strokes, and the panel open on her."""
    patient = Patient()
    patient.show()
    paintSample(patient.sample)
    return patient, open_panel()
