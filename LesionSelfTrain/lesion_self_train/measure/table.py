"""The one table of lesions, which the panel shows and the command line writes."""

from collections.abc import Sequence
from dataclasses import asdict
from math import isfinite

import numpy as np

from ..features.ibsi import FEATURES
from ..features.lesion import FeatureSettings, features_of
from ..image.grid import transformed
from ..image.inputs import mask_of
from ..image.phases import Phases
from ..image.resample import in_standard_order
from ..image.units import Units
from ..image.volume import Image, Volume
from ..progress import Progress, silent
from .kinetics import CurveType, measure_kinetics
from .lesions import measure_lesion

type Row = dict[str, object]

_DIGITS = 7  # all that float32 intensities give
_SIZES = {"mL": "volume_ml", "mm²": "area_mm2", "pixels": "area_px", "voxels": "volume_voxels"}
_UNIT_OF_POWER = {-1: "_per_{}", 0: "", 1: "_{}", 2: "_{}2", 3: "_{}3"}


def lesion_rows(
    case: str,
    lesions: Sequence[tuple[str, Image]],
    image: Image,
    phases: Phases | None = None,
    units: Units | None = None,
    features: FeatureSettings | None = None,
    progress: Progress = silent,
) -> list[Row]:
    """A row for each named mask, in order, with units in the keys. An undefined value is None.

    Intensities and `features` are those of `image`, and kinetics those of `phases`.
    """
    image, rows = Volume.of(image), []
    units = units or Units.of(image)
    for done, (name, given) in enumerate(lesions):
        progress(done / len(lesions), "Measuring")
        row: Row = {"case": case, "lesion": name}
        if mask := mask_of(given, "lesion"):
            mask = in_standard_order(mask)
            row |= sizes(mask, image, units)
            row |= _kinetics(mask, phases, units) if phases else {}
            row |= _features(mask, image, units, features) if features else {}
        rows.append(rounded(row))
    return rows


def size_column(units: Units) -> str:
    return _SIZES[units.size_unit]


def length_suffix(units: Units) -> str:
    return "mm" if units.calibrated else "px"


def sizes(mask: Volume, image: Volume, units: Units) -> Row:
    """The position is the centre of mass: in RAS as Slicer shows it, or as a picture's column and row."""
    lesion, length = measure_lesion(units.scaled(mask), units.scaled(image)), length_suffix(units)
    if units.calibrated:
        position = dict(zip(("r_mm", "a_mm", "s_mm"), np.multiply(lesion.centre, (-1, -1, 1)), strict=True))
    else:
        indices = transformed(mask.grid.indices_in(image.grid), np.argwhere(mask.array).mean(axis=0))
        position = dict(zip(("x_px", "y_px", "z_px"), indices[::-1], strict=True))
    return {
        size_column(units): units.size_of(mask),
        f"longest_diameter_{length}": lesion.longest_diameter,
        f"axial_diameter_{length}": lesion.axial_diameter,
        "voxels": lesion.voxels,
        **{axis: round(float(value), 4) + 0.0 for axis, value in position.items()},
        "mean_intensity": lesion.mean_intensity,
    }


def rounded(row: Row) -> Row:
    """Without the last digits, which would differ with the order in which a file stores its voxels."""
    return {key: _number(value) if isinstance(value, float) else value for key, value in row.items()}


def _number(value: float) -> float | None:
    return float(f"{value:.{_DIGITS}g}") if isfinite(value) else None


def _listed(values: Sequence[float]) -> str:
    return " | ".join(f"{value:.1f}" for value in values)


def _kinetics(mask: Volume, phases: Phases, units: Units) -> Row:
    kinetics, times = measure_kinetics(mask, phases), phases.times
    if kinetics is None:
        return {}
    shares = zip(CurveType, kinetics.shares, strict=True)
    curve = kinetics.hot_spot_curve
    return {
        "hot_spot_type": kinetics.hot_spot_type and kinetics.hot_spot_type.title,
        "early_enhancement_pct": kinetics.early_enhancement,
        "signal_enhancement_ratio": kinetics.signal_enhancement_ratio,
        f"functional_{size_column(units)}": units.size_of(kinetics.functional),
        "enhancing_pct": kinetics.enhancing,
        **{f"{kind.name.lower()}_pct": share for kind, share in shares},
        "mean_peak_enhancement_pct": kinetics.peak_enhancement,
        "mean_wash_out_pct": kinetics.wash_out,
        "hot_spot_early_enhancement_pct": curve[1],
        "hot_spot_time_to_peak_s": float(times[int(np.argmax(curve))]) if times else None,
        "hot_spot_curve_pct": _listed(curve),
        "phase_times_s": _listed(times) if times else None,
    }


def _features(mask: Volume, image: Volume, units: Units, settings: FeatureSettings) -> Row:
    row: Row = {}
    for key, value in features_of(units.scaled(image), units.scaled(mask), settings).items():
        feature = FEATURES[key]
        row[feature.title(key) + _UNIT_OF_POWER[feature.length_power].format(length_suffix(units))] = value
    recorded = asdict(settings)
    recorded[f"resample_{length_suffix(units)}"] = recorded.pop("resample")
    return row | recorded
