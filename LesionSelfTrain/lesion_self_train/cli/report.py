"""A study as one self-contained page. It is built as elements, so a name can only ever be text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element, tostring

from ..evaluate.measures import MEASURES
from ..evaluate.records import Difference, Study
from ..methods import METHODS
from .report_figures import OVERLAY_COLOURS, errors_figure, overlay_picture, roc_figure

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white; margin: 2em }
h1 { overflow-wrap: anywhere } h2 { margin: 1.8em 0 .3em } p { max-width: 52em } div { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3em .6em; border-bottom: 1px solid #d9dee5; text-align: right; white-space: nowrap }
tr > :first-child, .words td, .words th { text-align: left; white-space: normal; overflow-wrap: break-word }
tr > :first-child { min-width: 9em; max-width: 20em }
.pictures td, .pictures th { padding: .3em; text-align: center; vertical-align: top }
.pictures img { display: block; width: 116px; max-height: 200px; object-fit: contain; image-rendering: pixelated }
.plot { max-width: 100% } mark { padding: 0 .5em; margin-right: .4em }
"""
_OWN_STROKES = (
    "Each method had each case's strokes and box, except those that train on cases: they learnt from the other "
    "folds' outlines and had only the box."
)
_PROTOCOL = (
    "The paper's protocol: in each random split, 120 pixels of one case were labelled, three more cases gave 400 "
    "tentative pixels each, and the other cases were labelled from their box alone, with no clean-up."
)
_TESTED = ("dice", "jaccard", "az", "hausdorff_95")
_LABELS = {measure.name: measure.metadata["label"] for measure in MEASURES}

Content = Element | str


def report(study: Study, title: str, protocol: bool, facts: Mapping[str, object]) -> str:
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        Element("meta", {"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        _tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        _tag("title", f"Methods compared on {title}"),
        _tag("style", _STYLE),
    )
    body = _tag("body", _tag("h1", f"Methods compared on {title}"), _tag("p", _PROTOCOL if protocol else _OWN_STROKES))
    for section in (_problems, _measures, _tests, _curves, _overlays):
        body.extend(list(section(study)))
    body.extend(list(_conditions(study, facts)))
    return "<!DOCTYPE html>\n" + tostring(_tag("html", head, body, lang="en"), "unicode", "html")


def mean_and_sd(study: Study, method: str, measure: str) -> str:
    mean, sd = study.mean_and_sd(method, measure)
    if mean is None:
        return "none"
    places = 0 if abs(mean) >= 100 else 1 if abs(mean) >= 10 else 3
    return f"{mean:.{places}f}" if sd is None else f"{mean:.{places}f} ± {sd:.{places}f}"


def _problems(study: Study) -> Iterator[Element]:
    rows = dict.fromkeys((each.case, each.method or "all", each.problem) for each in study.records if each.problem)
    if rows:
        yield _tag("h2", "Not scored")
        yield _table(["Case", "Method", "Problem"], rows, "words")


def _measures(study: Study) -> Iterator[Element]:
    yield _tag("h2", "Measures")
    yield _tag("p", "Mean ± SD over the cases, within each one's box. Sizes follow each file's stated spacing.")
    rows = [["Cases", *(str(len(study.values(method, "dice"))) for method in study.methods)]]
    for measure in MEASURES:
        label = ", ".join(filter(None, measure.metadata.values()))
        rows.append([label, *(mean_and_sd(study, method, measure.name) for method in study.methods)])
    yield _table(["Measure", *study.methods], rows)


def _tests(study: Study) -> Iterator[Element]:
    first, *others = study.methods
    if others:
        yield _tag("h2", "Paired tests")
        yield _tag(
            "p",
            f"Each method less {first}, case by case, with the p of Wilcoxon's two-sided signed-rank test after "
            "Holm's correction within the column. Bold is p < 0.05.",
        )
        columns = [study.differences(measure) for measure in _TESTED]
        rows = [[method, *(_difference(column.get(method)) for column in columns)] for method in others]
        yield _table(["Method", *(_LABELS[measure] for measure in _TESTED)], rows)


def _difference(difference: Difference | None) -> Content:
    if difference is None:
        return "none"
    text = f"{difference.mean:+.3f} (p {'< 0.001' if difference.p < 0.001 else f'= {difference.p:.3f}'})"
    return _tag("strong", text) if difference.p < 0.05 else text


def _curves(study: Study) -> Iterator[Element]:
    for heading, figure in (("Mean ROC curves", roc_figure), ("Error by self-training round", errors_figure)):
        if address := figure(study):
            yield _tag("h2", heading)
            yield Element("img", {"src": address, "alt": heading, "class": "plot"})


def _overlays(study: Study) -> Iterator[Element]:
    cells: dict[str, dict[str, Content]] = {}
    for record in study.records:
        if record.picture:
            row = cells.setdefault(record.case, {})
            row.setdefault("Image", _tag("img", src=overlay_picture(record.picture, plain=True), alt="Image"))
            picture = _tag("img", src=overlay_picture(record.picture), alt=record.method)
            row[record.method] = _tag("span", picture, _tag("small", f"Dice {record.measures['dice']:.2f}"))
    yield _tag("h2", "Overlays")
    yield _tag("p", f"The slice with the most lesion, in {len(cells)} case(s) spread evenly over the list.")
    yield _tag("p", *(_tag("mark", name, style=f"background: {colour}") for name, colour in OVERLAY_COLOURS.values()))
    columns = ["Image", *study.methods]
    rows = [[case, *(row.get(column, "") for column in columns)] for case, row in cells.items()]
    yield _table(["Case", *columns], rows, "pictures")


def _conditions(study: Study, facts: Mapping[str, object]) -> Iterator[Element]:
    yield _tag("h2", "Methods and settings")
    methods = [[name, METHODS[name].summary, METHODS[name].needs.value] for name in study.methods]
    yield _table(["Method", "What it is", "Needs"], methods, "words")
    stated = {**facts, **{name: value for name, value in vars(study.settings).items() if name != "method"}}
    yield _tag("p", "; ".join(f"{name}: {value}" for name, value in stated.items()))


def _table(headings: Sequence[str], rows: Iterable[Sequence[Content]], style: str = "") -> Element:
    table = Element("table", {"class": style})
    table.append(_tag("tr", *(_tag("th", heading) for heading in headings)))
    table.extend([_tag("tr", *(_tag("td", cell) for cell in row)) for row in rows])
    return _tag("div", table)


def _tag(tag: str, /, *parts: Content, **attributes: str) -> Element:
    """Text comes before any child."""
    element = Element(tag, attributes)
    element.text = "".join(part for part in parts if isinstance(part, str))
    element.extend([part for part in parts if not isinstance(part, str)])
    return element
