"""Manifests, folders of cases, and names that stay text."""

import csv
import unicodedata
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lesion_self_train.cohort.csv_file import write_table
from lesion_self_train.errors import InputError
from lesion_self_train.files.case import CaseFiles
from lesion_self_train.files.cohort import list_cases
from lesion_self_train.paths.output import file_stem

CLEAN = "case,image,seeds,roi\nMüller,Müller/image.nrrd,Müller/strokes.nrrd,\n007,b/image.nrrd,,b/roi.nrrd\n"
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "header in other words": CLEAN.replace("case,image,seeds,roi", "Patient ID,IMAGE file,Strokes,Box"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",b/image.nrrd", ', "b/image.nrrd"'),
    "empty rows and comments": "\n" + CLEAN.replace("\n", "\n,,,\n  \n# to do\n"),
    "title rows": "sep=;\nImages, strokes and boxes;;;\nImages\n" + CLEAN.replace(",", ";"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "short row": CLEAN.replace("strokes.nrrd,", "strokes.nrrd"),
    "Windows paths": CLEAN.replace("/", "\\").replace(",b", ",.\\b"),
    "paths in capitals": CLEAN.replace("b/image.nrrd", "B/Image.NRRD"),
    "decomposed accents": CLEAN.replace("Müller/", unicodedata.normalize("NFD", "Müller/")),
    "further columns": "Patient name,image quality," + CLEAN.replace("\n", "\nDoe,good,", 2),
}
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def study(write_case, tmp_path):
    write_case(tmp_path / "study/Müller")
    write_case(tmp_path / "study/b")
    return tmp_path / "study"


def listed(study, text, encoding="utf-8"):
    (study / "cases.csv").write_bytes(text.encode(encoding))
    return list_cases(study / "cases.csv")


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_manifest_as_users_save_it(study, form):
    assert listed(study, SAVED_AS[form]) == [
        CaseFiles("Müller", (study / "Müller/image.nrrd",), seeds=study / "Müller/strokes.nrrd"),
        CaseFiles("007", (study / "b/image.nrrd",), roi=study / "b/roi.nrrd"),
    ]


def test_further_images_and_choices_for_one_case(study):
    case, without_main_image = listed(
        study, "image_t2,image,series,lesion,Lesion_segment\nb/truth.nrrd,b/image.nrrd,4,2,Tumor\nb/truth.nrrd,,,,"
    )
    images = (study / "b/image.nrrd", study / "b/truth.nrrd")
    assert case == CaseFiles("b_image", images, series=("4",), lesion=("Tumor",))
    assert "names no image" in without_main_image.problem


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        (CLEAN, "cp1252", "CSV UTF-8"),
        (CLEAN, "utf-16", "CSV UTF-8"),
        ("", "utf-8", "no column called image"),
        (CLEAN.partition("\n")[2], "utf-8", "no column called image"),
        ("case,image\n", "utf-8", "lists no case"),
        (CLEAN.replace(",roi", ",rio"), "utf-8", "column 'rio' .* lists files"),
        (CLEAN.replace(",roi", ",strokes"), "utf-8", "2 columns for the seeds"),
        (CLEAN.replace("007", "Doe, J"), "utf-8", "Line 3 .* more cells"),
        (CLEAN.replace("007", '"007'), "utf-8", "quot"),
        (CLEAN.replace("007", "MÜLLER"), "utf-8", "2 cases called 'müller'"),
    ],
)
def test_a_manifest_that_cannot_be_read_names_the_cause(study, text, encoding, cause):
    with pytest.raises(InputError, match=cause):
        listed(study, text, encoding)


@pytest.mark.parametrize(("cell", "cause"), [("", "Line 3 .* no image"), ("Q:\\b\\image.nrrd", "Windows path")])
def test_a_bad_row_spoils_only_its_own_case(study, cell, cause):
    good, bad = listed(study, CLEAN.replace("b/image.nrrd", cell))
    assert good.read().seeds.GetSize() == (32, 28, 12)
    with pytest.raises(InputError, match=cause):
        bad.read()


@in_one_folder
@given(st.lists(st.sampled_from([*',;\t"\n\\/ #\0.', "image", "case", "roi", "b", "C:", "é" * 200]), max_size=20))
def test_any_manifest_gives_cases_or_messages(study, pieces):
    with suppress(InputError):
        for case in listed(study, "case,image\n" + "".join(pieces)):
            assert case.name
            assert case.read().images


def test_phase_columns_stand_in_any_order_and_their_times_are_seconds(tmp_path):
    rows = ["case,delayed,early,pre,phase_times", "a,d.nii,e.nii,p.nii,0s 90.5s 180s", "b,d.nii,e.nii,p.nii,0 2 6 min"]
    (tmp_path / "cases.csv").write_text("\n".join(rows))
    first, second = list_cases(tmp_path / "cases.csv")
    assert [image.stem for image in first.images] == ["p", "e", "d"]
    assert (first.image_names, first.times) == (["pre", "early", "delayed"], (0, 90.5, 180))
    assert "not in seconds" in second.problem


def test_a_folder_of_cases(tmp_path):
    scans = ["Image.nii.gz", "image_2.nii", "image_10.nii"]
    strays = ["image.json", "image-label.nrrd", "Image lesions.seg.nrrd", "._R.mrk.json", "notes.txt"]
    folders = {
        "p2": ["image.png", "strokes-a.png", "strokes-b.png"],
        "p3": ["image.nrrd", "Segmentation.seg.nrrd"],
        "p10": [*scans, *strays, "Image strokes.seg.nrrd", "R.mrk.json"],
    }
    for folder, names in folders.items():
        Path(folder).mkdir()
        for name in names:
            Path(folder, name).touch()
    two_sets, unnamed, clear = list_cases(tmp_path)
    assert [path.name for path in clear.images] == scans
    assert (clear.name, clear.seeds.name, clear.roi.name) == ("p10", "Image strokes.seg.nrrd", "R.mrk.json")
    assert "strokes-a.png and strokes-b.png; choose one with --strokes" in two_sets.problem
    assert "add --strokes 'Segmentation'" in unnamed.problem
    assert list_cases(tmp_path, strokes="b")[0].seeds.name == "strokes-b.png"
    assert list_cases(tmp_path, strokes="Segmentation")[1].seeds.name == "Segmentation.seg.nrrd"


def test_text_stays_text_in_a_spreadsheet():
    names = ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1", "a;=1", 'say "hi"\nnow', "Müller"]
    write_table(Path("a.csv"), [{"case": name, "change": -1.5} for name in names])
    with Path("a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert rows[1:] == [[f"'{name}", -1.5] for name in names[:5]] + [[name, -1.5] for name in names[5:]]


awkward = st.text("./\\:*a é\0\n-", max_size=6) | st.text(max_size=300) | st.sampled_from(["CON", "nul.x", "é" * 300])


@in_one_folder
@given(awkward, awkward)
def test_any_name_gives_one_file_inside_the_folder(tmp_path, name, other):
    path = tmp_path / f"{file_stem(name)}.seg.nrrd"
    path.touch()
    assert path.resolve().parent == tmp_path.resolve()
    assert not set(path.name) & set('<>:"/\\|?*')
    assert path.name.partition(".")[0].upper() not in ("", "CON", "NUL")
    same = unicodedata.normalize("NFC", name) == unicodedata.normalize("NFC", other)
    assert (file_stem(name) == file_stem(other)) == same
