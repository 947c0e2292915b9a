"""The files that a command names, read with its options."""

import sys
from argparse import Namespace
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from model.cascade.file import read_cascade
from model.cascade.network import Cascade, Source
from model.cascade.rule_source import RuleSource
from model.data.cells import Type
from model.data.formats import read_sheets
from model.data.reading import ReadOptions, interpret
from model.data.roles import Expected
from model.data.seen import UNSURE, Seen
from model.data.sheets import Sheet, headings
from model.data.table import Role, Table
from model.errors import InputError, RuleError, in_file
from model.rapture.check import name_problems
from model.rapture.engine import Engine
from model.rules.reading import RuleOptions, expected_by, read_rules
from model.rules.soften import soften
from model.rules.syntax import RuleBase


def tell(text: object) -> None:
    print(text, file=sys.stderr)


class Inputs:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.data: Path | None = getattr(options, "data", None)
        self.model: Path | None = getattr(options, "model", None)
        self.seen: dict[Path | None, Seen] = defaultdict(Seen)  # what each model that was read has been trained on

    def check_output(self, *suffixes: str) -> None:
        """Refuse, before any work is done, an output that is an input or that cannot be written."""
        given = getattr(self.options, "output", None) or []
        inputs = [path for path in (self.data, self.model, *getattr(self.options, "source", ())) if path]
        for output in given if isinstance(given, list) else [given]:
            if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
                raise InputError("This is also an input. Write to another file.", file=str(output))
            if output.suffix.lower() not in suffixes:
                raise InputError(f"The name must end in {' or '.join(suffixes)}.", file=str(output))
            if not output.parent.is_dir():
                raise InputError("Cannot be written: its folder does not exist.", file=str(output))

    @cached_property
    def _sheets(self) -> list[Sheet]:
        return read_sheets(self.data) if self.data else []

    def rules(self, path: Path | None) -> RuleBase:
        if path is None:
            return RuleBase()
        if path.suffix.lower() == ".cascade":
            raise InputError("This is a cascade, and rules are needed here.", file=str(path))
        imported = read_rules(path, RuleOptions(self.options.scale, self.options.classes_in), headings(self._sheets))
        self.seen[path] = imported.seen
        for note in imported.notes:
            tell(f"{path}: {note}")
        return soften(imported.base) if self.options.soften else imported.base

    def any_model(self, path: Path | None) -> RuleBase | Cascade:
        if not (path and path.suffix.lower() == ".cascade"):
            return self.rules(path)
        cascade = read_cascade(path)
        self.seen[path] = cascade.seen
        return cascade

    def tell_if_unsure(self, table: Table) -> None:
        for path, seen in self.seen.items():
            if seen.unsure(table):
                tell(f"{path}: {UNSURE}")

    def sources(self) -> list[Source]:
        found: list[Source] = []
        for path in self.options.source:
            model = self.any_model(path)
            with in_file(path):
                found.append(
                    replace(model, name=path.stem)
                    if isinstance(model, Cascade)
                    else RuleSource(Engine.of(model), path.stem, seen=self.seen[path])
                )
        return found

    def table(self, expected: Expected) -> Table:
        given = self.options
        roles = dict.fromkeys(given.use, Role.INPUT) | dict.fromkeys(given.label, Role.LABEL)
        roles |= dict.fromkeys(given.ignore, Role.IGNORED) | ({given.target: Role.TARGET} if given.target else {})
        types = dict.fromkeys(given.numeric, Type.NUMBER) | dict.fromkeys(given.category, Type.CATEGORY)
        options = ReadOptions(
            given.sheet,
            given.header,
            roles,
            types,
            tuple(given.missing),
            given.decimal,
            given.sequence_start,
            dict(given.map),
        )
        assert self.data is not None
        with in_file(self.data):
            reading = interpret(self._sheets, options, expected, self.data.stem)
        for note in reading.notes:
            tell(f"{self.data}: {note}")
        return reading.table

    def table_for(self, model: RuleBase | Cascade, *, labelled: bool) -> Table:
        """The cases, read as `model` needs them. Rules that do not fit them are refused."""
        if isinstance(model, Cascade):
            return self.table(model.expected(labelled=labelled))
        table = self.table(expected_by(model, labelled=labelled))
        for problem in name_problems(model, table if labelled else table.unlabelled):
            if problem.error:
                raise RuleError(problem.text, line=problem.rule.line if problem.rule else 0, file=str(self.model))
            if labelled:
                tell(f"{self.model}: {problem}")
        return table
