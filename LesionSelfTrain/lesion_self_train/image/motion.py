"""Undo the patient's movement between the phases of a series."""

from ..errors import InputError
from .alignment import FEWEST_VOXELS_ACROSS, moved, small_movement
from .volume import Image, Volume


def aligned(moving: Image, fixed: Image) -> Volume:
    """The voxels of `moving`, shifted and turned to lie on `fixed`. They are neither copied nor interpolated.

    The movement is rigid, because a deformation would shrink a lesion that enhances in only one of the two.
    """
    moving, fixed = Volume.of(moving), Volume.of(fixed)
    if min(*moving.grid.shape, *fixed.grid.shape) < FEWEST_VOXELS_ACROSS:
        raise InputError(f"Motion correction needs at least {FEWEST_VOXELS_ACROSS} slices; switch it off.")
    try:
        return moved(moving, small_movement(moving, fixed))
    except RuntimeError as error:
        raise InputError("The phases have too little in common to align them; switch motion correction off.") from error
