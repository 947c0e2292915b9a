"""The rules that revision proposes: single tests by ID3, and conjunctions as the last resort."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..arrays import Ints, Mask
from ..data.table import Table
from ..events import Event, Kind
from ..rules.printer import print_link, print_premise
from ..rules.syntax import ORDERINGS, Premise, Rejected, Rule, RuleBase, Term, Test, folded, gate, map_tests
from ..words import brief, cases_of, count, listing
from .engine import Engine
from .findings import finding_values, findings_matrix
from .id3 import Candidate, Tests

SMALL_CF = 0.1
STRENGTHS = (0.3, 0.5, 0.7, 0.9, 0.99, 1.0)
NAMED_CASES = 40


def outline(premise: Premise | None, term: Term) -> tuple[Premise | None, Term]:
    """A link without its thresholds, so that a rejected rule does not come back with another number."""

    def without_number(test: Test) -> Test:
        return Test(test.name, test.op[0]) if test.op in ORDERINGS else test

    return folded(premise and map_tests(premise, without_number)), term.key


class Additions:
    """Collects one round of new rules for a network, skipping those it has or that were rejected."""

    def __init__(self, engine: Engine, table: Table, tests: Tests, ids: Iterator[str]) -> None:
        self.engine, self.table, self.tests, self.ids = engine, table, tests, ids
        self.terms = list(engine.network.class_terms.values())
        self.truth = table.truth(engine.classes)
        self.scores, self.choice = engine.propagate(findings_matrix(engine.network, table))
        self.rules: list[Rule] = []
        self.events: list[Event] = []
        base = engine.network.base
        self._present = {rule.meaning for rule in base.rules}
        rejected = (line for line in base.lines if isinstance(line, Rejected))
        self._rejected = {outline(line.premise, engine.network.meant_by(line.conclusion)) for line in rejected}

    @property
    def base(self) -> RuleBase:
        return self.engine.base.adding(self.rules)

    def allowed(self, premise: Premise | None, term: Term) -> bool:
        if (folded(premise), term.key) in self._present:
            return False
        return not self._rejected or outline(premise, term) not in self._rejected

    def add(self, premise: Premise | None, term: Term, cf: float) -> Rule:
        rule = Rule(next(self.ids), premise, term, cf)
        self._present.add(rule.meaning)
        self.rules.append(rule)
        return rule

    def ranked(self, positives: Ints, negatives: Ints, *, unequal: bool = False) -> Iterator[Candidate]:
        weights = np.zeros((2, len(self.truth)))
        weights[0, positives] = weights[1, negatives] = 1
        return self.tests.ranked(*weights, unequal=unequal)

    def missed(self, index: int) -> Ints:
        return np.flatnonzero((self.truth == index) & (self.choice != index))

    def rivals(self, index: int, missed: Ints) -> list[int]:
        """The classes that these cases were put in, or tied with."""
        scores = self.scores[:, missed]
        leading = (scores >= scores.max(axis=0) - 1e-9).any(axis=1)
        return [rival for rival in np.flatnonzero(leading).tolist() if rival != index]

    def report(self, rules: list[Rule], index: int, missed: Ints, detail: str, ranked: list[Candidate]) -> None:
        were = "was" if len(missed) == 1 else "were"
        because = f"{cases_of(len(missed), self.engine.classes[index])} {were} missed"
        if against := [str(rule.conclusion) for rule in rules[1:] if rule.cf < 0]:
            detail += f" It also counts against {listing(against)}."
        self.events.append(
            Event(
                Kind.ADDED,
                f"Added: {print_link(rules[0])}, because {because}.",
                detail,
                tuple(rule.id for rule in rules),
                self.table.case_names(missed[:NAMED_CASES]),
                ranked[0].gain if ranked else None,
                tuple((print_premise(each.test), each.gain) for each in ranked[1:]),
            )
        )


def add_always_rules(new: Additions) -> None:
    """Give each class without rules a visible starting belief: the median CF of the classes that have some."""
    outputs = new.engine.network.outputs
    ruled = [index for index, node in enumerate(outputs) if node.rules]
    start = round(float(np.median(new.scores[ruled].max(axis=0))), 4) if ruled else 0.5 * (len(outputs) == 1)
    for node, term in zip(outputs, new.terms, strict=True):
        if not node.rules and new.allowed(None, term):
            new.add(None, term, min(max(start, 0.0), 0.9))
    if new.rules:
        names = listing([str(rule.conclusion) for rule in new.rules], 3)
        text = f"Added a starting belief of {brief(new.rules[0].cf)} in {names}, which no rule concluded."
        detail = "An “always” rule holds for every case, and is trained like any other."
        new.events.append(Event(Kind.ADDED, text, detail, tuple(rule.id for rule in new.rules)))


def add_base_rates(new: Additions) -> None:
    """Give each class that lacks one an `always` rule at 0, with which training can favour it or hold it back."""
    if ids := tuple(new.add(None, term, 0.0).id for term in new.terms if new.allowed(None, term)):
        text = f"Added {count(len(ids), '“always” rule')} at 0, so that each class can find its own starting belief."
        new.events.append(Event(Kind.ADDED, text, "They hold for every case, and are trained like any other.", ids))


def add_by_id3(new: Additions) -> None:
    """For each class, link the test that best tells its missed cases from the classes they were put in."""
    for index, term in enumerate(new.terms):
        if not (missed := new.missed(index)).size:
            continue
        rivals = new.rivals(index, missed)
        others = np.flatnonzero(np.isin(new.truth, rivals))
        if not others.size:
            others = np.flatnonzero(new.truth != index)
        usable = (each for each in new.ranked(missed, others) if new.allowed(each.test, term))
        if not (ranked := list(islice(usable, 4))):
            continue
        best = ranked[0]
        rules = [new.add(best.test, term, SMALL_CF)]
        # A tie among many classes names no real rival.
        opposed = rivals if len(rivals) == 1 else [rival for rival in rivals if (new.choice[missed] == rival).any()]
        rules += [new.add(best.test, new.terms[r], -SMALL_CF) for r in opposed if new.allowed(best.test, new.terms[r])]
        names = listing([new.engine.classes[rival] for rival in rivals], 3)
        detail = f"It holds for {brief(best.positives, 1)} of them, and for {brief(best.negatives, 1)} of "
        new.report(rules, index, missed, f"{detail}the {count(len(others), 'case')} of {names}.", ranked)


def conjunction(tests: list[Premise]) -> Premise:
    """All of `tests`, without a threshold that a later one tightened."""
    tightest = {(t.name, t.op) if isinstance(t, Test) and t.op in ORDERINGS else t: t for t in tests}
    return gate(len(tightest), tightest.values())


def _conjoin(new: Additions, term: Term, wanted: Ints, others: Ints) -> dict[Premise, tuple[Candidate, Mask]]:
    """Conjoin tests by information gain until none of `others` match. Gives each test with the cases that pass."""
    steps: dict[Premise, tuple[Candidate, Mask]] = {}
    matching = others
    while matching.size:
        for step in new.ranked(wanted, matching, unequal=True):
            passing = finding_values(step.test, new.table) > new.engine.network.base.threshold
            left = matching[passing[matching]]
            if (
                passing[wanted].any()
                and len(left) < len(matching)
                and (left.size or new.allowed(conjunction([*steps, step.test]), term))
            ):
                steps[step.test], wanted, matching = (step, passing), wanted[passing[wanted]], left
                break
        else:  # No test has any gain, as in parity. One case alone can still be told apart.
            if len(wanted) == 1:
                return {}
            wanted = wanted[:1]
    for test in list(steps):  # Later tests may have made an earlier one needless.
        rest = {other: each for other, each in steps.items() if other != test}
        if (
            rest
            and not np.all([passing[others] for _, passing in rest.values()], axis=0).any()
            and new.allowed(conjunction(list(rest)), term)
        ):
            steps = rest
    return steps


def add_conjunctions(new: Additions) -> None:
    """For missed cases, add rules that match no case of another class, strong enough to win them."""
    scores = new.scores
    torn = np.concatenate([np.empty(0, np.intp), *new.table.contradictions()])
    for index, term in enumerate(new.terms):
        left, others = np.setdiff1d(new.missed(index), torn), np.flatnonzero(new.truth != index)
        quota = 1 + len(left) // 8
        while left.size and quota:
            if not (steps := _conjoin(new, term, left, others)):
                left = left[1:]
                continue
            premise = conjunction(list(steps))
            covered = left[np.all([passing[left] for _, passing in steps.values()], axis=0)]
            own, lead = scores[index, covered], scores[:, covered].max(axis=0)
            needed = float(((lead - own) / np.maximum(1 - np.maximum(own, 0), 1e-9)).max())
            cf = next((strength for strength in STRENGTHS if strength > needed), 1.0)
            rules = [new.add(premise, term, cf)]
            rivals = (scores[:, covered] >= own - 1e-9).any(axis=1)
            opposed = [new.terms[rival] for rival in np.flatnonzero(rivals) if rival != index]
            if (new.choice[covered] >= 0).any() or lead.max() > 0:
                rules += [new.add(premise, r, -cf) for r in opposed if new.allowed(premise, r)]
            detail = "No single test helped, so tests were joined until no case of another class matched."
            new.report(rules, index, covered, detail, [step for step, _ in steps.values()][:1])
            left, quota = np.setdiff1d(left, covered), quota - 1
