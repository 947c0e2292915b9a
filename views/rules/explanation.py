"""A consultation, in words."""

from collections.abc import Iterator
from html import escape

from model.rapture.explain import Step, figure
from model.rapture.why_not import Explanation
from model.words import fold
from views.theme import theme
from views.widgets.parts import link, paragraph

MOST_LINES = 400


def _steps(step: Step, depth: int) -> Iterator[str]:
    text = (
        link(f"rule {step.rule}", step.rule) + escape(step.text[len(step.rule) :]) if step.rule else escape(step.text)
    )
    colour = theme.colours.muted if depth and not step.steps and not step.rule else theme.colours.ink
    yield f'<p style="margin: {2 if depth else 6}px 0 0 {min(depth, 8) * 9}px; color: {colour}">{text}</p>'
    for each in step.steps:
        yield from _steps(each, depth + 1)


def _ranking(found: Explanation, rival: str) -> str:
    """The classes that matter, each with its CF. The others follow in a line."""
    seen, rows, others = found.consultation, "", []
    for index, (name, cf) in enumerate(seen.ranking):
        if cf or index < 2 or fold(name) in (fold(found.actual), fold(rival)):
            ask = link(f"why {name}", "why not?") * (name != rival and (index > 0 or seen.choice < 0))
            rows += f'<tr><td align="right" style="color: {theme.sign(cf)}">{figure(cf)}&nbsp;&nbsp;</td>'
            rows += f"<td>{escape(name)}&nbsp;&nbsp;</td><td>{ask}</td></tr>"
        else:
            others.append(link(f"why {name}", name))
    rest = f'<p style="margin: 3px 0 0 0; color: {theme.colours.muted}">Why not {", ".join(others[:30])}?</p>'
    return f'<table style="margin-top: 6px; margin-bottom: 3px">{rows}</table>' + rest * bool(others)


def explanation_html(name: str, found: Explanation) -> str:
    seen, colours = found.consultation, theme.colours
    parts = [paragraph(f"{name}: {seen.verdict}", bold=True, above=0)]
    if found.actual:
        right = seen.choice >= 0 and seen.case.truth(seen.engine.classes)[0] == seen.choice
        parts.append(
            paragraph(
                "That is right." if right else f"That is wrong: it is {found.actual}.",
                colours.held_out if right else colours.error,
            )
        )
    rival = seen.engine.classes[found.rival] if found.rival is not None else ""
    parts.append(_ranking(found, rival))
    if found.question:
        parts.append(paragraph(found.question, colours.accent, above=8))
    if rival:
        parts += [paragraph(f"WHY NOT {rival}", bold=True, above=10), *map(paragraph, found.why_not)]
    lines = [line for step in seen.hows() for line in _steps(step, 0)]
    parts += [paragraph("HOW", bold=True, above=10), *lines[:MOST_LINES]] if lines else []
    if len(lines) > MOST_LINES:
        parts.append(
            paragraph(f"{len(lines) - MOST_LINES:,} more lines: “priorbench explain” prints them all.", colours.muted)
        )
    return "".join(parts)
