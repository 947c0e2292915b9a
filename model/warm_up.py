"""Compiling the kernels ahead of their first use."""

import numpy as np

from .cascade.inputs import encode
from .cascade.pool import Offer
from .cascade.trainer import CascadeSettings
from .data.table import Column, Role, Table
from .learners import cascade_trainer, rapture_trainer
from .method import Method
from .progress import Progress, unwatched
from .rapture.explain import Consultation
from .rapture.trainer import RaptureSettings
from .rapture.why_not import explain
from .rules.parser import parse_rules


def warm_up(progress: Progress = unwatched) -> None:
    """Train both learners on a toy table. With a full cache this takes a moment, and otherwise some seconds."""
    a, b = np.array([[0.0, 0, 1, 1] * 5, [0.0, 1, 0, 1] * 5])
    table = Table((Column("a", a), Column("b", b), Column("c", (a != b).astype(np.intp), ("p", "q"), role=Role.TARGET)))
    for method in Method:
        rules = rapture_trainer(table, RaptureSettings(method=method, max_epochs=2))
        engine = rules.finish(rules.start(parse_rules("if a then q cf 0.5"))).model
        progress(0)
        explain(Consultation(engine, table.take(np.array([0]))))
        offers: tuple[Offer, ...] = ()
        for _ in range(2):
            progress(0)
            grower = cascade_trainer(table, CascadeSettings(method=method, max_recruits=1, offers=offers))
            cascade = grower.finish(grower.start()).model
            cascade.forward(encode(cascade.inputs, table).astype(float))
            offers = (Offer(cascade),)
