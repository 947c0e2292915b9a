"""Deleting rules in the regularized method."""

import numpy as np

from ..arrays import Floats
from ..events import Event, Kind
from ..rules.printer import print_link
from ..words import brief
from .deleting import kept, with_stranded
from .engine import Engine
from .objective import Objective
from .prices import Prices

AGAINST = 2.5  # nats by which the cases must prefer no rule to the expert's CF
WORTH = 2.0  # nats that an expert's rule must then still bring, to stay


def _doubtful(objective: Objective, cf: Floats, prices: Prices, *, settled: bool) -> dict[int, float]:
    """The rules that might go, the least missed first, each with what it must bring to stay."""
    stakes, own = {}, objective.penalties(cf)
    for index, rule in enumerate(objective.network.base.rules):
        theirs, anchor = objective.theirs[index], objective.anchor[index]
        if not kept(rule) and (not theirs or (settled and cf[index] * anchor < 0.6 * anchor**2)):
            stakes[index] = WORTH if theirs else 0.8 * prices.of(rule.premise)
    batches = objective.by_conclusion(cf, stakes)
    rises = {index: batch.sweep(cf, index, np.zeros(1))[0] - own[index] for group, batch in batches for index in group}
    return {index: stakes[index] for index in sorted(rises, key=rises.__getitem__) if rises[index] < 5 * stakes[index]}


def prune(engine: Engine, objective: Objective, prices: Prices, *, settled: bool) -> tuple[Engine, list[Event]]:
    """A learned rule must keep earning its price. An expert's rule goes only on evidence against it, once `settled`."""
    rules, cf, gone, events = engine.network.base.rules, engine.cf, set[int](), []
    total, earners = objective.total(cf), 0
    for index, stake in _doubtful(objective, cf, prices, settled=settled).items():
        if index in gone or not (going := with_stranded(engine.network, {*gone, index})):
            continue
        held = np.isin(np.arange(len(cf)), list(going))
        without, own = (
            objective.refit(np.where(held, 0, cf), 4 if objective.costly else 8, held),
            objective.penalties(cf),
        )
        rise = without.value - total - (objective.penalties(without.point) - own)[list(going - gone)].clip(0).sum()
        if rise >= stake:
            earners += 1
            if objective.costly and earners == 3:  # The rest would be missed even more.
                break
            continue
        why = "other rules now do its work"
        detail = f"Without it the loss rises by {brief(max(rise, 0), 1)}, and it must bring {brief(stake, 1)} to stay."
        if objective.theirs[index]:
            here = np.arange(len(cf)) == index
            against = objective.refit(np.where(here, objective.anchor, cf), 16, here).value - total - rise + own[index]
            if against < AGAINST:
                continue
            why = "the cases speak against it"
            detail += f" At your CF, the loss is {brief(against, 1)} higher than with no rule."
        ids = tuple(rules[i].id for i in [index, *sorted(going - gone - {index})])
        events.append(Event(Kind.DELETED, f"Deleted: {print_link(rules[index])}, because {why}.", detail, ids))
        cf, total, gone = without.point, without.value, going
    if not gone:
        return engine, []
    return engine.rebuilt(Engine(engine.network, cf).base.replacing({rules[index].id: None for index in gone})), events
