"""Trying out proposed rules in the regularized method: a rule is taken if the loss falls by its price."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask
from ..events import Event, Kind
from ..lbfgs import Search
from ..rules.printer import print_link, print_premise
from ..rules.syntax import ON_TRIAL, Rule, Test
from ..words import as_number, brief, cases_of, count
from .adding import NAMED_CASES, Additions
from .batch import Batch
from .engine import Engine
from .objective import Objective, penalty
from .prices import Prices
from .proposals import Opening, Proposal

FEW_CLASSES = 10
Taken = tuple[Floats, dict[int, float]]  # all CFs, and what each trial rule that was taken brought
_LOG_ODDS = np.array([0.5, 1, 2, 4, 8, 16, 32])  # that a new rule is tried at


def add_worthwhile(new: Additions, objective: Objective, proposals: list[Proposal], prices: Prices, bar: float) -> None:
    """Try the proposals with the CFs refitted, and take those that bring their price. `bar` is the total to beat."""
    if not (proposals := sorted(proposals, key=lambda each: -each.promise)):
        return
    trials = [Rule(f"{ON_TRIAL}{i}", each.premise, new.terms[each.index], 0.0) for i, each in enumerate(proposals)]
    engine, first = new.engine.rebuilt(new.base.adding(trials)), len(new.engine.cf)
    wider, of = replace(objective, network=engine.network), dict(enumerate(proposals, start=first))
    cf, taken = (_first_come if wider.costly else _best_first)(wider, of, prices, bar)
    new.engine = Engine(new.engine.network, cf[:first])
    for (place, fall), fires in zip(taken.items(), wider.fires(list(taken)), strict=True):
        rule = new.add(of[place].premise, new.terms[of[place].index], float(cf[place]))
        new.events.append(_told(new, rule, of[place], fall, prices.to_add(rule.premise), fires))


def _opening(wider: Objective, batch: Batch, cf: Floats, place: int, proposal: Proposal) -> Opening:
    """Unless the proposal has its own: the rule's best CF while no other moves, and what that brings."""
    if proposal.opening:
        return proposal.opening
    settings = np.unique(np.minimum(_LOG_ODDS / wider.tuning.sharpness, 0.9)) * proposal.sign
    falls = -batch.sweep(cf, place, settings) - penalty(settings, wider.stiffness[place], wider.tail[place])
    return Opening(float(settings[falls.argmax()]), float(falls.max()))


def _tried(wider: Objective, cf: Floats, place: int, opening: Opening, held: Mask) -> tuple[Floats, Mask]:
    """The CFs that a trial starts from, and those that it holds."""
    start, held = cf.copy(), held.copy()
    start[place], held[place] = opening.cf, False
    if opening.others is not None:
        start[: len(opening.others)] += opening.cf * opening.others * ~held[: len(opening.others)]
    return start.clip(-wider.limit, wider.limit), held


def _best_first(wider: Objective, of: dict[int, Proposal], prices: Prices, bar: float) -> Taken:
    """Each is tried alone, with all CFs free. The best is taken, and others that bring as much beside it as alone."""
    cf, total, places = wider.network.cf, bar, np.arange(len(wider.free))
    held, price = places >= min(of), {place: prices.to_add(each.premise) for place, each in of.items()}
    epochs = 24 if bar < wider.total(cf) - 1 else 8  # Starting from afar takes longer.

    def refitted(place: int, opening: Opening) -> Search:
        start, holding = _tried(wider, cf, place, opening, held)
        return wider.refit(start, epochs, holding)

    opening = {
        place: _opening(wider, batch, cf, place, of[place])
        for group, batch in wider.by_conclusion(cf, of)
        for place in group
    }
    likely = [place for place in of if opening[place].fall > price[place] / 4]
    likely.sort(key=lambda place: price[place] / 2 - opening[place].fall)
    alone = {place: refitted(place, opening[place]) for place in likely[: 6 + len(wider.network.classes)]}
    taken: dict[int, float] = {}
    for place in sorted(alone, key=lambda place: price[place] + alone[place].value):
        if (fall_alone := bar - alone[place].value) > price[place] and all(
            of[o].index != of[place].index for o in taken
        ):
            search = refitted(place, opening[place]._replace(cf=alone[place].point[place])) if taken else alone[place]
            if (fall := total - search.value) > max(price[place], 0.8 * fall_alone):
                cf, total, held[place], taken[place] = search.point, search.value, False, fall
    return cf, taken


def _first_come(wider: Objective, of: dict[int, Proposal], prices: Prices, bar: float) -> Taken:
    """Where epochs are costly: in order of promise, and with only the CFs of the same class free."""
    cf, places, taken = wider.network.cf, np.arange(len(wider.free)), dict[int, float]()
    if wider.total(cf) > bar + 1:
        return cf, taken
    groups = wider.by_conclusion(cf, of)
    for group, narrowed in groups:
        held = ~wider.beside(group[0]) | (places >= min(of))
        # Among many classes, the rules of one hardly move the others.
        stale = taken and len(wider.network.classes) <= FEW_CLASSES
        batch = next(wider.by_conclusion(cf, group))[1] if stale else narrowed
        start = cf if stale else np.where(held, wider.network.cf, cf)
        total, best = wider.refit(start, 0, held, batch).value, 0.0
        for place in group:
            price = prices.to_add(of[place].premise)
            if (opening := _opening(wider, batch, start, place, of[place])).fall > max(price, best / 2) / 4:
                point, holding = _tried(wider, start, place, opening, held)
                search = wider.refit(point, 3, holding, batch)
                if (fall := total - search.value) > max(price, best / 2):
                    start, total, best = search.point, search.value, max(fall, best)
                    held[place], taken[place] = False, fall
        cf = np.where(held, cf, start)
    return cf, taken


def _told(new: Additions, rule: Rule, proposal: Proposal, fall: float, price: float, fires: Mask) -> Event:
    name, own, chosen = new.engine.classes[proposal.index], new.truth == proposal.index, new.choice == proposal.index
    cases = np.flatnonzero(fires & (own & ~chosen if proposal.sign > 0 else chosen & ~own))
    were = "was" if len(cases) == 1 else "were"
    because = (
        f"{cases_of(len(cases), name)} {were} missed"
        if proposal.sign > 0
        else f"{count(len(cases), 'case')} {were} taken for {name}"
    )
    because = because if len(cases) else f"it makes close calls on {name} clearer"
    if isinstance(test := rule.premise, Test) and test.margin:
        higher = (test.op == ">") == (rule.cf > 0)
        named = name if as_number(name) is None else f"class {name}"
        because = f"{named} is likelier where {test.name} is {'higher' if higher else 'lower'}"
    others = [(print_premise(each.test), each.gain) for each in proposal.runners_up if each.test != proposal.premise]
    return Event(
        Kind.ADDED,
        f"Added: {print_link(rule)} (CF {brief(rule.cf)}), because {because}.",
        f"The loss fell by {brief(fall, 1)}, and a rule of this length must bring {brief(price, 1)}.",
        (rule.id,),
        new.table.case_names(cases[:NAMED_CASES]),
        proposal.gain,
        tuple(others[:3]),
    )
