"""Scoring 100,000 cases with the splice rules, beside the same rules in CLIPS."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import clips  # type: ignore[import-not-found, import-untyped, unused-ignore]
import numpy as np

from benchmarks.figures import Figure, cpu_seconds, versus
from model.data.table import Table
from model.rapture.engine import Engine
from model.rapture.network import FINDING, GATE, TERM, Network, Node
from model.rules.syntax import Test
from model.samples import sample_rules, sample_table

CASES = 100_000


def _pattern(node: Node) -> str:
    """Conditions on the case's fact that hold when a finding, or a gate of findings, does."""
    if node.premise is None:
        return "(case)"
    if node.kind == FINDING:
        assert isinstance(node.premise, Test)
        return f"(case ({node.premise.name} {'|'.join(node.premise.values)}))"
    assert node.kind == GATE
    assert node.k == len(node.sources)
    return " ".join(map(_pattern, node.sources))


def _program(network: Network, columns: list[str]) -> Iterator[str]:
    """A CLIPS rule for each rule. Salience fires a term's rules before those that use it."""
    terms = [node for node in network.nodes if node.kind == TERM]
    yield f"(deftemplate case {' '.join(f'(slot {name})' for name in columns)})"
    yield f"(defglobal {' '.join(f'?*{side}{node.index}* = 1.0' for node in terms for side in ('for', 'against'))})"
    for index, (source, target) in enumerate(zip(network.premises, network.conclusions, strict=True)):
        cf = float(network.cf[index])
        doubt = f"?*{'for' if cf >= 0 else 'against'}{target.index}*"
        pattern, strength = ("(case)", f"(max 0 {_cf(source)})") if source.kind == TERM else (_pattern(source), "1")
        action = f"(bind {doubt} (* {doubt} (- 1 (* {abs(cf)} {strength}))))"
        yield f"(defrule r{index} (declare (salience {-target.index})) {pattern} => {action})"
    forget = " ".join(f"(bind ?*{side}{node.index}* 1.0)" for node in terms for side in ("for", "against"))
    slots = " ".join(f"({name} (read cases))" for name in columns)
    scores = ' " " '.join(map(_cf, network.outputs))
    yield f"""(deffunction score (?from ?to ?count) (open ?from cases) (open ?to scores "w")
        (loop-for-count ?count (bind ?case (assert (case {slots}))) (run) (printout scores {scores} crlf)
            (retract ?case) {forget})
        (close))"""


def _cf(term: Node) -> str:
    return f"(- ?*against{term.index}* ?*for{term.index}*)"


def figures() -> Iterator[Figure]:
    splice = sample_table("splice")
    engine = Engine.of(sample_rules("splice", softened=True), splice)
    table = splice.take(np.random.default_rng(0).integers(len(splice), size=CASES))
    used = [table.input(name) for name in sorted(engine.base.columns)]
    environment = clips.Environment()
    for construct in _program(engine.network, [column.name for column in used]):
        environment.build(construct)
    with TemporaryDirectory() as folder:
        cases, scores = Path(folder, "cases"), Path(folder, "scores")
        np.savetxt(cases, np.array([np.array(column.values)[column.codes] for column in used]).T, "%s")
        start = process_time()
        environment.call("score", str(cases), str(scores), CASES)
        theirs = process_time() - start
        np.testing.assert_allclose(engine.predict(table).scores, np.loadtxt(scores).T, atol=1e-9)
    ours = cpu_seconds(lambda: engine.predict(Table(table.columns)))  # A new table, or its findings would be cached.
    yield versus(f"Scoring {CASES:,} cases with the splice rules", ours, "CLIPS", theirs, 100)
