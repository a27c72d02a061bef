"""From the probability that an EDU starts at each place, to the EDUs."""

from rsttools.core.analysis import Analysis, Request
from rsttools.core.document import Boundary

_LEAST_ALTERNATIVE = 0.05


def decide_boundaries(candidates: list[Boundary], request: Request) -> Analysis:
    made = [boundary for boundary in candidates if (boundary.probability or 0) > 0.5]
    if not request.alternatives:
        return Analysis(made)
    return Analysis(made, [b for b in candidates if _LEAST_ALTERNATIVE < (b.probability or 0) <= 0.5])
