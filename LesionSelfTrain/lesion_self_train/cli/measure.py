"""Measure finished masks, ours or another tool's: one CSV row for each lesion, with sizes, kinetics and features."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..cohort.csv_file import table_text, write_table
from ..cohort.listing import list_cases
from ..cohort.records import Row
from ..cohort.results import Results
from ..cohort.roles import role_of
from ..errors import InputError
from ..features.lesion import FeatureSettings
from ..files.case import CaseFiles, CaseImages
from ..files.checks import check_exists
from ..files.results import check_suffix
from ..measure.lesions import NamedMask
from ..measure.table import lesion_rows
from ..paths.formats import READABLE, bare_name, has_suffix
from ..paths.output import check_not_input
from .cohort_run import Failure, add_workers, run_cases, workers_given
from .options import add_choices, add_features, features_given, with_choices

_FIRST = ("case", "lesion")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="IMAGE|CASES",
        help="one case's images; or a CSV manifest, a folder of case folders, or a folder of results",
    )
    masks = parser.add_mutually_exclusive_group()
    masks.add_argument("--mask", type=Path, metavar="FILE", help="the images' mask; or its name in each case's folder")
    masks.add_argument("--masks", type=Path, metavar="FOLDER", help="holds a mask that is named after each case")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the .csv file; default: print the table")
    parser.add_argument(
        "--split",
        action=BooleanOptionalAction,
        help="whether each connected part is a lesion; default: only if a mask has a single label or segment",
    )
    parser.add_argument("--no-features", action="store_true", help="leave out the shape and texture features")
    add_workers(parser)
    add_choices(parser, strokes=False)
    add_features(parser)


def run(arguments: Namespace) -> int:
    features, output = features_given(arguments, wanted=not arguments.no_features), arguments.output
    alone = _is_one_case(arguments.inputs, arguments.mask)
    cases = [_one_case(arguments)] if alone else _cohort(arguments)
    cases = [with_choices(files, arguments) for files in cases]
    cases = cases if arguments.split is None else [replace(files, split=arguments.split) for files in cases]
    if output:
        check_suffix(output, (".csv",))
        check_not_input([output], [*arguments.inputs, *(path for files in cases for path in files.paths)])
    work = partial(_measured, features)
    outcomes = [work(*cases)] if alone else run_cases(work, cases, workers_given(arguments, len(cases)))
    measured = [rows for rows in outcomes if not isinstance(rows, Failure)]
    rows, failed = [row for rows in measured for row in rows], len(cases) - len(measured)
    if not output:
        print_table(rows, _FIRST)
    elif measured:
        write_table(output, rows, _FIRST)
        counts = f"{measured.count([])} without a lesion, {failed} failed"
        print(f"{len(rows)} lesion(s) in {len(cases)} case(s), {counts}; see {output}")
    return 1 if failed else 0


def print_table(rows: Sequence[Row], first: Sequence[str]) -> None:
    sys.stdout.write(table_text(rows, first).replace("\r\n", "\n"))


def case_name(image: Path) -> str:
    """The file's name, or its folder's if it is called something like "image" or "post1"."""
    image = image.absolute()
    return image.parent.name if role_of(bare_name(image)) in ("images", "phase") else bare_name(image)


def case_rows(
    files: CaseFiles, images: CaseImages, lesions: Sequence[NamedMask], features: FeatureSettings | None
) -> list[Row]:
    return [*lesion_rows(files.name, lesions, images.leading, files.read_phases(images), images.units, features)]


def _measured(features: FeatureSettings | None, files: CaseFiles) -> list[Row]:
    images = files.read_images()
    return case_rows(files, images, files.read_lesions(images), features)


def _is_one_case(inputs: list[Path], mask: Path | None) -> bool:
    """A lone folder is DICOM if the mask is a path, and a cohort if it is a name to look for in each case's."""
    if len(inputs) == 1 and inputs[0].is_dir():
        return bool(mask and (mask.is_file() or mask.parent != Path()))
    return len(inputs) > 1 or has_suffix(inputs[0], *READABLE) or bool(mask and not has_suffix(inputs[0], ".csv"))


def _one_case(arguments: Namespace) -> CaseFiles:
    if arguments.mask is None:
        raise InputError("There is no mask to measure; give it with --mask FILE.")
    return CaseFiles(case_name(arguments.inputs[0]), tuple(arguments.inputs), mask=arguments.mask)


def _cohort(arguments: Namespace) -> list[CaseFiles]:
    (source,), name, folder = arguments.inputs, arguments.mask, arguments.masks
    if name and not source.is_dir():
        raise InputError("A manifest names its own masks; give them in a column called mask, or use --masks FOLDER.")
    without = ["seeds", "roi", *(["mask", "truth"] if folder else [])]
    cases = list_cases(source, without=without, mask=name and str(name))
    if folder:
        check_exists(folder)
        cases = [replace(case, seeds=None) for case in Results(folder).with_results(cases)]
        if not cases:
            raise InputError(f"{folder} holds no finished case of this cohort; check the path.")
    return [CaseFiles.of(case) for case in cases]
