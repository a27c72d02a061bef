"""The two engines give the same answers, and the one for CPUs needs no torch."""

import pytest

import rsttools
from tests.support import ROOT

pytestmark = pytest.mark.slow

TEXT = "\n\n".join(text.text for text in rsttools.read(ROOT / "examples/texts"))
