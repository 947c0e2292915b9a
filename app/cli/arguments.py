"""The commands and their options."""

import argparse
from pathlib import Path

from model.method import Method

COMMANDS = {
    "check": "find faults in rules, alone or against cases",
    "revise": "revise rules against cases (RAPTURE)",
    "grow": "grow a cascade (KBCC)",
    "predict": "answer cases, as CSV",
    "evaluate": "score a model on labelled cases",
    "explain": "say how one case was answered, and why not otherwise",
    "render": "draw a model as SVG, PNG or PDF",
    "experiment": "rerun one of the papers' experiments, or one on your own files",
}


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from 0 up")
    return int(text)


def _pair(text: str) -> tuple[str, str]:
    label, mark, conclusion = text.rpartition("=")
    if not (mark and label.strip() and conclusion.strip()):
        raise argparse.ArgumentTypeError(f"“{text}” is not LABEL=CONCLUSION")
    return label, conclusion.strip()


def _table_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the cases (detected unless given)")
    group.add_argument("--target", metavar="COLUMN", help="the class column")
    for flag, what in (
        ("label", "a column that names the cases"),
        ("ignore", "a column not to learn from"),
        ("use", "a column to learn from, although it looks like names or row numbers"),
        ("numeric", "a column of numbers"),
        ("category", "a column of categories"),
    ):
        group.add_argument(f"--{flag}", metavar="COLUMN", action="append", default=[], help=what)
    group.add_argument(
        "--missing", metavar="TEXT", action="append", default=[], help="a further mark for a missing cell"
    )
    group.add_argument("--header", metavar="LINE", type=_whole, help="the header's line, or 0 for none")
    group.add_argument("--sheet", help="the sheet of a workbook")
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    group.add_argument("--sequence-start", metavar="N", type=int, help="the position of a DNA sequence's first base")
    mapping = "give a label the name of a conclusion; for the label -, write --map=-=NAME"
    group.add_argument("--map", metavar="LABEL=CONCLUSION", type=_pair, action="append", default=[], help=mapping)


def _rule_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading rules")
    group.add_argument("--soften", action="store_true", help="turn logical rules into evidence that adds up")
    group.add_argument("--scale", type=int, choices=[1, 100], default=1, help="the scale of the CFs")
    group.add_argument("--classes-in", choices=["rows", "columns"], help="where a CF matrix has its classes")


def _training_options(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=output)
    parser.add_argument(
        "--method", type=Method, choices=list(Method), default=Method.REGULARIZED, help="default: regularized"
    )
    parser.add_argument("--seed", type=_whole, default=0, metavar="N")


def command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="priorbench",
        usage="priorbench [FILE...]\n       priorbench COMMAND ...",
        description="Learn from prior knowledge. Without a command, the window opens with the files given.",
    )
    commands = parser.add_subparsers(dest="command", title="commands", metavar="", prog="priorbench")
    of = {name: commands.add_parser(name, help=text, description=text) for name, text in COMMANDS.items()}
    for name in ("predict", "evaluate", "render"):
        of[name].add_argument("model", type=Path, metavar="MODEL", help="a .rules or .cascade file")
    for name in ("check", "explain"):
        of[name].add_argument("model", type=Path, metavar="RULES")
    for name in ("revise", "grow", "predict", "evaluate", "explain", "check"):
        of[name].add_argument("data", type=Path, metavar="DATA", nargs="?" if name == "check" else None)
    _training_options(of["revise"], "OUT.rules")
    of["revise"].add_argument("--rules", dest="model", type=Path, metavar="RULES", help="default: start from none")
    of["revise"].add_argument("--no-upstart", action="store_true", help="with --method paper, add no hidden terms")
    _training_options(of["grow"], "OUT.cascade")
    of["grow"].add_argument("--recruits", type=_whole, default=15, metavar="N", help="at most this many (default: 15)")
    for name in ("grow", "experiment"):
        of[name].add_argument(
            "--source", type=Path, action="append", default=[], metavar="MODEL", help="offer this model"
        )
    of["predict"].add_argument("-o", "--output", type=Path, metavar="OUT.csv|xlsx", help="default: standard output")
    of["evaluate"].add_argument("--json", action="store_true")
    of["explain"].add_argument("--row", type=_whole, required=True, metavar="N", help="the case, counting from 1")
    of["explain"].add_argument(
        "--why-not", default="", metavar="CLASS", help="default: the true class, or the runner-up"
    )
    of["render"].add_argument("-o", "--output", type=Path, required=True, metavar="OUT.svg|png|pdf")
    _experiment_options(of["experiment"])
    for name, each in of.items():
        if name != "render":
            _table_options(each)
        _rule_options(each)
    return parser


def _experiment_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", nargs="?", help="without it, the experiments are listed")
    parser.add_argument(
        "data", type=Path, metavar="DATA", nargs="?", help="your own cases, for the experiments that take them"
    )
    parser.add_argument("--rules", dest="model", type=Path, metavar="RULES", help="your own rules")
    parser.add_argument("--quick", action="store_true", help="fewer trials, for a first look")
    parser.add_argument("--seed", type=_whole, default=0, metavar="N")
    parser.add_argument("--jobs", type=_whole, default=0, metavar="N", help="worker processes (default: one per core)")
    parser.add_argument("-o", "--output", type=Path, action="append", default=[], metavar="OUT.csv|xlsx|svg|png|pdf")
