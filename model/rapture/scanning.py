"""Finding the premise of a missing rule, from what each case would gain if the rule fired on it."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..arrays import Floats
from ..rules.syntax import Gate, Premise
from .adding import Additions, conjunction
from .prices import Prices
from .proposals import MOST_SEEDS, conjunctions


def _pool(new: Additions, gains: Floats) -> list[Premise]:
    """Every plain test if there are few, and those that ID3 finds for a middling CF of either sign."""
    pool = list(new.tests.plain) if len(new.tests) <= MOST_SEEDS else []
    for gain in gains[[len(gains) // 4, -1 - len(gains) // 4]] if new.tests.numeric or not pool else ():
        weights = np.maximum([gain, -gain], 0)
        ranked = [each.test for each in islice(new.tests.ranked(*weights), 8)]
        joined = [gate for seed in ranked[:2] for gate, _ in conjunctions(new, weights, seed)]
        pool += ranked + [part for gate in joined if isinstance(gate, Gate) for part in gate.parts]
    return list(dict.fromkeys(pool))


def best_premise(new: Additions, gains: Floats, prices: Prices) -> Iterator[tuple[float, Premise, int]]:
    """The best few premises of up to three tests, each with its gain less its price, and its row of `gains`.

    `gains` is settings of the CF × cases.
    """
    if not (pool := _pool(new, gains)):
        return
    values = np.array([new.tests.values(test) for test in pool])
    extras = np.array([prices.of(test) - prices.first for test in pool])
    singles = gains @ values.T - prices.first - extras
    pairs = (gains[:, None] * values) @ values.T - prices.first - prices.further - extras - extras[:, None]
    for falls in (singles, pairs):
        for place in np.argsort(-falls, axis=None, kind="stable")[:4] if falls.max() > 0 else ():
            setting, *tests = np.unravel_index(place, falls.shape)
            yield float(falls.flat[place]), conjunction([pool[test] for test in sorted(tests)]), int(setting)
    setting, one, other = np.unravel_index(pairs.argmax(), pairs.shape)
    triples = gains * np.minimum(values[one], values[other]) @ values.T - extras
    setting, third = np.unravel_index(triples.argmax(), triples.shape)
    premise = conjunction([pool[test] for test in sorted({one, other, third})])
    yield float(triples.max() + extras[third]) - prices.of(premise), premise, int(setting)
