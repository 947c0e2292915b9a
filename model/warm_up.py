"""Compiling the kernels ahead of their first use."""

from dataclasses import replace

import numpy as np

from .cascade.inputs import encode
from .cascade.pool import Offer
from .cascade.prototyping import learn_prototypes
from .cascade.trainer import CascadeSettings
from .data.table import Column, Role, Table
from .learners import cascade_trainer, rapture_trainer
from .method import Method
from .progress import Progress, unwatched
from .rapture.equations import CaseUpdate
from .rapture.explain import Consultation
from .rapture.measures import Effects
from .rapture.trainer import RaptureSettings
from .rapture.why_not import explain
from .rules.parser import parse_rules


def warm_up(progress: Progress = unwatched) -> None:
    """Use both learners on a toy table. With a full cache this takes a moment, and otherwise some seconds."""
    a, b = np.array([[0.0, 0, 1, 1] * 5, [0.0, 1, 0, 1] * 5])
    inputs = Column("a", a), Column("b", b), Column("n", a + 2 * b)
    table = Table((*inputs, Column("c", (a != b).astype(np.intp), ("p", "q"), role=Role.TARGET)))
    base = parse_rules("if a then q cf 0.5")
    # What the GUI thread runs itself comes first: scoring, and stepping one case.
    rules = rapture_trainer(table, RaptureSettings())
    start = rules.start(base)
    blank = cascade_trainer(table, CascadeSettings()).start().model
    progress(0)
    rules.step_case(start, 1)
    case = Consultation(start.model, table.take(np.array([1])))
    CaseUpdate(case, 0.1).lines(0)
    progress(0)
    Effects(start.model, table).accuracies(0)
    explain(case)
    for method in Method:
        progress(0)
        rules = rapture_trainer(table, RaptureSettings(method=method, max_epochs=30))
        rules.finish(rules.start(base))
        for cases in (table, Table((*inputs, Column("c", a + b, role=Role.TARGET)))):
            _grow(cases, CascadeSettings(method=method, max_recruits=1), progress)
    numbers = encode(blank.inputs, table)
    prototypes = learn_prototypes(blank, numbers, blank.wanted(table.truth(blank.outputs)))[0]
    prototypes.forward(numbers)[1](numbers[:2])
    kbann = cascade_trainer(table, CascadeSettings(rules=base))
    kbann.step(kbann.step(kbann.start()))


def _grow(table: Table, settings: CascadeSettings, progress: Progress) -> None:
    """A cascade, and another to which it is offered."""
    for _ in range(2):
        progress(0)
        grower = cascade_trainer(table, settings)
        cascade = grower.finish(grower.start()).model
        cascade.forward(encode(cascade.inputs, table).astype(float))
        settings = replace(settings, offers=(Offer(cascade),))
