"""Rule bases as text. Parsing the text gives the same rule base."""

import re

from ..progress import checkpoint
from ..words import exact
from .syntax import ORDERINGS, Comment, Gate, Line, Not, Premise, Rejected, Rule, RuleBase, Setting, Term, Test

KEYWORDS = frozenset(
    {"if", "then", "and", "or", "not", "of", "in", "is", "cf", "cnf", "always", "locked", "protected"}
    | {"rejected", "classes", "threshold", "combine", "forbid"}
)
WORD = r"""[^\s"“”„(){}\[\],;=<>!#:≤≥≠]+"""
_PLAIN = re.compile(WORD)


def quote(name: str) -> str:
    if _PLAIN.fullmatch(name) and name.casefold() not in KEYWORDS and name[0] not in "'‘" and name[-1] != ".":
        return name
    return '"' + " ".join(name.splitlines()).replace('"', '""') + '"'


def print_premise(premise: Premise | None) -> str:
    match premise:
        case None:
            return "always"
        case Test(name, "", _):
            return quote(name)
        case Test(name, "in", values):
            return f"{quote(name)} in ({', '.join(map(quote, values))})"
        case Test(name, op, values, margin) if op in ORDERINGS:
            return f"{quote(name)} {op} {values[0]}" + f" ± {margin}" * bool(margin)
        case Test(name, op, values):
            return f"{quote(name)} {op} {quote(values[0])}"
        case Not(part):
            return f"not {_operand(part)}"
        case Gate(_, parts) if premise.word in ("and", "or"):
            return f" {premise.word} ".join(map(_operand, parts))
        case _:
            return f"{premise.word} ({', '.join(map(print_premise, premise.parts))})"


def _operand(premise: Premise) -> str:
    text = print_premise(premise)
    return f"({text})" if isinstance(premise, Gate) and premise.word in ("and", "or") else text


def print_term(term: Term) -> str:
    return " is ".join(quote(part) for part in term if part)


def print_link(rule: Rule | Rejected) -> str:
    """What a rule joins, without its id or CF: `if milk then mammal`."""
    start = "always" if rule.premise is None else f"if {print_premise(rule.premise)} then"
    return f"{start} {print_term(rule.conclusion)}"


def print_line(line: Line) -> str:
    checkpoint()
    match line:
        case Comment(text):
            return text
        case Setting(name, values):
            text = f"{name} {', '.join(map(quote, values))}"
        case Rejected():
            text = f"rejected {print_link(line)}"
        case Rule():
            flags = " locked" * line.locked + " protected" * line.protected
            text = f"{quote(line.id)}: {print_link(line)} cf {exact(line.cf)}{flags}"
    return f"{text}  # {line.note}" if line.note else text


def print_rules(base: RuleBase) -> str:
    return "".join(f"{print_line(line)}\n" for line in base.lines)
