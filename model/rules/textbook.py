"""Rules as textbooks and other shells spell them, rewritten in the rule language."""

import re
from collections.abc import Iterator

from ..errors import RuleError
from ..words import as_number
from .grammar import tokens
from .parser import parse_premise, parse_term, statements
from .printer import KEYWORDS, WORD, quote

_JOINERS = {"&": "and", "&&": "and", "|": "or", "||": "or", "are": "is"}
_SCALE_LINE = re.compile(r"(?im)^[ \t]*(?:cf )?scale[ :=]+(?:of )?100\b.*$")
_CF = re.compile(r"(?i)(\b(?:cf|cnf)\s*[=:]?\s*[+\-−]?[0-9]+(?:[.,][0-9]+)?)(?![\w%]|[.,][0-9]| %)")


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
            parts += [f" {quote(' '.join(phrase))} " if len(phrase) > 1 else f" {phrase[0]}"] if phrase else []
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


def _rewritten(code: str) -> Iterator[str]:
    """One rule for each conclusion."""
    start, conclusions = re.split(r"(?i)\bthen\b", code, maxsplit=1)
    for index, conclusion in enumerate(filter(str.strip, re.split(r"(?i)\band\b|;|\.\s*$", conclusions))):
        *words, last = conclusion.split()
        bare_cf = words and "." in last and as_number(last.strip("()")) is not None
        if bare_cf and not re.search(r"(?i)\b(cf|cnf)\b|(\bis|=)$", " ".join(words)):
            conclusion = f"{' '.join(words)} cf {last.strip('()')}"  # noqa: PLW2901
        opening = re.sub(r"(?is)^.*?(?=\bif\b)", "", start) if index else start
        yield f"{quote_phrases(opening)} then {quote_phrases(conclusion)}"


def from_textbook(text: str) -> tuple[list[tuple[int, str]], list[int]]:
    """Statements with the lines that they came from, and the lines of prose that were skipped."""
    found, skipped = [], []
    for statement in statements(text):
        code = statement.code
        if re.match(r"(?is)\s*(\S+\s*:\s*)?if\b.*\bthen\b", code):
            found += [(statement.line, f"{rule} {statement.note}") for rule in _rewritten(code)]
        elif not code or re.match(r"(?i)\s*(\S+\s*:\s*)?(if|always|classes|threshold|combine|forbid|rejected)\b", code):
            found.append((statement.line, f"{' '.join(code.splitlines())} {statement.note}"))
        else:
            skipped += [statement.line + offset for offset, line in enumerate(code.split("\n")) if line.strip()]
    return found, skipped
