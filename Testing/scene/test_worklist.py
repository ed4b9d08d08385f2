"""A cohort goes from its files to masks and one table, and nothing is lost on the way."""

import csv
import shutil

import numpy as np
import pytest
import SimpleITK as sitk

from lesion_self_train import InputError, load_model
from lesion_self_train.cli.main import main
from lesion_self_train.files.case import CaseFiles
from LesionSelfTrainLib.scene import lesions
from LesionSelfTrainLib.scene.mrml.volumes import readVolume
from LesionSelfTrainLib.scene.storage import prepareSeeds
from LesionSelfTrainLib.scene.worklist.worklist import Worklist
from LesionSelfTrainLib.scene.workspace import Workspace

from .stage import CENTRE, NEIGHBOUR, accepted, assert_is_ball, ball, shown, strokes_at, voxel_set


def write(stage, path, **volume):
    node = stage.volume(**volume)
    path.parent.mkdir(parents=True, exist_ok=True)
    sitk.WriteImage(readVolume(node, None).to_image(), path)
    stage.scene.RemoveNode(node)


def write_labels(stage, path, labels):
    write(stage, path, lesions=labels, contrast=1000, edit=lambda values: (values // 1000).astype(np.uint8))


@pytest.fixture
def cohort(stage, tmp_path):
    for number in (1, 2, 3):
        for name, contrast in (("pre", 0), ("post1", 200 + number), ("post2", 140)):
            write(
                stage,
                tmp_path / "cohort" / f"P{number}" / f"{name}.nrrd",
                contrast=contrast,
                edit=lambda v, n=number: v + n,
            )
    return tmp_path / "cohort"


@pytest.fixture
def workspace(scene):
    workspace = Workspace(scene)
    yield workspace
    workspace.reset()


@pytest.fixture
def start(workspace, cohort):
    """Opens the worklist. Each further call is a new start, after one that ended with no goodbye."""
    lists = []

    def start(source=cohort, folder=None):
        if lists:
            lists[-1].close()
            workspace.scene.Clear(False)
        lists.append(Worklist(workspace, source, folder))
        lists[-1].wait()
        return lists[-1]

    yield start
    lists[-1].close()


def saved(worklist, workspace):
    workspace.wait()
    worklist.saveAndNext()
    worklist.wait()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("nifti", [False, True])
def test_the_command_line_reads_what_it_writes(stage, workspace, start, cohort, tmp_path, nifti):
    worklist = start()
    worklist.writeNifti(nifti)
    channels = CaseFiles.of(worklist.cases[0]).read().images
    for ours, theirs in zip(workspace.images().channels(), channels, strict=True):
        np.testing.assert_array_equal(ours.array, sitk.GetArrayViewFromImage(theirs))
    stage.paint(workspace.case.seeds)
    accepted(workspace)
    stage.paint(workspace.case.seeds, centre=NEIGHBOUR)
    saved(worklist, workspace)
    worklist.noLesion()
    worklist.wait()
    stage.paint(workspace.case.seeds)
    saved(worklist, workspace)
    assert worklist.titles() == ["P1 (done)", "P2 (no lesion)", "P3 (done)"]
    assert "No patient is left" in workspace.status()
    assert (worklist.folder / ("P1.nii.gz" if nifti else "P1.seg.nrrd")).is_file()
    table = rows(worklist.folder / "measurements.csv")
    assert [(row["case"], row["hot_spot_type"]) for row in table] == [(name, "wash-out") for name in ("P1", "P1", "P3")]
    assert main(["measure", str(worklist.folder), "-o", str(tmp_path / "again.csv")]) == 0
    again = rows(tmp_path / "again.csv")
    assert again == table or (
        nifti and [{**row, "lesion": ""} for row in again] == [{**row, "lesion": ""} for row in table]
    )
    if not nifti:
        assert main(["train", str(worklist.folder), "-o", str(tmp_path / "model.json")]) == 0
        assert load_model(tmp_path / "model.json").channels == 3


def test_unfinished_work_resumes(stage, workspace, start):
    worklist = start()
    worklist.skip()
    worklist.wait()
    stage.paint(workspace.case.seeds)
    lesion = accepted(workspace)
    workspace.options.change(denoise="median")
    stage.paint(workspace.case.seeds, centre=NEIGHBOUR)
    workspace.wait()
    stage.dab(workspace.case.seeds, "Background", np.add(NEIGHBOUR, (5, 0, 0)))
    before = shown(workspace), voxel_set(workspace.case.lesions, lesion), voxel_set(workspace.case.seeds, "Background")
    worklist.poll()
    worklist = start()
    assert worklist.titles() == ["P1 (skipped)", "P2 (unfinished)", "P3"]
    worklist.step(1)
    worklist.wait()
    assert "P2 is not saved yet" in workspace.status()
    worklist.step(-1)
    worklist.wait()
    case = workspace.case
    assert (shown(workspace), voxel_set(case.lesions, lesion), voxel_set(case.seeds, "Background")) == before


def test_a_saved_patient_opens_as_saved(stage, workspace, start):
    worklist = start()
    stage.paint(workspace.case.seeds)
    stage.fill(workspace.case.seeds, "Lesion", lambda points: strokes_at(points, NEIGHBOUR)[0], add=True)
    key = accepted(workspace)
    workspace.change(lambda each: lesions.renamed(lesions.joined(each, [key]), key, "Größte, 病变"))
    before = voxel_set(workspace.case.lesions, key)
    saved(worklist, workspace)
    worklist.goTo(0)
    worklist.wait()
    ((key, lesion),) = workspace.annotations.lesions.items()
    assert (lesion.segment.name, voxel_set(workspace.case.lesions, key)) == ("Größte, 病变", before)
    assert lesion.seeds[1].mask
    worklist.skip()
    assert worklist.titles()[0] == "P1 (done)"


def test_a_failed_save_is_told_and_loses_nothing(stage, workspace, start):
    worklist = start()
    (worklist.folder / "P1.seg.nrrd").mkdir()
    stage.paint(workspace.case.seeds)
    saved(worklist, workspace)
    assert "P1 is not saved" in workspace.status()
    assert worklist.titles()[0] == "P1 (unfinished)"
    worklist.goTo(0)
    worklist.wait()
    assert_is_ball(workspace.case.lesions, *workspace.annotations.lesions)


def test_another_tools_result_opens_for_review_and_is_kept(stage, workspace, start, tmp_path):
    theirs = tmp_path / "theirs" / "P1.nii.gz"
    write_labels(stage, theirs, lambda points: ball(points) | ball(points, NEIGHBOUR, 3))
    original = theirs.read_bytes()
    worklist = start(folder=theirs.parent)
    worklist.writeNifti(True)
    large, small = workspace.annotations.lesions
    assert_is_ball(workspace.case.lesions, large)
    workspace.change(lambda each: lesions.deleted(each, [small]))
    saved(worklist, workspace)
    assert [row["voxels"] for row in rows(theirs.with_name("measurements.csv"))] == ["925"]
    assert (theirs.parent / "originals" / theirs.name).read_bytes() == original != theirs.read_bytes()


def test_batch_results_and_a_manifests_strokes_and_box_open(stage, workspace, start, cohort, tmp_path):
    write_labels(stage, cohort / "strokes.nrrd", lambda points: strokes_at(points)[0] + 2 * strokes_at(points)[1])
    write_labels(stage, cohort / "roi.nrrd", lambda points: (np.abs(points - CENTRE) <= (9, 10, 11)).all(axis=-1))
    manifest = cohort / "list.csv"
    manifest.write_text("case,image,seeds,roi\nA,P1/post1.nrrd,strokes.nrrd,roi.nrrd\n")
    start(manifest)
    assert (workspace.case.roi.GetSize(), tuple(workspace.case.roi.GetCenter())) == ((19, 21, 23), tuple(CENTRE))
    outline = shown(workspace)
    assert main(["batch", str(manifest), "-o", str(tmp_path / "batch"), "--jobs", "1"]) == 0
    assert start(manifest, tmp_path / "batch").titles() == ["A (to review)"]
    assert voxel_set(workspace.case.lesions, *workspace.annotations.lesions) == outline


def test_a_bad_case_is_told_and_can_be_skipped(workspace, start, cohort):
    (cohort / "P1" / "pre.nrrd").write_text("no image")
    worklist = start()
    assert "pre.nrrd" in workspace.status()
    worklist.skip()
    worklist.wait()
    assert workspace.case.title == "P2"


def test_another_volume_is_never_saved_as_the_patient(stage, workspace, start):
    worklist = start()
    workspace.choose(stage.volume(name="Stranger"))
    prepareSeeds(workspace.case)
    stage.paint(workspace.case.seeds)
    workspace.wait()
    worklist.poll()
    with pytest.raises(InputError, match="do not show P1"):
        worklist.saveAndNext()
    assert worklist.titles()[0] == "P1"


def test_unfinished_work_never_opens_on_another_cohorts_patient(stage, workspace, start, cohort, tmp_path):
    worklist = start()
    stage.paint(workspace.case.seeds)
    workspace.wait()
    worklist.poll()
    shutil.copytree(cohort / "P2", tmp_path / "other" / "P1")
    start(tmp_path / "other", worklist.folder)
    assert "another cohort" in workspace.status()


def test_the_scene_does_not_grow(stage, workspace, start):
    worklist, counts = start(), []
    for _ in range(3):
        stage.paint(workspace.case.seeds)
        accepted(workspace)
        counts.append(stage.scene.GetNumberOfNodes())
        saved(worklist, workspace)
    assert counts == counts[:1] * 3
    assert not stage.scene.GetFirstNodeByClass("vtkMRMLVolumeNode")
