"""This process's memory."""

import os
import resource
import subprocess
import sys

from benchmarks.figures import Figure


def peak_memory(work: str, limit: int) -> Figure:
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Figure(f"Peak memory, {work}", f"{megabytes:,.0f} MB", f"{limit:,} MB", megabytes <= limit)


def resident_megabytes() -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1e3
