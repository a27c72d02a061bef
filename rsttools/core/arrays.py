"""The type of the arrays that engines and searches pass each other. Comments give their shapes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
