"""Tables as people save them give the right values, or a message with the cause."""

import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from model.data.formats import read_sheets
from model.data.reading import ReadOptions, interpret, read_table
from model.data.sheets import delimited
from model.data.table import Role
from model.data.writing import write_table
from model.errors import InputError
from model.rules.parser import parse_rules
from model.rules.reading import expected_by

CLEAN = "t,region,class\n28.7,NA,a\n-3,EU,b\n1200.5,NA,a\n"
VALUES = {"t": ["28.7", "-3", "1200.5"], "region": ["NA", "EU", "NA"], "class": ["a", "b", "a"]}
HEAD, BODY = CLEAN.split("\n", 1)
TABBED = BODY.replace(",", "\t")


def cells(table):
    return {column.name: [column.text(row) for row in range(len(table))] for column in table.columns}


@pytest.fixture
def read(tmp_path):
    def read(content, name="cases.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name, ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\r\n\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("1200.5", '"1,200.5"').replace("-3", "−3"),
        CLEAN.replace("28.7", "２８．７").replace("-3", "3-"),
        CLEAN.replace("5,NA,a", "5, na ,A."),
        f"Ward survey\n\n{CLEAN}Source: the ward,,\n",
        f"Exported,today,ward\n{CLEAN}",
        f"{HEAD}\n°C,,\n{BODY}",
        f"{HEAD}\n-,,\n{BODY}",
        f"{CLEAN}{HEAD}\nTotal,,3\n",
    ],
)
def test_ways_of_saving_give_the_same_cases(read, content):
    table = read(content).table
    assert cells(table) == VALUES
    assert table.columns[0].numeric


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.arff",
            f"@RELATION r\n@attribute t real\n@attribute region {{NA,EU}}\n@attribute class {{a,b}}\n@data\n{BODY}",
        ),
        ("a.tab", f"t\tregion\tclass\nc\td\td\n\t\tclass\n{TABBED}"),
        ("a.tab", f"A title\nt\tregion\tclass\t\nc\t\td\t\n\n\t\tclass\t\n{TABBED}"),
        ("a.data", BODY.replace("\n", ".\n")),
    ],
)
def test_formats_that_declare_their_columns(read, tmp_path, name, content):
    (tmp_path / "a.names").write_text("a, b. | classes\nt: continuous.\nregion: NA, EU.\n")
    assert cells(read(content, name).table) == VALUES


def test_arff_keeps_a_quoted_comma_and_fills_sparse_rows(read):
    text = "@attribute n numeric\n@attribute c {'x, y',null}\n@data\n1,'x, y'\n{1 null}\n{0 5}\n"
    assert cells(read(text, "a.arff").table) == {"n": ["1", "0", "5"], "c": ["x, y", "null", "x, y"]}


@pytest.mark.parametrize(
    ("content", "column", "values"),
    [
        ("t;class\n28,7;a\n", "t", ["28.7"]),
        ("t\n28,7\n3,1\n", "t", ["28.7", "3.1"]),
        ("x,class\n1,a\n2_1,b\n", "x", ["1", "2_1"]),
        ("x,y,class\n7,1,a\n7,2,a\n", "x", ["7", "7"]),
        ("x,class\nlow (0.8),a\nhigh,b\n", "x", ["low (0.8)", "high"]),
        ("colour,class\nred,a\ndark blue,\nred,b\n", "colour", ["red", "dark blue", "red"]),
        ("kind,x,class\nmean,1,a\nmax,2,b\nmin,4,a\n", "kind", ["mean", "max", "min"]),
        ("grade,class\n# 1,a\n# 2,b\nnone,a\n", "grade", ["# 1", "# 2", "none"]),
        ("1,,\n2,3,a\n4,5,b\n5,6,a\n", "column1", ["1", "2", "4", "5"]),
    ],
)
def test_no_case_is_dropped_or_misread(read, content, column, values):
    assert cells(read(content).table)[column] == values


@pytest.mark.parametrize("repeats", [1, 1000])
def test_a_question_mark_is_missing_and_na_is_a_region(read, repeats):
    table = read("x,region,class\n" + "1.5,NA,a\n?,EU,b\n3,NA,a\n" * repeats).table
    assert table.columns[0].numeric
    assert cells(table)["x"] == ["1.5", "", "3"] * repeats
    assert cells(table)["region"] == ["NA", "EU", "NA"] * repeats


def test_a_mistyped_number_is_pointed_out(read):
    reading = read("x,class\n1.5,a\n2,a\n14.6 9,b\n4,b\n7,a\n9,b\n")
    assert reading.notes == ("Line 4: “14.6 9” under “x” is not a number, and counts as missing.",)


@pytest.mark.parametrize("date", ["2024-01-15", "15.01.2024", "1/15/2024", "15 Jan 2024", "January 15, 2024", "45306"])
def test_row_numbers_and_dates_are_not_learned_from(read, date):
    table = read(f'id,date,x,class\n1,"{date}",3,a\n2,"{date}",5,b\n').table
    assert [column.role for column in table.columns] == [Role.LABEL, Role.IGNORED, Role.INPUT, Role.TARGET]


def test_a_sequence_expands_without_a_position_zero_and_labels_are_mapped(read):
    text = "class,dna\n+,acgtacgtacgt\n-,ttgtacgtacgn\n"
    found = cells(read(text, sequence_start=-2, labels={"+": "promoter"}).table)
    assert list(found)[:4] == ["class", "p-2", "p-1", "p1"]
    assert (found["class"], found["p-1"], found["p10"]) == (["promoter", "-"], ["c", "t"], ["t", ""])


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        ("x;class\n1.234;a\n2.345;b\n", "could be 1.234 or 1234", 0),
        ('x,class\n1,a\n2,"b\n3,a\n', "quotation mark is not closed", 3),
        ("x,class\n1,a\n2,b\n3,4,a\n", "has 3 cells", 4),
        ("x,class\n", "no cases", 0),
        ("x,class\n1,a\n\0002,b\n", "text", None),
        (bytes(range(256)) * 4, "text", None),
    ],
)
def test_refusals_name_the_cause(read, content, cause, line):
    with pytest.raises(InputError, match=cause) as caught:
        read(content)
    assert caught.value.file.endswith("cases.csv")
    assert line in (None, caught.value.line)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_formula_stays_text(tmp_path, name):
    write_table(tmp_path / name, [["=1+1", "class"], [-2.5, "<b>x</b>"], [1, "@é"]])
    assert read_sheets(tmp_path / name)[0].rows[0][0] == ("'=1+1" if name == "out.csv" else "=1+1")
    assert cells(read_table(tmp_path / name).table) == {"=1+1": ["-2.5", "1"], "class": ["<b>x</b>", "@é"]}


PIECES = ["a", "class", "1", "2.5", "1,5", "?", "#", '"', " ", ",", ",", ";", "\t", "\n", "\n", "total", "(1)", "-"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_loads_or_is_refused(text):
    try:
        table = interpret([delimited(text)], ReadOptions()).table
    except InputError:
        return
    assert {len(column.cells) for column in table.columns} == {len(table)}


def test_an_opendocument_workbook(tmp_path):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    cases = (["A title"], ["Größe", "class"], [1.5, "a"], [2.5, "b"], [3.5, "a"])
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in cases)
    spaces = " ".join(f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="Cases">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "cases.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{sheet}</office:body></office:document-content>",
        )
    table = read_table(tmp_path / "cases.ods").table
    assert (table.input("größe").cells.tolist(), table.classes) == ([1.5, 2.5, 3.5], ("a", "b"))


def test_a_far_cell_that_has_only_a_style_is_no_part_of_the_table(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "cases.xlsx") as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(CLEAN.splitlines()):
            sheet.write_row(number, 0, line.split(","))
        sheet.write_blank("XFD1000000", None, book.add_format({"bold": True}))
    assert cells(read_table(tmp_path / "cases.xlsx").table) == VALUES


@pytest.mark.parametrize("rule", ["if Skew > 0 then a", "if skew-2 > 0 then a", "if SKEW > 0 and skew-2 > 0 then a"])
def test_headings_that_differ_in_letter_case_are_found_in_either_order(tmp_path, rule):
    for text in ("Skew,skew,class\n1.5,7.5,a\n2.5,8.5,b\n", "skew,Skew,class\n7.5,1.5,a\n8.5,2.5,b\n"):
        (tmp_path / "twins.csv").write_text(text)
        table = read_table(tmp_path / "twins.csv", expected=expected_by(parse_rules(rule))).table
        assert (table.input("Skew").cells[0], table.input("skew-2").cells[0]) == (1.5, 7.5)
