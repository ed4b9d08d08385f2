"""A synthetic breast MRI with known truth, for the demo, the sample data and the tests."""

from .scan import Phantom, breast_phantom

__all__ = ["Phantom", "breast_phantom"]
