"""One statement of the rule language, from text to syntax."""

import re
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from ..errors import RuleError
from ..words import as_number, exact, suggestion
from .printer import KEYWORDS, WORD
from .syntax import Not, Premise, Rejected, Rule, Setting, Term, Test, gate

MAX_NESTING = 40
STRING = r""""(?:[^"]|"")*"|[“„][^“”]*[“”]|['‘][^'‘’]*['’](?![^\s,;)=<>!:.])"""
GIVE_OR_TAKE = r"±|\+\/?[-−]"
_GRAMMAR = rf"""
?statement: rule | "rejected"i link -> rejected | setting
rule: [name ":"] link [cf] flag*
link: "if"i any "then"i term | "always"i term
term: name [("is"i | "=") name]
?cf: certainty | "," certainty | "(" certainty ")" | "{{" certainty "}}" | "[" certainty "]"
certainty: ("cf"i | "cnf"i) ("=" | ":")? NUMBER
!flag: "locked"i | "protected"i
setting: names_of name ("," name)* | THRESHOLD ("=" | ":")? NUMBER | COMBINE ("=" | ":")? name
!?names_of: "classes"i | "forbid"i | "classes"i ":" -> first | "forbid"i ":" -> first

?any: all ("or"i all)*
?all: part ("and"i part)*
?part: "not"i part -> negation
     | "(" any ")"
     | WORD "of"i "(" any ("," any)* ")" -> k_of
     | name -> bare
     | name ("is"i | "=" | "==") name -> equal
     | name ("!=" | "<>" | "≠" | "is"i "not"i) name -> unequal
     | name "in"i "(" name ("," name)* ")" -> among
     | name ORDERING NUMBER [_GIVE_OR_TAKE NUMBER] -> ordering
name: WORD | STRING

THRESHOLD: "threshold"i
COMBINE: "combine"i
ORDERING: /<=|>=|<(?!>)|>|≤|≥/
_GIVE_OR_TAKE: /{GIVE_OR_TAKE}/
NUMBER: /[+\-−–]?([0-9]+([.,][0-9]+|\.)?|\.[0-9]+)([eE][+-]?[0-9]+)?( ?%)?(?![\w.])/
STRING.2: /{STRING}/
WORD: /{WORD}/
%ignore /\s+/
"""
_TOKEN = re.compile(rf"{STRING}|{WORD}|\S")
_EXPECTED = {
    "THEN": "“and”, “or” or “then”",
    "NUMBER": "a number",
    "RPAR": "a closing bracket",
    "IF": "“if” or “always”",
    "WORD": "a name",
    "LPAR": "an opening bracket",
    "CF": "“cf” and a number",
}


def number_of(text: str) -> float:
    """A number as rules may spell it: with a decimal comma, or any kind of minus sign."""
    value = as_number(re.sub("[−–]", "-", text).replace(",", ".").rstrip(" %"))
    if value is None:
        raise RuleError(f"“{text}” is not a number that can be used here.")
    return value


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def name(self, token: Token) -> str:
        if token.type == "WORD" and token.casefold() in KEYWORDS - {"classes", "threshold", "combine", "forbid"}:
            raise RuleError(f"A name is missing before “{token}”.", column=token.column or 0)
        text = token[1:-1].replace('""', '"') if token.type == "STRING" else str(token)
        if not text.strip():
            raise RuleError("A name cannot be empty.", column=token.column or 0)
        return text

    def first(self, token: Token, *_: Token) -> Token:
        return token

    flag = first

    def bare(self, name: str) -> Test:
        return Test(name)

    def equal(self, name: str, value: str) -> Test:
        return Test(name, "=", (value,))

    def unequal(self, name: str, value: str) -> Test:
        return Test(name, "!=", (value,))

    def among(self, name: str, *values: str) -> Test:
        return Test(name, "in", values)

    def ordering(self, name: str, op: Token, number: Token, margin: Token | None) -> Test:
        for each in (number, margin or ""):
            if re.fullmatch(r"-?[1-9][0-9]{0,2},[0-9]{3}", each):
                raise RuleError(f"“{each}” could mean two things. Use a decimal point, or drop the comma.")
        if margin and (number_of(margin) <= 0 or margin.endswith("%") > number.endswith("%")):
            raise RuleError("The number after ± must be above 0, in the column's own unit.", column=margin.column or 0)
        softness = exact(number_of(margin)) if margin else ""
        return Test(name, {"≤": "<=", "≥": ">="}.get(op, str(op)), (exact(number_of(number)),), softness)

    def negation(self, part: Premise) -> Not:
        return Not(part)

    def all(self, *parts: Premise) -> Premise:
        return gate(len(parts), parts)

    def any(self, *parts: Premise) -> Premise:
        return gate(1, parts)

    def k_of(self, k: Token, *parts: Premise) -> Premise:
        if not (k.isdecimal() and len(k) < 9 and 1 <= int(k) <= len(parts)):
            raise RuleError(f"“{k} of” needs a count from 1 to {len(parts)}.", column=k.column or 0)
        return gate(int(k), parts)

    def term(self, name: str, value: str | None) -> Term:
        return Term(name, value or "")

    def link(self, *parts: Any) -> Rule:
        return Rule("", parts[0] if len(parts) == 2 else None, parts[-1])

    def certainty(self, token: Token) -> Token:
        return token

    def rule(self, id_: str | None, link: Rule, cf: Token | None, *flags: Token) -> Rule:
        value = 1.0 if cf is None else number_of(cf) / (100 if cf.endswith("%") else 1)
        if abs(value) > 1:
            hint = f" On a scale of 100, write {cf}%, or add the line “scale 100”." if 2 <= abs(value) <= 100 else ""
            raise RuleError(f"The CF {cf} is outside −1 to 1.{hint}", column=(cf and cf.column) or 0)
        words = {flag.casefold() for flag in flags}
        return replace(link, id=id_ or "", cf=value, locked="locked" in words, protected="protected" in words)

    def rejected(self, link: Rule) -> Rejected:
        return Rejected(link.premise, link.conclusion)

    def setting(self, word: Token, *values: str) -> Setting:
        match word.casefold():
            case "threshold":
                if not 0 <= (threshold := number_of(values[0])) < 1:
                    raise RuleError(f"The threshold {values[0]} must be at least 0 and below 1.")
                return Setting("threshold", (exact(threshold),))
            case "combine":
                if (form := values[0].casefold()) not in ("sum", "emycin"):
                    raise RuleError(f"“combine” takes “sum” or “emycin”, not “{values[0]}”.")
                return Setting("combine", (form,))
            case name:
                return Setting("classes" if name == "classes" else "forbid", values)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start="statement", transformer=_Builder())


def tokens(text: str) -> list[re.Match[str]]:
    return list(_TOKEN.finditer(text))


def _check_nesting(words: list[str]) -> None:
    depths, nots = [0], 0
    for word in words:
        if word == "(":
            depths.append(depths[-1] + nots + 1)
        elif word == ")" and len(depths) > 1:
            depths.pop()
        nots = nots + 1 if word == "not" else 0
        if depths[-1] + nots > MAX_NESTING:
            raise RuleError(f"The rule is nested more than {MAX_NESTING} deep.")


def _explain(text: str, error: UnexpectedToken) -> str:
    found = str(error.token)
    before = [token[0] for token in tokens(text[: error.token.start_pos] if found else text)]
    words = [word.casefold() for word in before]
    if not {"if", "always", "classes", "forbid", "threshold", "combine"} & set(words):
        return "A rule starts with “if” or “always”." + suggestion("".join(text.split()[:1]), KEYWORDS)
    if re.match(GIVE_OR_TAKE, found) or (found in ("+", "-") and before and as_number(before[-1]) is not None):
        return "A soft threshold is written with < or >, as in “temperature > 38 ± 1” or “temperature > 38 +- 1”."
    accepted = error.accepts or error.expected
    wanted = next((phrase for name, phrase in _EXPECTED.items() if name in accepted), "the end of the line")
    if not found:
        return f"The rule ends too soon: expected {wanted}."
    hint = "" if found.casefold() in KEYWORDS else suggestion(found, {"then", "and", "locked", "protected"})
    two_words = _is_name(found) and _is_name(before[-1])
    if not hint and two_words and as_number(found) is None:
        hint = f' Put a name that has spaces in quotes: "{before[-1]} {found}".'
    return f"Expected {wanted}, but found “{found}”.{hint}"


def _is_name(word: str) -> bool:
    return bool(re.fullmatch(WORD, word)) and word.casefold() not in KEYWORDS


@lru_cache(maxsize=32768)
def parse_statement(text: str) -> Rule | Rejected | Setting:
    """Parse a statement without its note. An error's column counts from the start of `text`."""
    if len(text) > MAX_NESTING and text.count("(") + text.casefold().count("not") > MAX_NESTING:
        _check_nesting([token[0].casefold() for token in tokens(text)])
    try:
        statement: Any = _parser().parse(text)
    except UnexpectedToken as error:
        raise RuleError(_explain(text, error), column=error.column if error.token else len(text) + 1) from None
    except UnexpectedCharacters as error:
        cause = "A quotation mark is not closed." if error.char in '"“„”' else f"“{error.char}” does not belong here."
        raise RuleError(cause, column=error.column) from None
    return statement  # type: ignore[no-any-return]
