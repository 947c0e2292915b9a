"""The paper's equations 1 to 3, with one case's numbers in them."""

import numpy as np

from . import kernels
from .explain import Consultation, figure
from .network import GATE, NOT, TERM, Node


class CaseUpdate:
    """What CFBP does with one labelled case."""

    def __init__(self, seen: Consultation, rate: float) -> None:
        self.seen, self.rate, self.network = seen, rate, seen.network
        self.truth = int(seen.case.truth(seen.engine.classes)[0])
        self.wrong = seen.choice != self.truth
        outputs = enumerate(self.network.outputs)
        self._errors = {
            node: kernels.output_error(seen.value(node), i == self.truth) * self.wrong for i, node in outputs
        }
        delta = np.array(list(self._errors.values()))[:, None]
        slopes, deltas = kernels.backpropagate(
            self.network.wiring, seen.engine.cf, seen.findings, delta, len(seen.values)
        )
        self.steps, self.deltas = rate * slopes, deltas[:, 0]

    def _others(self, rule: int) -> float:
        """The factor (1 ± Σ): how much room the other evidence of the same sign leaves."""
        node, cf = self.network.conclusions[rule], self.seen.engine.cf
        doubts = [1.0, 1.0]
        for other in node.rules:
            doubts[int(cf[other] < 0)] *= 1 - abs(self.seen.evidence(other))
        same = [
            1 - abs(self.seen.evidence(other))
            for other in node.rules
            if other != rule and (cf[other] < 0) == (cf[rule] < 0)
        ]
        return (
            float(np.prod(same))
            * kernels.combine_slopes(doubts[0], doubts[1], self.network.base.emycin)[int(cf[rule] < 0)]
        )

    def _delta_lines(self, node: Node) -> list[str]:
        delta, value, lines = figure(self.deltas[node.index]), self.seen.value(node), []
        if node in self._errors:
            target = int(self.network.outputs[self.truth] is node) if self.truth >= 0 else 0
            sum_ = (
                f"t − o = {target} − {figure(value)}"
                if target or value > 0
                else "0, for a wrong class that is not above 0"
            )
            lines.append(f"Equation 2: δ({node.label}) = {sum_} = {figure(self._errors[node])}")
        parts = []
        for user in dict.fromkeys(self.network.users[node]):
            if user.kind == TERM and value > self.network.base.threshold:
                rules = [rule for rule, source in zip(user.rules, user.sources, strict=True) if source is node]
                factors = [(self.deltas[user.index], self.seen.engine.cf[rule], self._others(rule)) for rule in rules]
                parts += [" × ".join(map(figure, each)) for each in factors]
            elif (
                user.kind == GATE
                and next(s for s in user.sources if self.seen.value(s) == self.seen.value(user)) is node
            ):
                parts.append(f"{figure(self.deltas[user.index])} through {user.label}")
            elif user.kind == NOT and value > 0:
                parts.append(f"{figure(-self.deltas[user.index])} through NOT")
        if self.network.users[node]:
            own = [figure(self._errors[node])] if node in self._errors else []
            lines.append(
                f"Equation 3: δ({node.label}) = Σ δ × w × (1 ± Σ) = {' + '.join(own + parts) or '0'} = {delta}"
            )
        return lines

    def lines(self, rule: int) -> list[str]:
        if not self.wrong:
            return ["The case is already right, so no error flows back."]
        node, premise = self.network.conclusions[rule], self.seen.value(self.network.premises[rule])
        fired = premise * (premise > self.network.base.threshold)
        factors = " × ".join(map(figure, (self.rate, self.deltas[node.index], fired, self._others(rule))))
        lines = [
            *self._delta_lines(node),
            f"Equation 1: Δw = η × δ × o × (1 ± Σ) = {factors} = {figure(self.steps[rule])}",
        ]
        cf = float(self.seen.engine.cf[rule])
        if self.network.base.rules[rule].locked:
            return [*lines, "The rule is locked, so its CF stays."]
        limit = max(kernels.LIMIT, abs(cf))
        after = float(np.clip(cf + self.steps[rule], -limit, limit))
        return [*lines, f"The CF goes from {figure(cf)} to {figure(after)}{', its limit' * (abs(after) == limit)}."]
