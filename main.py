"""Start priorbench: the window, or one of its commands."""

import sys
from pathlib import Path


def run() -> None:
    # Installed, this file is priorbench.main, and `app`, `views` and `model` lie beside it.
    sys.path.insert(0, str(Path(__file__).parent))
    from app.cli.main import main  # noqa: PLC0415

    sys.exit(main(sys.argv[1:]))


if __name__ == "__main__":
    run()
