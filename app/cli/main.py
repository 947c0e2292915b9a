"""From arguments to a command or the window, and from bad input to exit code 2."""

import io
import os
import sys
from pathlib import Path

from model.errors import InputError
from model.words import suggestion

from .arguments import COMMANDS, command_parser


def _run(arguments: list[str]) -> int:
    # Imports wait until they are needed, so that the window never loads a command, nor a command the window.
    if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        options = command_parser().parse_args(arguments)
        from . import commands  # noqa: PLC0415

        return commands.run(options)
    for name in arguments:
        if not Path(name).exists():
            raise InputError(f"There is no such file or command.{suggestion(name, COMMANDS)}", file=name)
    from app.launch import launch  # noqa: PLC0415

    return launch([Path(name) for name in arguments])


def main(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _run(arguments)
    except InputError as error:
        print(f"priorbench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
