"""The default method."""

from .impst_paper import estimate

__all__ = ["estimate"]
