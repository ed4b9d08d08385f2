"""What every reader checks, and one plain sentence in place of whatever a library says about a bad file."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import RLock

import numpy as np

from ..errors import InputError
from ..image.grid import Grid
from ..limits import MOST_IMAGE_VALUES
from ..paths.formats import has_suffix

SHORTEST, LONGEST = 1e-6, 1e9  # mm; lengths outside this range come from damage

_FLATTEST = 0.01  # the volume that three unit axes span
_LOGGERS = ("imagecodecs", "nibabel.global", "pydicom", "pydicom.pixels.decoders.base", "tifffile")
_silencing = RLock()


def check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path} does not exist; check the path.")


def check_size(path: Path, values: int) -> None:
    if values > MOST_IMAGE_VALUES:
        raise InputError(f"{path} holds {values:,} values and the limit is {MOST_IMAGE_VALUES:,}; crop or resample it.")


def check_placed(path: Path, grid: Grid) -> None:
    in_range = (np.abs(grid.to_world) < LONGEST).all() and (grid.spacing > SHORTEST).all()
    if not (in_range and grid.voxel_volume > _FLATTEST * grid.spacing.prod()):
        raise InputError(f"{path} has no valid spacing, origin or direction; correct its header, or export it again.")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    check_exists(path)
    try:
        with quietly():
            yield
    except (InputError, MemoryError):
        raise
    except FileNotFoundError:
        raise InputError(f"{path} is one of a pair of files, and the other is missing; keep both together.") from None
    except PermissionError:
        raise InputError(f"{path} may not be read; check its permissions.") from None
    except Exception:  # five libraries parse untrusted bytes, and raise every kind
        if has_suffix(path, ".nhdr", ".mhd"):  # ITK does not say which
            raise InputError(
                f"{path} has a mistyped line, or its data file is missing or cut short; check both, or export it again."
            ) from None
        raise InputError(f"{path} is damaged, cut short or not an image; copy or export it again.") from None


@contextmanager
def quietly() -> Iterator[None]:
    """Drop the libraries' warnings, which may quote a patient's tags."""
    with _silencing, warnings.catch_warnings(action="ignore"), ExitStack() as undo:
        for logger in map(logging.getLogger, _LOGGERS):
            undo.callback(setattr, logger, "disabled", logger.disabled)
            logger.disabled = True
        yield
