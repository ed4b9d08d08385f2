"""What training learnt, as named arrays. A name is `group.array`, such as `scaling.centre`."""

from collections.abc import Mapping

from ..image.volume import Floats

type Parameters = Mapping[str, Floats]
type Shapes = Mapping[str, tuple[int | str, ...]]
"""Each axis is a length, or a name that stands for the same length wherever it appears."""

_LONGEST = {"units": 1024, "trees": 256, "nodes": 1024}


def grouped(group: str, arrays: Parameters) -> dict[str, Floats]:
    return {f"{group}.{name}": array for name, array in arrays.items()}


def checked_group(parameters: Parameters, group: str, shapes: Shapes) -> dict[str, Floats]:
    """One group's arrays by their short names. A missing one raises KeyError, and a misshapen one ValueError."""
    arrays = {name: parameters[f"{group}.{name}"] for name in shapes}
    lengths: dict[str, int] = {}
    for name, array in arrays.items():
        axes = zip(shapes[name], array.shape, strict=False)
        expected = tuple(lengths.setdefault(axis, length) if isinstance(axis, str) else axis for axis, length in axes)
        if array.ndim != len(shapes[name]) or array.shape != expected or not array.size:
            raise ValueError(f"its {name} has the wrong shape")
    for axis, length in lengths.items():
        if length > _LONGEST[axis]:
            raise ValueError(f"it has {length:,} {axis} and the limit is {_LONGEST[axis]:,}")
    return arrays
