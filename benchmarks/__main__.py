"""python -m benchmarks [PART...]"""

import argparse
import platform
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module

from benchmarks.figures import HEADING, Figure

WINDOW = ("start", "samples", "rules", "cases", "history")
PARTS = ("fann", "jax", "clips", *WINDOW, "shapes")


def _figures(part: str, minutes: float) -> Iterator[Figure]:
    if part in WINDOW[1:]:
        scene = getattr(import_module("benchmarks.window"), part)
        yield from scene(minutes) if part == "history" else scene()
    else:
        yield from import_module(f"benchmarks.{'' if part in ('start', 'shapes') else 'against_'}{part}").figures()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time priorbench beside its peers.")
    about = f"any of {', '.join(PARTS)}, or window for those from start to history (default: all)"
    parser.add_argument("parts", nargs="*", metavar="PART", help=about)
    parser.add_argument("--minutes", type=float, default=1, help="of training in the part history (default: 1)")
    parser.add_argument("--here", action="store_true", help="run one part in this process, as a profiler needs")
    arguments = parser.parse_args()
    parts = [part for name in arguments.parts or PARTS for part in (WINDOW if name == "window" else [name])]
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if not arguments.here:  # A process for each part, so that no part's threads or memory count against another.
        print(f"{platform.platform()}, Python {platform.python_version()}\n\n{HEADING}", flush=True)
        command = [sys.executable, "-m", "benchmarks", "--minutes", str(arguments.minutes), "--here"]
        sys.exit(max([subprocess.call([*command, part]) != 0 for part in parts]))
    if len(parts) > 1:
        parser.error("--here takes one part")
    try:
        for figure in _figures(parts[0], arguments.minutes):
            print(figure, flush=True)
    except ModuleNotFoundError as error:
        print(f"| {parts[0]} | skipped: {error} | | | |", flush=True)


if __name__ == "__main__":
    main()
