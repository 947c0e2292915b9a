"""python -m benchmarks [PART...]"""

import argparse
import platform
import subprocess
import sys
from importlib import import_module

from benchmarks.figures import HEADING

PARTS = ("fann", "jax", "clips", "window", "shapes")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time priorbench beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--here", action="store_true", help="run in this process, as a profiler needs")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    parts = arguments.parts or PARTS
    if not arguments.here:  # A process for each part, so that no peer's threads or memory count against another.
        print(f"{platform.platform()}, Python {platform.python_version()}\n\n{HEADING}", flush=True)
        sys.exit(max([subprocess.call([sys.executable, "-m", "benchmarks", "--here", part]) != 0 for part in parts]))
    for part in parts:
        try:
            module = import_module(f"benchmarks.{'' if part in ('window', 'shapes') else 'against_'}{part}")
        except ModuleNotFoundError as error:
            print(f"| {part} | skipped: {error} | | | |", flush=True)
            continue
        for figure in module.figures():
            print(figure, flush=True)


if __name__ == "__main__":
    main()
