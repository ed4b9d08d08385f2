"""The errors that callers are expected to handle."""


class InputError(ValueError):
    """Input that cannot be used. The message is one sentence with the cause and the cure."""


class FlatCropError(InputError):
    """Nothing varies in the part of the image that was asked for."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work."""
