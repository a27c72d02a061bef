import pytest

import rsttools


@pytest.fixture(scope="package")
def fast():
    return rsttools.load("en-fast", threads=2)
