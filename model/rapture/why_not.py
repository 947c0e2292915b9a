"""WHY NOT: what held a class back, and the least that would have to change for it to win."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Floats, Ints
from ..data.table import Table
from ..progress import checked
from ..rules.printer import print_link
from ..rules.syntax import tests_in
from ..words import as_number, brief, fold, listing
from . import kernels
from .explain import Consultation, figure
from .findings import finding_values
from .network import FINDING, GATE, NOT, Node
from .questions import answer_column, questions

MOST_CHANGES = 8
MOST_CELLS = 4_000_000  # of the trial cases at one depth of the search; all are tried where they fit
MOST_RULES = 150  # whose CFs are tried, by their pull on the result


@dataclass(frozen=True)
class Answer:
    """Another answer for one column, and the values that it gives that column's findings."""

    column: str
    text: str
    nodes: Ints
    values: Floats
    distance: float


class Alternatives:
    """The other answers that a case could have had, and what would follow."""

    def __init__(self, consultation: Consultation, table: Table | None = None) -> None:
        self.seen, self.engine = consultation, consultation.engine
        nodes: dict[str, list[Node]] = {}
        for node in consultation.network.findings:
            for test in tests_in(node.premise):
                nodes.setdefault(fold(test.name), []).append(node)
        self.answers: list[Answer] = []
        for question in checked(questions(consultation.network.base, table)):
            own = nodes[fold(question.column)]
            now = as_number(consultation.case.input(question.column).text(0))
            trials = Table((answer_column(question.column, list(question.options)),))
            values = np.array([finding_values(node.premise, trials) for node in own]).reshape(len(own), -1)
            rows = np.array([node.index for node in own])
            distinct = {consultation.findings[rows, 0].tobytes()}
            nearness = [abs((as_number(text) or 0) - now) if now is not None else 0 for text in question.options]
            for option in np.argsort(nearness, kind="stable"):
                if (key := values[:, option].tobytes()) not in distinct:
                    distinct.add(key)
                    distance = float(np.abs(values[:, option] - consultation.findings[rows, 0]).max())
                    self.answers.append(
                        Answer(question.column, question.options[option], rows, values[:, option], distance)
                    )

    def _outcomes(self, trials: list[tuple[int, ...]]) -> tuple[Floats, Ints]:
        findings = np.repeat(self.seen.findings, len(trials), axis=1)
        users: dict[int, list[int]] = {}
        for case, trial in enumerate(trials):
            for answer in trial:
                users.setdefault(answer, []).append(case)
        for answer, cases in checked(users.items()):
            findings[np.ix_(self.answers[answer].nodes, np.array(cases))] = self.answers[answer].values[:, None]
        return self.engine.propagate(findings)

    def fewest_changes(self, wanted: int) -> list[Answer]:
        """Breadth first. Where a depth has too many trials, it goes on from those that came closest."""
        frontier: list[tuple[int, ...]] = [()]
        most = max(min(MOST_CELLS // max(len(self.seen.findings), 1), 8000), len(self.answers))
        for _ in range(MOST_CHANGES):
            longer = (
                tuple(sorted((*trial, index)))
                for trial in frontier
                for taken in [{self.answers[other].column for other in trial}]
                for index, answer in enumerate(self.answers)
                if answer.column not in taken
            )
            if not (trials := list(dict.fromkeys(checked(islice(longer, most))))):
                break
            scores, choice = self._outcomes(trials)
            if winning := [trials[case] for case in np.flatnonzero(choice == wanted)]:
                best = min(winning, key=lambda trial: sum(self.answers[index].distance for index in trial))
                return [self.answers[index] for index in best]
            margin = scores[wanted] - np.delete(scores, wanted, axis=0).max(axis=0, initial=-1)
            frontier = [trials[case] for case in np.argsort(-margin, kind="stable")]
        return []

    def best_question(self) -> str:
        """The unanswered finding that could change the result most, in words."""
        unknown = [i for i, answer in enumerate(self.answers) if not self.seen.case.input(answer.column).text(0)]
        if not unknown or not self.engine.classes:
            return ""
        scores, choice = self._outcomes([(index,) for index in unknown])
        moves = scores - self.seen.values[self.engine.network.wiring.outputs, None]
        flips = (choice != self.seen.choice) & (choice >= 0)
        best = int(np.argmax(2 * flips + np.abs(moves).max(axis=0)))
        answer, moved = self.answers[unknown[best]], int(np.abs(moves[:, best]).argmax())
        if not moves.any():
            return "No single unanswered finding would change anything."
        effect = f"would move {self.engine.classes[moved]} to {figure(scores[moved, best])}"
        if flips[best]:
            effect = f"would make it {self.engine.classes[choice[best]]}"
        return f"Ask about “{answer.column}” next: the answer “{answer.text}” {effect}."


def smallest_cf_change(seen: Consultation, wanted: int) -> tuple[int, float] | None:
    """The rule and its new CF, to two decimals."""
    engine, wiring = seen.engine, seen.network.wiring
    delta = np.where(np.arange(len(engine.classes)) == wanted, 1.0, -1.0)[:, None]
    pull = np.abs(kernels.backpropagate(wiring, engine.cf, seen.findings, delta, 0)[0])
    fired = [rule for rule in np.argsort(-pull) if seen.value(seen.network.premises[rule]) > wiring.threshold]
    settings, best = np.linspace(-1, 1, 201).round(2), None
    reach = 2.1
    for rule in checked(fired[:MOST_RULES]):
        near = settings[np.abs(settings - engine.cf[rule]) < reach]
        winning = near[kernels.sweep(wiring, engine.cf, rule, near, seen.findings, np.array([wanted])) > 0]
        if winning.size:
            cf = float(winning[np.abs(winning - engine.cf[rule]).argmin()])
            best, reach = (int(rule), cf), abs(cf - engine.cf[rule]) - 1e-9
    return best


def _limit(seen: Consultation, node: Node) -> str:
    """The finding at the bottom of a weak premise."""
    for _ in seen.network.nodes:
        if node.kind == FINDING:
            return seen.finding(node) if node.premise else "it is weak"
        if node.kind == NOT:
            return f"{node.sources[0].label} is shown, with CF {figure(seen.value(node.sources[0]))}"
        if node.kind == GATE:
            node = next(source for source in node.sources if seen.value(source) == seen.value(node))
        elif (rule := _most_missed(seen, node)) is not None:
            node = seen.network.premises[rule]
        else:
            break
    return f"{node.label} only reaches {figure(seen.value(node))}"


def _most_missed(seen: Consultation, node: Node) -> int | None:
    """The rule for `node` that fell furthest short of its CF."""
    shortfall = {rule: seen.engine.cf[rule] - seen.evidence(rule) for rule in node.rules if seen.engine.cf[rule] > 0}
    rule = max(shortfall, key=lambda rule: shortfall[rule], default=None)
    return rule if rule is not None and shortfall[rule] > 0 else None


def held_back(seen: Consultation, wanted: int) -> list[str]:
    node, rules = seen.network.outputs[wanted], seen.network.base.rules
    reasons = []
    if (rule := _most_missed(seen, node)) is not None:
        premise = seen.network.premises[rule]
        how = f"had a premise of only {figure(seen.value(premise))}" if seen.evidence(rule) else "did not fire"
        reasons.append(f"{rules[rule].id}, {print_link(rules[rule])}, {how}: {_limit(seen, premise)}.")
    if (rule := min(node.rules, key=seen.evidence, default=None)) is not None and seen.evidence(rule) < 0:
        reasons.append(
            f"{rules[rule].id}, {print_link(rules[rule])}, counts against it with {figure(seen.evidence(rule))}."
        )
    if not reasons:
        reasons.append(
            f"Its rules gave all they can: {figure(seen.value(node))}." if node.rules else "No rule concludes it."
        )
    return reasons


def why_not(seen: Consultation, wanted: int, alternatives: Alternatives) -> list[str]:
    lines = held_back(seen, wanted)
    if answers := alternatives.fewest_changes(wanted):
        lines.append(
            f"It would win if {listing([f'{each.column} were {each.text}' for each in answers], MOST_CHANGES)}."
        )
    else:
        lines.append(f"No change of up to {MOST_CHANGES} findings was found that makes it win.")
    if change := smallest_cf_change(seen, wanted):
        rule = seen.network.base.rules[change[0]]
        cfs = f"{brief(change[1])} instead of {figure(seen.engine.cf[change[0]])}"
        lines.append(f"It would win if {rule.id}, {print_link(rule)}, had CF {cfs}.")
    else:
        lines.append("No change of a single CF makes it win.")
    return lines


@dataclass(frozen=True)
class Explanation:
    """All that a consultation says. The window and the command line show the same."""

    consultation: Consultation
    actual: str  # the case's own class, if known
    rival: int | None  # the class that WHY NOT is about
    why_not: list[str]
    question: str


def explain(seen: Consultation, table: Table | None = None, about: str = "") -> Explanation:
    """WHY NOT is about the class `about`, or else the true class if it lost, or else the runner-up."""
    classes = seen.engine.classes
    actual = seen.case.labels.text(0) if seen.case.target else ""
    losers = [classes.index(name) for name, _ in seen.ranking if classes.index(name) != seen.choice]
    asked = [index for name in (about, actual) for index in losers if fold(classes[index]) == fold(name)]
    rival = next(iter(asked + losers), None)
    alternatives = Alternatives(seen, table)
    lines = [] if rival is None else why_not(seen, rival, alternatives)
    return Explanation(seen, actual, rival, lines, alternatives.best_question())
