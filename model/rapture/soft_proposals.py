"""Proposing soft thresholds. Information gain is blind to them, so each is judged by one Newton step."""

import numpy as np

from ..arrays import Floats
from ..progress import checked
from .adding import Additions
from .findings import findings_matrix
from .objective import Objective
from .prices import Prices
from .proposals import Opening, Proposal


def propose_soft(new: Additions, objective: Objective, probabilities: Floats, prices: Prices) -> list[Proposal]:
    """The most promising for each class, given that its other CFs make way. Columns often say nearly the same."""
    soft, network, sharpness = new.tests.soft, new.engine.network, objective.tuning.sharpness
    if not soft.tests:
        return []
    nodes = np.array([node.index for node in network.premises], np.intp)
    premises = np.maximum(new.engine.propagate(findings_matrix(network, new.table), nodes)[0], 0).astype(np.float32)
    own = probabilities[new.truth, np.arange(len(new.truth))]
    believed = own / (own + objective.tuning.noise / len(probabilities))  # that a label is right
    slopes = soft.values @ (
        ((new.truth == np.arange(len(probabilities))[:, None]) - probabilities) * believed
    ).T.astype(np.float32)
    doubts = (probabilities * (1 - probabilities)).astype(np.float32)
    curvatures = np.square(soft.values) @ doubts.T + 2 * soft.stiffness[:, None] / sharpness**2
    found, pair = [], len(network.outputs) == 2  # Of two classes, a rule for one is a rule against the other.
    for index, node in enumerate(checked(network.outputs)):
        rules = [rule for each in (network.outputs if pair else [node]) for rule in each.rules if objective.free[rule]]
        present = premises[rules] * np.array([1 if rule in node.rules else -1 for rule in rules], np.float32)[:, None]
        weighted = present * doubts[index]
        shared = weighted @ soft.values.T
        among = weighted @ present.T + np.diag(2 * objective.stiffness[rules] / sharpness**2 + 1e-3)
        makeup = np.linalg.solve(among, shared)  # how the present rules come closest to each test
        left = np.maximum(curvatures[:, index] - (shared * makeup).sum(axis=0), 2 * soft.stiffness / sharpness**2)
        steps = slopes[:, index] / left
        falls = steps * slopes[:, index] / 2
        for best in np.argsort(-falls, kind="stable").tolist():
            test, cf, others = soft.tests[best], float(steps[best]) / sharpness, np.zeros(len(network.cf))
            if not falls[best] > prices.to_add(test) / 2:
                break
            if (cf > 0 or not pair) and all(
                new.allowed(test, term) for term in (new.terms if pair else [new.terms[index]])
            ):
                others[rules] = -makeup[:, best]
                promise, opening = falls[best] - prices.to_add(test), Opening(cf, falls[best], others)
                found.append(Proposal(test, index, 1 if cf > 0 else -1, None, promise, [], opening))
                break
    return found
