"""Rules as textbooks and other shells spell them, rewritten in the rule language."""

import re
from collections.abc import Iterator

from ..errors import RuleError
from ..words import exact
from .grammar import GIVE_OR_TAKE, STRING, number_of, tokens
from .parser import Statement, parse_premise, parse_term, statements
from .printer import KEYWORDS, WORD, quote

_JOINERS = {"&": "and", "&&": "and", "|": "or", "||": "or", "are": "is"}
_SCALE_LINE = re.compile(r"(?im)^[ \t]*(?:cf )?scale[ :=]+(?:of )?100\b.*$")
_CF = re.compile(r"(?i)(\b(?:cf|cnf)\s*[=:]?\s*[+\-−]?[0-9]+(?:[.,][0-9]+)?)(?![\w%]|[.,][0-9]| %)")
_NUMBER = r"[+\-−]?(?:[0-9]+(?:[.,][0-9]+)?|\.[0-9]+)(?: ?%)?"
_SOFT = re.compile(rf"(?i)[0-9.e%+\-− ]*(?:{GIVE_OR_TAKE})[0-9.e%+\- ]*")
_NUMBERING = re.compile(r"(?i)^\s*+(?:[-*•]|\(?[0-9]+[.)]?|(r[0-9]+)[.)]?)\s+(?=if\b)")
_WORDED_CF = re.compile(
    r"(?i)(?:\bwith (?:an? )?)?\b(?:cf|cnf|certainty(?: factor)?|confidence)"
    rf"(?: of)? *[=:]? *(?={_NUMBER}(?: locked| protected|[ )\]}}.;])*$)"
)
_BARE_CF = re.compile(rf"(?: ?[(\[{{] ?({_NUMBER}) ?[)\]}}]| (?=\S*[.,%])({_NUMBER}))$")
_BELIEFS = re.compile(rf"(?i)[(\[{{]?\bmb *[=:]? *({_NUMBER})[ ,]*md *[=:]? *({_NUMBER})[)\]}}]?$")
_HAS_CF = re.compile(r"(?i)[(\[{]?\bcf ")
_ORDERINGS = {"above": ">", "over": ">", "greater than": ">", "more than": ">", "at least": ">="}
_ORDERINGS |= {"below": "<", "under": "<", "less than": "<", "at most": "<="}
_WORDED_ORDERING = re.compile(rf"(?i)\b(?:is )?({'|'.join(_ORDERINGS)}) (?={_NUMBER}(?: |\)|$|{GIVE_OR_TAKE}))")


def on_scale(text: str, scale: int) -> str:
    """Mark each CF as a percentage where the scale is 100, by `scale` or by a line `scale 100`."""
    text, stated = _SCALE_LINE.subn("", text)
    if scale != 100 and not stated:
        return text
    return "\n".join(
        _CF.sub(r"\1%", code) + "".join(note) for code, *note in (line.partition("#") for line in text.splitlines())
    )


def quote_phrases(text: str) -> str:
    """Put quotes round each run of plain words: `sore throat and fever` has two names."""
    parts: list[str] = []
    phrase: list[str] = []
    end = 0
    for token in [*tokens(text), None]:
        word = _JOINERS.get(token[0].casefold(), token[0]) if token else ""
        linking = (
            word.casefold() in ("of", "in")
            and phrase
            and not text[token.end() if token else 0 :].lstrip().startswith("(")
        )
        if linking or (re.fullmatch(WORD, word) and word.casefold() not in KEYWORDS):
            phrase.append(word)
        else:
            words = " ".join(phrase)
            parts += [f" {words}" if len(phrase) == 1 or _SOFT.fullmatch(words) else f" {quote(words)} "] * bool(phrase)
            parts.append(" " * bool(token and token.start() > end) + word)
            phrase = []
        end = token.end() if token else end
    return re.sub(r"([0-9],) (?=[0-9])", r"\1", "".join(parts)).strip()


def as_written(text: str, *, conclusion: bool = False) -> str:
    """A premise or conclusion from a cell or a form, with its phrases quoted if it does not parse as it stands."""
    try:
        (parse_term if conclusion else parse_premise)(text)
    except RuleError:
        return quote_phrases(text)
    return text


def unnumbered(line: str) -> str:
    """A rule without the bullet or number of its list. `R7` stays, as its id."""
    return _NUMBERING.sub(lambda match: f"{match[1]}: " if match[1] else "", line)


def _split(text: str, at: str) -> list[str]:
    """Split at a pattern, except inside quotes."""
    cuts = [match for match in re.finditer(rf"(?i){STRING}|(?P<cut>{at})", text) if match["cut"]]
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _with_cf(conclusion: str) -> str:
    """The conclusion with its certainty, however that was put, as `cf N`."""
    if beliefs := _BELIEFS.search(conclusion):
        belief, disbelief = (number_of(text) / (100 if "%" in text else 1) for text in beliefs.groups())
        return f"{conclusion[: beliefs.start()]} cf {exact(round(belief - abs(disbelief), 12))}"
    conclusion = _WORDED_CF.sub("cf ", conclusion)
    bare = None if _HAS_CF.search(conclusion) else _BARE_CF.search(conclusion)
    if bare and not re.search(r"(?i)(\bis|=)$", conclusion[: bare.start()]):
        return f"{conclusion[: bare.start()]} cf {bare[1] or bare[2]}"
    return conclusion


def _rewritten(code: str, scale: int) -> Iterator[str]:
    """One rule for each conclusion. Conclusions joined by `and` share a CF that stands only after the last."""
    start, *rest = _split(" ".join(code.split()).removesuffix("."), r"\bthen\b:?")
    if len(rest) != 1 or len(_split(rest[0], r"\belse\b")) > 1:
        raise RuleError("A rule has one “then” and no “else”. Write a rule for each branch.")
    start = re.sub(r"(?i)\bif:", "if ", start).removesuffix(",")
    start = quote_phrases(_WORDED_ORDERING.sub(lambda match: f"{_ORDERINGS[match[1].lower()]} ", start))
    for group in filter(None, _split(rest[0], ";")):
        conclusions = [_with_cf(part) for part in _split(group, r"\band\b") if part] or [""]
        *earlier, last = map(_HAS_CF.search, conclusions)
        if last and not any(earlier):
            conclusions[:-1] = [f"{part} {conclusions[-1][last.start() :]}" for part in conclusions[:-1]]
        for conclusion in conclusions:
            if len(_split(conclusion, r"\b(or|not)\s")) > 1:
                raise RuleError("A conclusion takes no “or” and no “not”. For evidence against it, use a negative CF.")
            yield f"{start} then {quote_phrases(on_scale(conclusion, scale))}"
            start = re.sub(r"(?i)^.*?(?=\bif\b)", "", start, count=1)  # Only the first keeps the id.


def _joined(text: str) -> list[Statement]:
    """Statements, with a lone CF, or a further conclusion after a semicolon, joined to its rule."""
    found: list[Statement] = []
    for statement in statements("\n".join(unnumbered(line).replace(" // ", " # ") for line in text.splitlines())):
        code, before = statement.code.strip(), found[-1].code if found else ""
        further = before.endswith(";") and _HAS_CF.search(code) and not re.search(r"(?i)\bif\b", code)
        if further or (re.fullmatch(_NUMBER, code) and "." in code and re.search(r"(?i)\bthen\b", before)):
            found[-1].code += f"\n{code}"
        else:
            found.append(statement)
    return found


def from_textbook(text: str, scale: int = 1) -> tuple[list[tuple[int, str]], list[int]]:
    """Statements with the lines that they came from, and the lines of prose that were skipped."""
    text, stated = _SCALE_LINE.subn("", text)
    found, skipped = [], []
    for statement in _joined(text):
        code = statement.code
        if re.match(r"If\b.*, then\b\D*\.$", code):  # a sentence of prose
            skipped.append(statement.line)
        elif re.match(r"(?is)\s*(\S+\s*:\s*)?if\b.*\bthen\b", code):
            try:
                rules = list(_rewritten(code, 100 if stated else scale))
            except RuleError as error:
                raise RuleError(error.cause, line=statement.line) from None
            found += [(statement.line, f"{rule} {statement.note}") for rule in rules]
        elif not code or re.match(r"(?i)\s*(\S+\s*:\s*)?(if|always|classes|threshold|combine|forbid|rejected)\b", code):
            flat = on_scale(" ".join(code.splitlines()), 100 if stated else scale)
            found.append((statement.line, f"{flat} {statement.note}"))
        else:
            skipped += [statement.line + offset for offset, line in enumerate(code.split("\n")) if line.strip()]
    return found, skipped
