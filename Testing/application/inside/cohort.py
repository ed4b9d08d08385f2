"""A folder of phantom patients with a file for each phase, and the steps of working through it."""

import csv

import numpy as np
import qt
import SimpleITK as sitk
from patient import RIM, phantom
from user import answer_dialog, dab, look_at, settle

from lesion_self_train.measure.lesions import measure_lesions


def centre_of(number):
    truth = phantom(number % 3).truth
    return np.multiply(measure_lesions(truth, truth)[0].centre, (-1, -1, 1))


def write_cohort(folder, count, suffix=".nii.gz"):
    for number in range(count):
        (folder / f"P{number:02}").mkdir(parents=True)
        for name, phase in zip(("pre", "post1", "post2"), phantom(number % 3).phases, strict=True):
            sitk.WriteImage(phase, folder / f"P{number:02}" / f"{name}{suffix}")
    return folder


def open_cohort(panel, folder):
    answer_dialog(lambda dialog: (dialog.findChild("QLineEdit").setText(str(folder)), dialog.accept()))
    panel.patient.actions["folder"].trigger()
    settle(panel)


def close_cohort(panel):
    panel.patient.actions["close"].trigger()
    qt.QSettings().remove("LesionSelfTrain")


def click_on_lesion(panel):
    centre = centre_of(panel.patient.worklist.index)
    look_at(centre)
    dab(centre + RIM)
    settle(panel)


def table_of(folder):
    with (folder / "measurements.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
