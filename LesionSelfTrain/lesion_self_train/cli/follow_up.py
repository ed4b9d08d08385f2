"""Carry an earlier exam's lesions over to a later one, and tabulate how each has changed and which are new or gone."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..atomic import remove_partial_files
from ..cohort.csv_file import write_table
from ..cohort.listing import list_cases
from ..cohort.records import Row
from ..cohort.results import Results, Status
from ..errors import InputError
from ..files.case import CaseFiles
from ..files.results import LABELLED, check_suffix, write_lesions
from ..followup.follow_up import follow_up
from ..paths.formats import READABLE, has_suffix
from ..paths.output import check_not_input
from ..paths.text import folded
from ..progress import Progress, silent
from ..settings import Settings
from .bar import progress_bar
from .cohort_run import Failure, add_workers, run_cases, workers_given
from .measure import case_name, print_table
from .options import add_choices, with_choices
from .task import settings_for

CHANGES = "changes.csv"

_FIRST = ("case", "lesion", "status")


def add_arguments(parser: ArgumentParser) -> None:
    exam: dict[str, Any] = {"nargs": "+", "type": Path, "metavar": "IMAGE|CASES"}
    parser.add_argument("later", help="the later exam's images; or a cohort, as for `measure`", **exam)
    parser.add_argument("--earlier", required=True, help="the earlier exam's; or a cohort with masks", **exam)
    parser.add_argument("--earlier-mask", type=Path, metavar="FILE", help="the earlier lesions; not for cohorts")
    parser.add_argument("--mask", type=Path, metavar="FILE", help="the later lesions, if they are outlined already")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE|FOLDER", help="where the later lesions go")
    parser.add_argument(
        "--table", type=Path, metavar="FILE", help=f"the .csv file; default: print it, or {CHANGES} in the folder"
    )
    parser.add_argument("--earlier-series", action="append", metavar="NUMBER", help="if they differ from --series")
    add_workers(parser)
    add_choices(parser, strokes=False)


def run(arguments: Namespace) -> int:
    if arguments.table:
        check_suffix(arguments.table, (".csv",))
    return _one_patient(arguments) if arguments.earlier_mask else _cohort(arguments)


def _one_patient(arguments: Namespace) -> int:
    later = CaseFiles(case_name(arguments.later[0]), tuple(arguments.later), mask=arguments.mask)
    earlier = _chosen(CaseFiles("", tuple(arguments.earlier), mask=arguments.earlier_mask), arguments)
    if arguments.output:
        check_suffix(arguments.output, LABELLED)
    check_not_input(filter(None, [arguments.output, arguments.table]), [*earlier.paths, *later.paths])
    with progress_bar() as progress:
        rows = _followed(earlier, with_choices(later, arguments), arguments.output, Settings(), progress)
    if arguments.table:
        write_table(arguments.table, rows, _FIRST)
        print(f"{_counts(rows)}; see {arguments.table}")
    else:
        print_table(rows, _FIRST)
    return 0


def _cohort(arguments: Namespace) -> int:
    sources = [*arguments.earlier, *arguments.later]
    if len(sources) > 2 or arguments.mask or any(has_suffix(source, *READABLE) for source in sources):
        raise InputError("There are no earlier lesions; give them with --earlier-mask FILE.")
    if arguments.output is None:
        raise InputError("Cohorts need a folder for the results; give it with -o. One patient needs --earlier-mask.")
    before = [_chosen(CaseFiles.of(case), arguments) for case in list_cases(sources[0], without=["seeds", "roi"])]
    earlier = {folded(files.name): files for files in before}
    listed = list_cases(sources[1], without=["seeds", "roi", "truth"])
    cases = [with_choices(CaseFiles.of(case), arguments) for case in listed]
    results, workers = Results(arguments.output), workers_given(arguments, len(cases))
    table = arguments.table or arguments.output / CHANGES
    check_not_input([table], sources)
    check_not_input(map(results.mask_path, cases), [path for files in before for path in files.paths])
    with results.open(cases):
        if others := results.unlisted():
            raise InputError(f"{results.folder} holds {others[0].name!r} of another cohort; choose another folder.")
        try:
            work = partial(_case, earlier, results.folder, Settings(threads=workers.threads))
            outcomes = run_cases(work, cases, workers)
        finally:
            remove_partial_files(results.folder)
        rows = [row for files, outcome in zip(cases, outcomes, strict=True) for row in _rows_of(files, outcome)]
        later = {folded(files.name) for files in cases}
        rows += [
            {"case": files.name, "status": "no later exam"} for name, files in earlier.items() if name not in later
        ]
        write_table(table, rows, _FIRST)
    print(f"{_counts(rows)}; see {table}")
    return int(any(isinstance(outcome, Failure) for outcome in outcomes))


def _chosen(earlier: CaseFiles, arguments: Namespace) -> CaseFiles:
    return with_choices(replace(earlier, series=earlier.series or tuple(arguments.earlier_series or ())), arguments)


def _case(cohort: dict[str, CaseFiles], folder: Path, settings: Settings, files: CaseFiles) -> list[Row]:
    """A mask that is there already is only paired, so a second run resumes, and takes up what a reader has changed."""
    results, earlier = Results(folder), cohort.get(folded(files.name))
    if files.problem or earlier is None:
        raise InputError(files.problem or "The earlier cohort has no lesions under this name; name both exams alike.")
    record, saved = results.record_of(files), results.mask_of(files)
    if record and record.status in (Status.UNFINISHED, Status.SKIPPED):
        raise InputError(f"The case is {record.status} in the worklist; finish it there.")
    if saved and not record and saved != (files.mask and files.mask.resolve()):
        raise InputError(f"{saved} was not made for this cohort; move it away, or list it as the case's mask.")
    if saved or files.mask:
        return _followed(earlier, replace(files, mask=saved or files.mask), None, settings)
    results.record(files, Status.SEGMENTED, results.mask_path(files))  # first, so that a kill leaves no stray mask
    return _followed(earlier, files, results.mask_path(files), settings)


def _followed(
    earlier: CaseFiles, later: CaseFiles, output: Path | None, settings: Settings, progress: Progress = silent
) -> list[Row]:
    before, after = earlier.read_images(), later.read_images()
    if before.units.calibrated != after.units.calibrated:
        raise InputError("Only one of the exams has its sizes in millimetres; give both in one format.")
    known, outlined = dict(earlier.read_lesions(before)), dict(later.read_lesions(after)) if later.mask else None
    options = asdict(settings_for(after, settings))
    followed = follow_up(before.channels.images, known, after.channels.images, outlined, progress=progress, **options)
    if output:
        write_lesions(output, followed.labels(), followed.names, after.channels)
    return [*followed.rows(later.name, after.units.calibrated)]


def _rows_of(files: CaseFiles, outcome: list[Row] | Failure) -> list[Row]:
    return [{"case": files.name, "status": "failed"}] if isinstance(outcome, Failure) else outcome


def _counts(rows: list[Row]) -> str:
    return ", ".join(f"{count} {status}" for status, count in Counter(row["status"] for row in rows).items())
