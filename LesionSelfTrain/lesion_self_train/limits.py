"""Sizes past which input is refused before memory is taken. Both lie well above real scans."""

from .errors import InputError

MOST_IMAGE_VALUES = 2**31
"""Voxels times components or phases, in one image."""

MOST_CROP_VALUES = 2**29
"""Voxels times channels, in the part of the images that is worked on at once."""


def check_crop_size(voxels: int, channels: int) -> None:
    if voxels * channels > MOST_CROP_VALUES:
        raise InputError(
            f"The region holds {voxels * channels:,} values and the limit is {MOST_CROP_VALUES:,}; "
            "place a smaller box or use fewer channels."
        )
