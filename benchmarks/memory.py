"""Peak memory. A child's figure starts from its parent's, so parents here do little themselves."""

import resource
import sys


def megabytes(usage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def peak_megabytes() -> float:
    return megabytes(resource.getrusage(resource.RUSAGE_SELF))
