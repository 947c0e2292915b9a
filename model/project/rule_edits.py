"""What a user can do to a rule base. Each function takes a project and gives the next one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..data.seen import NOTHING_SEEN, Seen
from ..data.table import Table
from ..errors import InputError
from ..events import Event, Kind
from ..rapture.classes import check_classes
from ..rapture.engine import Engine
from ..rapture.rescoring import rescored
from ..rapture.trainer import RaptureSettings, RaptureState, Scored
from ..rules import edits
from ..rules.changes import Change, apply_changes, changes, hold_against, revert_changes
from ..rules.parser import parse_leniently
from ..rules.printer import print_link
from ..rules.record import split_record
from ..rules.soften import soften
from ..rules.syntax import Premise, Rule, RuleBase, Term, ids_after
from ..words import brief, count, percent
from .history import common_scale, to_take_back
from .project import Project
from .run import Run
from .study import NAN, Draft, Frame, Prior, RuleStudy


def measured(
    project: Project, study: RuleStudy, rules: RuleBase | Engine, prior: Prior, **carried: Any
) -> Frame[RaptureState]:
    """A frame from which `rules` train on. It has no figures where they do not fit the cases."""
    dataset = project.data_of(study)
    engine = rules if isinstance(rules, Engine) else Engine.of(rules, dataset.training if dataset else None)
    frame = Frame(RaptureState(Scored(engine, 0, NAN), expert=prior.base, **carried), prior=prior)
    if dataset is not None:
        with suppress(InputError):
            check_classes(engine.network.base, dataset.training)
            run = Run(project, replace(study, frames=(frame,)))
            return run.frame(replace(frame.state, now=_scored(engine, dataset.training)), frame)
    return frame


def _scored(engine: Engine, table: Table) -> Scored:
    found = rescored(engine, table)
    assert found.choice is not None
    return Scored.of(engine, found.scores, found.choice, table.truth(engine.classes))


def new_rule_study(
    project: Project,
    name: str,
    base: RuleBase,
    data: str = "",
    settings: RaptureSettings | None = None,
    hint: str = "",
    seen: Seen = NOTHING_SEEN,
) -> tuple[Project, str]:
    """`seen` are the cases that `base` was revised on."""
    study = RuleStudy(name, (), data, hint=hint, settings=settings or RaptureSettings())
    return project.add_study(replace(study, frames=(measured(project, study, base, Prior(base, seen), seen=seen),)))


def new_ids(study: RuleStudy) -> Iterator[str]:
    return ids_after([*study.prior.base.by_id, *study.engine.network.rule_index], study.last.state.unused_id)


def go_on(project: Project, id_: str, rules: RuleBase | Engine, prior: Prior, *events: Event) -> Project:
    """Add a frame with `rules`, from which training goes on."""
    study = project.rule_study(id_)
    state = study.last.state
    seen = state.seen if prior.seen is study.prior.seen else state.seen | prior.seen
    frame = measured(project, study, rules, prior, epoch=state.epoch, events=events, seen=seen, next_id=state.unused_id)
    return project.with_study(id_, replace(study, frames=(*study.frames, frame)))


def _described(change: Change) -> str:
    if change.before and change.after and not change.rewritten:
        return f"You set the CF of “{change}” from {brief(change.before.cf, 3)} to {brief(change.after.cf, 3)}."
    return f"You {'rewrote' if change.rewritten else change.kind} “{change}”."


def _own_numbers(carried: RuleBase, expert: RuleBase, before: RuleBase, scale: float) -> list[Rule]:
    """The rules of `carried` whose CFs an edit brought over from scaled rules, at the `expert`'s scale.

    A number too large for that stops at the limit. On a rule that never was scaled, it is the expert's as it stands.
    """
    found = []
    for rule in carried.rules if scale < 1 else ():
        own, was = expert.by_id.get(rule.id), before.by_id.get(rule.id)
        if own and own.cf == rule.cf:
            continue
        if abs(rule.cf) <= scale or (own and was and own.cf != was.cf):
            found.append(replace(rule, cf=_own_cf(rule.cf, scale, own)))
    return found


def edit(project: Project, id_: str, change: Callable[[RuleBase], RuleBase], text: str = "") -> Project:
    """A hand edit. It is made in the expert's rules too, so that it outlasts Reset."""
    study = project.rule_study(id_)
    before = study.engine.base
    after = change(before)
    if after == before:
        return project
    found = changes(before, after)
    if not text and found:
        text = _described(found[0]) if len(found) == 1 else f"You edited {count(len(found), 'rule')}."
    expert = edits.carry_edit(before, after, study.prior.base)
    # Editing or locking a learned rule makes it the expert's, with the cases that it came from.
    learned = changes(study.prior.base, before) if study.last.state.seen else []
    cfs, meanings = {(c.rule.id, c.rule.cf) for c in learned}, {c.rule.meaning for c in learned}
    adopted = learned and any(
        (c.rule.id, c.rule.cf) in cfs
        or (c.kind == "added" and (c.rule.id in before.by_id or c.rule.meaning in meanings))
        for c in changes(study.prior.base, expert)
    )
    scale = max(common_scale(study.frames, study.prior.base, each) for each in (before, after))
    own = _own_numbers(expert, study.prior.base, before, scale)
    expert = expert.replacing({rule.id: rule for rule in own}) if own else expert
    detail = _at_own_scale(own, scale) if own else ""
    events = [Event(Kind.EDITED, text, detail, rules=tuple(each.rule.id for each in found))] if text else []
    prior = Prior(expert, study.last.state.seen if adopted else study.prior.seen)
    return go_on(project, id_, study.engine.with_cfs_of(after) or after, prior, *events)


def set_rule(project: Project, id_: str, /, rule_id: str, **fields: Any) -> Project:
    if rule_id not in project.rule_study(id_).engine.network.rule_index:
        raise InputError("That rule has been deleted meanwhile.")
    return edit(project, id_, lambda base: base.replacing({rule_id: replace(base.by_id[rule_id], **fields)}))


def add_rule(
    project: Project, id_: str, premise: Premise | None, conclusion: Term, cf: float, note: str = ""
) -> Project:
    rule = Rule(next(new_ids(project.rule_study(id_))), premise, conclusion, cf, note=note)
    return edit(project, id_, lambda base: base.adding([rule]))


def remove_rules(project: Project, id_: str, rule_ids: Iterable[str]) -> Project:
    return edit(project, id_, lambda base: edits.remove(base, list(rule_ids)))


def soften_rules(project: Project, id_: str) -> Project:
    ids = new_ids(project.rule_study(id_))
    return edit(project, id_, lambda base: soften(base, ids), "You softened the logical rules.")


def rename_term(project: Project, id_: str, term: Term, name: str) -> Project:
    study = project.rule_study(id_)
    prior = replace(study.prior, base=edits.rename(study.prior.base, term, name))
    event = Event(Kind.EDITED, f"You renamed “{term}” to “{name}”.")
    project = go_on(project, id_, edits.rename(study.engine.base, term, name), prior, event)
    renamed = project.rule_study(id_)
    old, new = (each.engine.network for each in (study, renamed))
    keys = {a.key: b.key for a, b in zip(old.conclusions, new.conclusions, strict=True)}
    keys |= {a.key: b.key for a, b in zip(old.premises, new.premises, strict=True)}
    places = {keys.get(key, key): place for key, place in study.places.items()}
    collapsed = frozenset(keys.get(key, key) for key in study.collapsed)
    return project.with_study(id_, replace(renamed, places=places, collapsed=collapsed))


def step_case(project: Project, id_: str, row: int) -> Project:
    """Learn from one training case."""
    study = project.rule_study(id_)
    run = Run(project, study)
    frame = run.frame(run.trainer.step_case(study.last.state, row), study.last)
    return project.with_study(id_, replace(study, frames=(*study.frames, frame)))


def rule_text(study: RuleStudy, base: RuleBase) -> str:
    """What the editor shows: the user's own typing while it does not parse, or while it still says the same."""
    draft = study.draft
    return draft.text if draft and (not draft.applied or draft.base == base) else str(base)


def typed_over(study: RuleStudy) -> RuleBase:
    return study.draft.base if study.draft and not study.draft.applied else study.engine.base


def type_text(project: Project, id_: str, text: str) -> Project:
    """Take in the editor's text. What changed in the rules since the typing began is kept. Raises its first error."""
    study = project.rule_study(id_)
    origin, (text, seen) = typed_over(study), split_record(text)
    if seen:  # The text of a revised rule file was pasted.
        project = go_on(project, id_, study.engine, replace(study.prior, seen=study.prior.seen | seen))
    typed, errors = parse_leniently(text, origin, int(next(new_ids(study))[1:]))
    if errors:
        raise errors[0]
    project = edit(project, id_, lambda base: edits.carry_edit(origin, typed, base))
    return project.with_study(id_, replace(project.rule_study(id_), draft=Draft(text, typed, applied=True)))


def keep_draft(project: Project, id_: str, text: str) -> Project:
    """Hold on to text that does not parse yet."""
    study = project.rule_study(id_)
    return project.with_study(id_, replace(study, draft=Draft(text, typed_over(study), applied=False)))


def _named(chosen: list[Change]) -> str:
    if len(chosen) > 1:
        return count(len(chosen), "change")
    noun = {"added": "addition of", "deleted": "deletion of", "changed": "change to"}[chosen[0].kind]
    return f"the {noun} “{print_link(chosen[0].rule)}”"


def _own_cf(cf: float, scale: float, own: Rule | None) -> float:
    return own.cf if own and cf == round(own.cf * scale, 4) else min(max(round(cf / scale, 4), -1.0), 1.0)


def _unscaled(base: RuleBase, scale: float, expert: RuleBase) -> RuleBase:
    """`base` at the expert's scale, as far as CFs reach. A CF that was only scaled, or left alone, is the expert's."""

    def cf(rule: Rule) -> float:
        own = expert.by_id.get(rule.id)
        if own and rule.cf in (own.cf, round(own.cf * scale, 4)):
            return own.cf
        return rule.cf if rule.locked else _own_cf(rule.cf, scale, own)

    return base if scale == 1 else base.replacing({rule.id: replace(rule, cf=cf(rule)) for rule in base.rules})


def _check_reach(chosen: list[Change], scale: float) -> None:
    """A CF of the expert's may stop a little short at the limit. A new rule must not become a certainty so."""
    for change in chosen:
        rule, most = change.after, 1.25 if change.before else 1
        moved = rule and not (rule.locked or (change.before and change.before.cf == rule.cf))
        if rule and moved and abs(rule.cf) > most * scale:
            raise InputError(
                f"The revised CFs stand at {percent(scale)} of yours, so “{print_link(rule)}” would need a CF of "
                f"{brief(rule.cf / scale)} among your own. Only Accept all, which takes the scaling too, can keep it."
            )


def _at_own_scale(taken: list[Rule], scale: float) -> str:
    cf = taken[0].cf
    what = f"{brief(cf, 3)}{', the limit of a CF' * (abs(cf) == 1)}" if len(taken) == 1 else "them at your own scale"
    return f"Your rules get {what}, because the revised ones stand at {percent(scale)} of yours."


def review(project: Project, id_: str, rule_ids: Iterable[str], *, accept: bool) -> Project:
    """Accepting makes a change the expert's own. Rejecting takes it back, and bars training from making it again."""
    study, wanted = project.rule_study(id_), set(rule_ids)
    expert, base = study.prior.base, study.engine.base
    found = changes(expert, base)
    chosen = [change for change in found if change.rule.id in wanted]
    if not chosen:
        return project
    text = f"You {'accepted' if accept else 'rejected'} {_named(chosen)}."
    event = Event(Kind.EDITED, text, rules=tuple(change.rule.id for change in chosen))
    # Unless the scaling itself is under review, a CF that crosses between the two versions changes its scale.
    partly = any(each.before and each.after and each.rule.id not in wanted for each in found)
    scale = common_scale(study.frames, expert, base) if partly else 1
    if accept:
        _check_reach(chosen, scale)
        unscaled = _unscaled(base, scale, expert)
        taken = [Change(change.before, change.after and unscaled.by_id[change.rule.id]) for change in chosen]
        if taken != chosen:
            event = replace(event, detail=_at_own_scale([change.rule for change in taken], scale))
        return go_on(project, id_, base, Prior(apply_changes(expert, taken, unscaled), study.last.state.seen), event)
    undone = [to_take_back(change, scale) for change in chosen]
    if undone != chosen:
        event = replace(
            event, detail=f"It stays at {percent(scale)} of your CF, like the rest. Reject again for your own."
        )
    reverted = hold_against(revert_changes(base, undone, expert), chosen)
    return go_on(project, id_, reverted, replace(study.prior, base=hold_against(expert, chosen)), event)
