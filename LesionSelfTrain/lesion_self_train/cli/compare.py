"""Score several methods on cases with a truth. Writes scores.csv, with every measure, and report.html."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from .. import __version__
from ..atomic import replacing
from ..cohort.csv_file import write_table
from ..evaluate.records import Record
from ..evaluate.study import FOLDS, SPLITS, TRACED, compare
from ..files.case import CaseFiles
from ..methods import METHODS
from ..paths.output import check_not_input
from .bar import progress_bar
from .evaluate import add_tolerance
from .options import add_cohort, add_settings, cohort_given, settings_given
from .report import mean_and_sd, report
from .train import add_training_options, training_options_given

TABLE, REPORT = "scores.csv", "report.html"
_USUAL_STROKES = "one-slice"
_PRINTED = ("dice", "jaccard", "az")


def add_arguments(parser: ArgumentParser) -> None:
    families = ", ".join(dict.fromkeys(method.family for method in METHODS.values()))
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("comparison"), metavar="FOLDER", help="default: %(default)s"
    )
    parser.add_argument(
        "--methods",
        nargs="+",
        default=["impst", "paper"],
        metavar="NAME",
        help=f"methods ({', '.join(METHODS)}), families ({families}) or all; the others are tested against the "
        "first; default: impst paper",
    )
    parser.add_argument(
        "--protocol",
        action="store_true",
        help="the paper's experiment: 120 labelled pixels of one case, 400 tentative ones from each of three, and "
        "the other cases tested without strokes",
    )
    parser.add_argument(
        "--splits",
        type=int,
        metavar="N",
        help=f"the protocol's random splits ({SPLITS}), or else the folds of methods that train on cases ({FOLDS})",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the splits; default: 0")
    parser.add_argument(
        "--traced", type=int, default=TRACED, metavar="N", help="cases in the error-by-round plot; default: %(default)s"
    )
    parser.add_argument("--no-box", action="store_true", help="withhold the boxes, and score on the whole image")
    add_tolerance(parser)
    add_cohort(parser)
    add_settings(parser, leave_out=["method"])
    add_training_options(parser)


def run(arguments: Namespace) -> int:
    settings, cases = settings_given(arguments) | training_options_given(arguments), _cases(arguments)
    table, page = arguments.output / TABLE, arguments.output / REPORT
    check_not_input([table, page], [arguments.cases, *(path for files in cases for path in files.paths)])
    design = {name: getattr(arguments, name) for name in ("protocol", "splits", "traced", "tolerance", "seed")}
    with replacing(page) as partial, progress_bar() as progress:  # an output that cannot be written stops it at once
        readers = {files.name: files.read for files in cases}
        study = compare(readers, arguments.methods, progress=progress, **design, **settings)
        write_table(table, [_row(record) for record in study.records])
        facts = {
            "version": __version__,
            "strokes": ", ".join(sorted({files.seeds.name for files in cases if files.seeds})) or "none",
            "boxes": "withheld" if arguments.no_box else "used",
            "surface tolerance": arguments.tolerance,
            "seed": arguments.seed,
            **training_options_given(arguments),
        }
        title = arguments.cases.resolve().name
        partial.write_text(report(study, title, arguments.protocol, facts), "utf-8", "replace")
    print(f"{'method':<20}{'cases':>6}", *(f"{measure:>14}" for measure in _PRINTED))
    for method in study.methods:
        cells = (f"{mean_and_sd(study, method, measure):>14}" for measure in _PRINTED)
        print(f"{method:<20}{len(study.values(method, 'dice')):>6}", *cells)
    print(f"See {page} and {table}")
    problems = dict.fromkeys(f"{record.case}: {record.problem}" for record in study.records if record.problem)
    print(*problems, sep="\n", end="\n" if problems else "", file=sys.stderr)
    return 1 if problems else 0


def _cases(arguments: Namespace) -> list[CaseFiles]:
    """A case with several sets of strokes, of which the user chose none, takes the everyday one."""
    without = ["seeds"] * arguments.protocol + ["roi"] * arguments.no_box
    cases = cohort_given(arguments, without)
    usual = cohort_given(Namespace(**vars(arguments) | {"strokes": arguments.strokes or _USUAL_STROKES}), without)
    cases = [other if files.problem and not other.problem else files for files, other in zip(cases, usual, strict=True)]
    # The results of an earlier run may lie among the cases.
    return [files for files in cases if (arguments.cases / files.name).resolve() != arguments.output.resolve()]


def _row(record: Record) -> dict[str, object]:
    names = {"case": record.case, "method": record.method, "split": record.split}
    return {**names, "problem": record.problem, **record.measures}
