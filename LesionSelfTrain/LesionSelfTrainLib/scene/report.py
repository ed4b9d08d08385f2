"""The accepted lesions' measurements: the panel's overview, the whole table, the chart and the kinetics map."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lesion_self_train.features.lesion import FeatureSettings
from lesion_self_train.image.units import Units
from lesion_self_train.image.volume import Volume
from lesion_self_train.measure.kinetics import CurveType, kinetic_classes, measure_kinetics
from lesion_self_train.measure.table import Row, length_suffix, lesion_rows, size_column
from lesion_self_train.progress import Progress, part_of

from .annotations import Annotations
from .case import Case
from .i18n import _
from .images import Images
from .jobs import Job, Jobs
from .mrml.geometry import unionOf
from .mrml.nodes import remove
from .mrml.segments import Segment, writeSegments
from .mrml.tables import filledChart
from .options import Options
from .sizes import sizeText
from .table import cell, lesionTable

_CURVE_COLOURS = {
    CurveType.PERSISTENT: (0.2, 0.4, 1.0),
    CurveType.PLATEAU: (1.0, 0.9, 0.1),
    CurveType.WASH_OUT: (1.0, 0.1, 0.1),
}


@dataclass(frozen=True)
class _Measured:
    """One lesion."""

    row: Row
    curve: Sequence[float] = ()
    times: Sequence[float] | None = None
    curveTypes: Volume | None = None


class Report:
    """Keeps the measurements in step with the lesions. Only a lesion whose voxels have changed is measured again."""

    def __init__(self) -> None:
        self._jobs = Jobs(lambda: self._key)
        self.reset()

    @property
    def job(self) -> Job[Any] | None:
        return self._jobs.first

    def reset(self) -> None:
        self._jobs.cancel()
        self._key: Hashable = None
        self._setting: Hashable = None  # what all the measurements depend on
        self._measured: dict[str, _Measured] = {}  # by the mask's digest
        self._units: Units | None = None
        self._hasPhases = False

    def state(self) -> Hashable:
        return self._key, self.job

    def rowOf(self, segment: Segment) -> dict[str, Any]:
        return self._measured[segment.digest].row if segment.digest in self._measured else {}

    def overview(self, annotations: Annotations) -> tuple[list[str], list[list[str]]]:
        """The titles and the rows of what people read first. A cell stays empty until it is measured."""
        units, kinds = self._units, {kind.title: title for kind, title in _curveTitles().items()}
        rows = []
        for lesion in annotations.lesions.values():
            cells, row = ["", "", ""], self.rowOf(lesion.segment)
            if units and row:
                diameter = cell(row[f"longest_diameter_{length_suffix(units)}"])
                size = f"{sizeText(row[size_column(units)], units)} {units.size_unit}"
                cells = [size, f"{diameter} {units.length_unit}", kinds.get(row.get("hot_spot_type", ""), "")]
            rows.append([lesion.segment.name, *cells])
        titles = [_("Lesion"), _("Area") if units and units.flat else _("Volume"), _("Diameter"), _("Kinetics")]
        count = len(titles) - (not self._hasPhases)
        return titles[:count], [row[:count] for row in rows]

    def poll(self, case: Case, annotations: Annotations, images: Callable[[], Images], options: Options) -> None:
        segments = [lesion.segment for lesion in annotations.lesions.values()]
        features = options.features if options.withFeatures else None
        setting = case.images().key(), features
        key = setting, tuple((segment.name, segment.digest) for segment in segments), options.kineticsMap
        if key != self._key:
            self._key, self._hasPhases = key, bool(case.images().phasesInUse())
            if setting != self._setting:
                self._setting, self._measured = setting, {}
            if case.lesions:
                self._start(case, segments, images(), features, options.kineticsMap)
        self._jobs.poll()

    def _start(
        self, case: Case, segments: Sequence[Segment], images: Images, features: FeatureSettings | None, withMap: bool
    ) -> None:
        known, self._units = self._measured, images.units
        masks = {segment.digest: segment.mask for segment in segments if segment.mask}

        def work(progress: Progress) -> dict[str, _Measured]:
            parts = (part_of(progress, done / len(masks), (done + 1) / len(masks)) for done in range(len(masks)))
            shares = zip(masks.items(), parts, strict=True)
            return {key: known.get(key) or _measure(mask, images, features, share) for (key, mask), share in shares}

        def show(measured: dict[str, _Measured]) -> None:
            self._measured = measured
            present = [segment for segment in segments if segment.mask]
            rows = [{**self.rowOf(segment), "lesion": segment.name} for segment in present]
            case.table = lesionTable(case.table, case.volume, images.units, rows)
            _showCurves(case, {segment.name: measured[segment.digest] for segment in present})
            _showCurveTypes(case, list(measured.values()) if withMap else [])

        self._jobs.start(work, show)


def _measure(mask: Volume, images: Images, features: FeatureSettings | None, progress: Progress) -> _Measured:
    phases = images.phases(progress)
    measured = _Measured(lesion_rows("", [("", mask)], images.leading, phases, images.units, features, progress)[0])
    if phases and (kinetics := measure_kinetics(mask, phases)):
        return replace(measured, curve=kinetics.curve, times=phases.times, curveTypes=kinetic_classes(mask, phases))
    return measured


def _curveTitles() -> dict[CurveType, str]:
    return {CurveType.PERSISTENT: _("persistent"), CurveType.PLATEAU: _("plateau"), CurveType.WASH_OUT: _("wash-out")}


def _showCurves(case: Case, lesions: Mapping[str, _Measured]) -> None:
    lines = {name: lesion.curve for name, lesion in lesions.items() if lesion.curve}
    if lines or case.enhancementChart:
        first = lesions[next(iter(lines))] if lines else _Measured({})
        axes = _("Time (s)") if first.times else _("Phase"), _("Enhancement (%)")
        name, x = _("{name} enhancement").format(name=case.title), first.times or range(len(first.curve))
        case.enhancementChart = filledChart(case.node.GetScene(), case.enhancementChart, name, axes, x, lines)


def _showCurveTypes(case: Case, lesions: Sequence[_Measured]) -> None:
    maps = [lesion.curveTypes for lesion in lesions if lesion.curveTypes]
    if not maps:
        remove(case.kineticsMap)
        return
    segments = {}
    for kind, title in _curveTitles().items():
        mask = unionOf([Volume(each.array == kind, each.grid).trimmed() for each in maps])
        segments[kind.title] = Segment(title, _CURVE_COLOURS[kind], mask)
    case.kineticsMap = case.kineticsMap or case.newSegmentation("kinetics")
    case.kineticsMap.GetDisplayNode().SetVisibility2DOutline(False)
    writeSegments(case.kineticsMap, segments, case.frame)
