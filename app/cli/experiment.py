"""The `experiment` command."""

import sys
from argparse import Namespace

from app.headless import start_offscreen
from model.data.writing import write_table
from model.errors import InputError
from model.experiments.experiment import Record, Setup, record_rows, run_trials
from model.experiments.ready import EXPERIMENTS
from model.files import write_file
from model.words import count, listing, suggestion

from .inputs import Inputs, tell


def _setup(inputs: Inputs, options: Namespace, *, own: bool) -> Setup:
    if not own:
        if inputs.data or inputs.model or options.source:
            takers = [name for name, each in EXPERIMENTS.items() if each.own]
            raise InputError(f"“{options.name}” runs on the samples. Your own files go with {listing(takers)}.")
        return Setup(options.seed, options.quick)
    base = inputs.rules(inputs.model)
    table = inputs.table_for(base, labelled=True) if inputs.data else None
    sources = tuple(inputs.sources())
    if table is not None:
        inputs.tell_if_unsure(table)
        fresh = inputs.seen[inputs.model].unseen(table)
        if len(fresh) < len(table):
            tell(f"Left out: {count(len(table) - len(fresh), 'case')} that the rules were revised on.")
        table = fresh
    return Setup(options.seed, options.quick, table, base, sources)


def run_experiment(inputs: Inputs, options: Namespace) -> None:
    if options.name is None:
        for name, each in EXPERIMENTS.items():
            print(f"{name + ' DATA' * each.own:22}{each.title}. {each.about}")
        return
    if options.name not in EXPERIMENTS:
        hint = suggestion(options.name, EXPERIMENTS) or f" There are {listing(list(EXPERIMENTS), 20)}."
        raise InputError(f"There is no experiment “{options.name}”.{hint}")
    inputs.check_output(".csv", ".xlsx", ".svg", ".png", ".pdf")
    experiment = EXPERIMENTS[options.name]
    trials, records = experiment.trials(_setup(inputs, options, own=experiment.own)), list[Record]()
    for done, more in enumerate(run_trials(trials, options.jobs), start=1):
        records += more
        if sys.stderr.isatty():
            print(f"\r{done} of {len(trials)} trials", end="\n" * (done == len(trials)), file=sys.stderr)
        elif done % max(len(trials) // 10, 1) == 0:
            tell(f"{done} of {len(trials)} trials")
    print(report := experiment.report(records))
    for path in options.output:
        if path.suffix.lower() in (".csv", ".xlsx"):
            write_table(path, record_rows(records))
        else:
            start_offscreen()
            from views.experiments import Stack  # noqa: PLC0415 (loads Qt)
            from views.export import picture_bytes  # noqa: PLC0415

            write_file(path, picture_bytes(Stack(report.plots), path.suffix))
