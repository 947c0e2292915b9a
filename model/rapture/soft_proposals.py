"""Proposing soft thresholds. Information gain is blind to them, so each is judged by one Newton step."""

import numpy as np

from ..arrays import Floats
from ..progress import checked
from .adding import Additions
from .findings import findings_matrix
from .objective import Objective
from .prices import Prices
from .proposals import Opening, Proposal


def _newton(
    values: Floats, present: Floats, doubt: Floats, stiffness: Floats, own_stiffness: Floats
) -> tuple[Floats, Floats]:
    """The curvature along each test that the `present` rules cannot make up for, and how they come closest to it."""
    weighted = present * doubt
    shared = weighted @ values.T
    makeup = np.linalg.inv(weighted @ present.T + np.diag(2 * stiffness + 1e-3)) @ shared
    whole = np.einsum("tc,tc,c->t", values, values, doubt)
    return np.maximum(whole - (shared * makeup).sum(axis=0), 0) + 2 * own_stiffness, makeup


def propose_soft(new: Additions, objective: Objective, probabilities: Floats, prices: Prices) -> list[Proposal]:
    """The most promising for each class, given that its other CFs make way. Columns often say nearly the same."""
    soft, network, sharpness = new.tests.soft, new.engine.network, objective.tuning.sharpness
    if not soft.tests:
        return []
    nodes = np.array([node.index for node in network.premises], np.intp)
    premises = np.maximum(new.engine.propagate(findings_matrix(network, new.table), nodes)[0], 0).astype(np.float32)
    wanted = new.truth == np.arange(len(probabilities))[:, None]
    own = (probabilities * wanted).sum(axis=0)
    believed = own / (own + objective.tuning.noise / len(probabilities))  # that a label is right
    slopes = ((wanted - probabilities) * believed).astype(np.float32) @ soft.values.T
    doubts = (probabilities * (1 - probabilities)).astype(np.float32)
    found, pair = [], len(network.outputs) == 2  # Of two classes, a rule for one is a rule against the other.
    for index, node in enumerate(checked(network.outputs)):
        rules = [rule for each in (network.outputs if pair else [node]) for rule in each.rules if objective.free[rule]]
        present = premises[rules] * np.array([1 if rule in node.rules else -1 for rule in rules], np.float32)[:, None]
        stiffness = (each / sharpness**2 for each in (objective.stiffness[rules], soft.stiffness))
        curvatures, makeup = _newton(soft.values, present, doubts[index], *stiffness)
        steps, terms = slopes[index] / curvatures, new.terms if pair else [new.terms[index]]
        falls = steps * slopes[index] / 2 * (steps > 0 if pair else 1)
        for best in np.argsort(-falls, kind="stable").tolist():
            test, fall = soft.tests[best], float(falls[best])
            if not fall > (price := prices.to_add(test)) / 2:
                break
            if all(new.allowed(test, term) for term in terms):
                others = np.zeros(len(network.cf))
                others[rules] = -makeup[:, best]
                opening = Opening(float(steps[best]) / sharpness, fall, others)
                found.append(Proposal(test, index, 1 if opening.cf > 0 else -1, None, fall - price, [], opening))
                break
    return found
