"""Fixtures that every layer's tests share."""

import pytest
from hypothesis import settings

from lesion_self_train.phantom import breast_phantom

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def phantom():
    """The breast phantom of seed 0. Tests must not change its images."""
    return breast_phantom()
