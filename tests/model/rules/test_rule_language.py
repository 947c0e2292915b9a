"""Printing, parsing, softening and importing rules."""

import math
import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.data.sheets import delimited
from model.errors import InputError, RuleError
from model.rules.parser import parse_rules
from model.rules.printer import print_link
from model.rules.reading import RuleOptions, import_sheets, import_text, read_rules
from model.rules.soften import soften
from model.rules.syntax import Comment, Gate, Not, Rejected, Rule, RuleBase, Setting, Term, Test
from model.rules.writing import write_rules

quick = settings(derandomize=True, max_examples=120, deadline=None, database=None)
ODD = ["if", "Rule", "rule 1", "cf", "classes", "=1+1", "<b>x</b>", "p-36", "2", "a.", "it's", "locked"]
names = st.sampled_from(ODD) | st.text("ab1 \"'“”#,.:(=é-%", min_size=1, max_size=5).filter(str.strip)
notes = st.text("ab #\"'", max_size=6).map(str.strip)
tests = (
    st.builds(Test, names)
    | st.builds(Test, names, st.sampled_from(["=", "!=", "in"]), st.tuples(names))
    | st.builds(Test, names, st.sampled_from(["<", ">="]), st.tuples(st.sampled_from(["-3", "38.5", "1e-07"])))
    | st.builds(Test, names, st.sampled_from(["<=", ">"]), st.just(("-3",)), st.sampled_from(["0.5", "1e-07"]))
)
premises = st.recursive(
    tests,
    lambda part: st.builds(Not, part) | st.builds(Gate, st.integers(1, 3), st.tuples(part, part, part)),
    max_leaves=5,
)
terms = st.builds(Term, names.map("z{}".format), st.just("") | names)  # No premise tests these, so there is no cycle.
cfs = st.floats(-1, 1).map(lambda cf: round(cf, 20))
lines = (
    st.builds(Rule, names, st.none() | premises, terms, cfs, st.booleans(), st.booleans(), notes, st.just(0))
    | st.builds(Rejected, premises, terms, notes)
    | st.builds(Setting, st.sampled_from(["classes", "forbid"]), st.tuples(names, names), notes)
    | st.builds(Comment, st.just("") | notes.map("#{}".format))
)


def links(base):
    return [f"{print_link(rule)} {rule.cf:g}" for rule in base.rules]


@quick
@given(st.lists(lines, max_size=4))
def test_printed_rules_parse_to_an_equal_base(drawn):
    unique = [replace(line, id=line.id + "_" * i) if isinstance(line, Rule) else line for i, line in enumerate(drawn)]
    base = RuleBase((Setting("threshold", ("0.2",)), Setting("combine", ("emycin",)), *unique))
    assert parse_rules(str(base)) == base


WORDS = ["if", "then", "and", "not", "2", "of", "(", ")", "a", "cf", "0.5", '"', "#", "\n", ":-", ",", ".", ";", ">"]


@settings(quick, max_examples=400)
@given(st.sampled_from(["", "if a then ", "p :- "]), st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join))
def test_any_text_imports_or_is_refused(start, text):
    try:
        base = import_text(start + text, RuleOptions()).base
    except InputError:
        return
    assert parse_rules(str(base)) == base


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("if sore throat then flu", 1, 9, "in quotes"),
        ("# note\nif a\nthen b cf 80", 3, 11, "outside −1 to 1"),
        ('if a then "b', 1, 11, "not closed"),
        ("if a then b\n.", 2, 1, "starts with"),
        ("if 3 of (a, b) then c", 1, 4, "from 1 to 2"),
        ("x: if a then b\nx: if c then b", 2, 0, "already stands on line 1"),
    ],
)
def test_errors_have_a_place_and_a_cause(text, line, column, cause):
    with pytest.raises(RuleError, match=cause) as caught:
        parse_rules(text)
    assert (caught.value.line, caught.value.column) == (line, column)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("if " + "(" * 10_000 + "a" + ")" * 10_000 + " then b", "nested"),
        ("if " + "not " * 10_000 + "a then b", "nested"),
        ("if a\n" + "and a\n" * 30_000 + "then b", "longer than the limit"),
        ("if a then b\n" * 50_001, "more rules than the limit"),
        ("\n" * 500_001, "more lines than the limit"),
        ("\n" * 50_000 + "if a then b\nif b then a", "cycle"),
    ],
    ids=["brackets", "negations", "length", "count", "lines", "cycle"],
)
def test_input_past_the_limits_is_refused_quickly(text, cause):
    start = time.process_time()
    with pytest.raises(RuleError, match=cause):
        import_text(text, RuleOptions(), strict=True)
    assert time.process_time() - start < 5


def test_softened_premises_together_give_nine_tenths():
    *parts, kept = soften(parse_rules("if a and b and c then p\nif d then q locked")).rules
    assert 1 - math.prod(1 - rule.cf for rule in parts) == pytest.approx(0.9, abs=1e-3)
    assert (len(parts), kept.cf) == (3, 1)


@pytest.mark.parametrize(
    "ending",
    [
        "{cf 0.8}",
        "CF0.8",
        "with CF 0.8",
        "with certainty 0.8",
        "(0.8)",
        "0,8",
        "80%",
        "MB 0.9 MD 0.1",
        "\n0.8",
        "CNF 80;\nscale 100",
    ],
)
@pytest.mark.parametrize("start", ["Rule: 1\n", "1. ", "- "])
def test_textbook_spellings(start, ending):
    imported = import_text(f"{start}IF sore throat\nAND t is above 38\nTHEN flu {ending}", RuleOptions())
    assert (links(imported.base), imported.notes) == (['if "sore throat" and t > 38 then flu 0.8'], ())


def test_several_conclusions_keep_their_cfs_and_prose_is_listed():
    text = "If in doubt, then ask.\nIF a THEN b {cf 0.5};\n  c {cf 0.3}\nIF d THEN e AND f CF 0.2"
    imported = import_text(text, RuleOptions())
    assert links(imported.base) == ["if a then b 0.5", "if a then c 0.3", "if d then e 0.2", "if d then f 0.2"]
    assert imported.notes == ("Line 1 was skipped: If in doubt, then ask.",)


@pytest.mark.parametrize("word", ["else", "or"])
def test_a_branching_conclusion_is_refused(word):
    with pytest.raises(RuleError, match=f"line 2: .*“{word}”"):
        import_text(f"\nif a then b {word} c", RuleOptions())


def test_prolog_clauses_are_read_and_mended():
    imported = import_text("A theory\rp :- q,\r  p-3 t. q(X) :- size(X, big), \\+ r(X).\r", RuleOptions())
    assert links(imported.base) == ["if q and p-3 = t then p 1", "if size = big and not r then q 1"]
    assert ["lacks its “=”" in imported.notes[0], imported.notes[1]] == [True, "Line 1 was skipped: A theory"]


@pytest.mark.parametrize(
    "text",
    [
        "if,then,cf\na,flu,0.5\nb,,0.25\n",
        "My rules\nCF (%);Conclusion;Condition\n50;flu;a\n25;flu;b\n",
        "if,then,MB,MD\na,flu,0.6,-0.1\nb,flu,0.5,0.25\n",
        "no,disease,a,b\n1,flu,0.5,0.25\n2,cold,0,\n",
        "a,b,disease\n0.5,0.25,flu\n0,0,cold\n",
        ",flu,cold\na,0.5,0\nb,0.25,0\nc,0,0\n",
    ],
)
def test_rule_rows_and_matrices(text):
    assert links(import_sheets([delimited(text)], RuleOptions()).base) == ["if a then flu 0.5", "if b then flu 0.25"]


def test_no_column_of_a_rule_table_is_lost_silently():
    imported = import_sheets([delimited("IF,AND,THEN,CF,ward\na,b or c,flu,,north\n")], RuleOptions())
    assert links(imported.base) == ["if a and (b or c) then flu 1"]
    assert ["“ward”" in imported.notes[0], "no CF" in imported.notes[1]] == [True, True]


@pytest.mark.parametrize("name", ["out.rules", "out.csv", "out.xlsx"])
def test_written_rules_read_back(tmp_path, name):
    base = parse_rules(
        "# Model-written.\ncombine emycin\n"
        'if "=1+1" and 2 of (a, not b, t > 3) then x is "y, z" cf -0.25 locked # why\n'
        'always é cf 0.1 protected\nif "no. #1" then é\nrejected if a then é\n'
    )
    write_rules(tmp_path / name, base)
    assert read_rules(tmp_path / name).base == base
