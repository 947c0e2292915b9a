"""Damaged or oversized files load, or are refused with a message."""

import io
import random
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from model.catalogue import RESOURCES
from model.data.reading import read_table
from model.data.seen import Seen
from model.errors import InputError
from model.rules.parser import parse_rules
from model.rules.reading import read_rules
from model.rules.record import with_record
from model.samples import sample_table

CASES = "1.5,red,a\n-2,blue,b\n?,red,a\n4,blue,b\n"
MATRIX = [["disease", "fever", "rash"], ["flu", 0.8, 0.1], ["measles", 0.5, 0.9]]


def workbook(rows):
    """Text that starts with # becomes an error cell."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                if str(cell).startswith("#"):
                    sheet.write_formula(down, across, "=1/0", None, cell)
                else:
                    sheet.write(down, across, cell)
    return content.getvalue()


TABLES = {
    "a.csv": f"t,colour,class\n{CASES}".encode(),
    "a.tsv": f"t,colour,class\n{CASES}".replace(",", "\t").encode("utf-16"),
    "a.tab": f"t,colour,kind\nc,d,d\n,,class\n{CASES}".replace(",", "\t").encode(),
    "a.arff": f"@attribute t real\n@attribute c {{red,blue}}\n@attribute k {{a,b}}\n@data\n{CASES}{{0 1}}".encode(),
    "a.data": CASES.encode(),
    "a.xlsx": workbook(MATRIX),
}
RULES = {
    "a.rules": b'classes p, q\nr2: if t > 3 and (a or not "b c") then p cf 0.6 locked # x\nalways q cf -0.3\n',
    "b.rules": with_record("if 2 of (a, b, c in (x, y)) then p\n", Seen.of(sample_table("zoo").take([0]))).encode(),
    "a.txt": b"Rule: 1\nIF t is above 38 AND sore throat\nTHEN flu {cf 0.5}\n2. if a then b and c MB 0.6 MD 0.1\n",
    "a.pl": b"p :- a, not(b), x = v.\nq(X) ::- size(X, big).\nr :- @-3 'TAA', 2 of (a, b, c).\n",
    "a.csv": b"id,if,then,cf,note\n1,a and b,p,0.5,x\n2,t > 3,,-0.2,\n",
    "b.csv": b"disease;fever;rash\nflu;0,8;\nmeasles;0,5;0,9\n",
    "a.xlsx": workbook(MATRIX),
}
PIECES = [*(bytes([sign]) for sign in b"\0\t\n\r \"'#%(),-.019:;<=>?@[]{}|\xff"), b"1e999", b"9" * 30, "²−".encode()]


def damaged(content, rng):
    """With a few spans dropped, copied or overwritten. In a workbook, those of one of its parts."""
    if content.startswith(b"PK") and rng.random() < 0.8:
        book, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
        chosen = rng.choice([name for name in book.namelist() if "theme" not in name])
        with zipfile.ZipFile(packed, "w") as copy:
            for name in book.namelist():
                copy.writestr(name, damaged(book.read(name), rng) if name == chosen else book.read(name))
        return packed.getvalue()
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randint(0, len(content)), rng.randint(0, len(content))
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), content[other : other + 9]])
        content = content[:start] + piece + content[start + rng.choice([0, 1, 1, 5]) :]
    return content


def check_table(path):
    table = read_table(path).table
    assert {len(column.cells) for column in table.columns} == {len(table)}
    assert Seen.of(table).among(table).all()


def check_rules(path):
    base = read_rules(path).base
    assert parse_rules(str(base)).rules == base.rules


@pytest.mark.parametrize(
    ("check", "name"), [*((check_table, name) for name in TABLES), *((check_rules, name) for name in RULES)]
)
def test_a_damaged_file_loads_or_is_refused_by_name(tmp_path, check, name):
    path, whole, rng = tmp_path / name, (TABLES if check is check_table else RULES)[name], random.Random(0)
    path.write_bytes(whole)
    check(path)
    named = set()
    for _ in range(100):
        path.write_bytes(damaged(whole, rng))
        try:
            check(path)
        except InputError as error:
            named.add(error.file)
    assert named <= {str(path)}


@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([*MATRIX, ["cold", "#REF!", 0.2]], "#REF! in B4"),
        ([*MATRIX, ["#N/A", 0.1, 0.2]], "#N/A in A4"),
        ([["if", "then", "cf"], ["a", "p", 0.5], ["b", "q", "#DIV/0!"]], "#DIV/0! in C3"),
    ],
)
def test_an_error_cell_among_rules_is_refused(tmp_path, rows, cell):
    (tmp_path / "a.xlsx").write_bytes(workbook(rows))
    with pytest.raises(InputError, match=cell):
        read_rules(tmp_path / "a.xlsx")


def test_an_error_cell_among_cases_is_missing_and_named(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(workbook([["t", "c", "class"], [1.5, "red", "a"], ["#REF!", "#NAME?", "b"]]))
    reading = read_table(tmp_path / "a.xlsx")
    assert [column.text(1) for column in reading.table.columns] == ["", "", "b"]
    assert "#REF! in A3 and #NAME? in B3" in reading.notes[0]


CAPPED = """
import resource, sys
from pathlib import Path
from model.cascade.file import read_cascade
from model.data.reading import read_table
from model.errors import InputError
from model.project.archive import read_project
from model.rules.reading import read_rules

readers = {".rules": read_rules, ".pl": read_rules, ".cascade": read_cascade, ".priorbench": read_project}
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 400_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in map(Path, sys.argv[1:]):
    try:
        readers.get(path.suffix, read_table)(path)
    except InputError as error:
        print(error.cause)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_files_past_the_limits_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    deep = "(" * 10_000 + "a" + ")" * 10_000
    files = {
        "a.rules": (f"if {deep} then b", "nested"),
        "a.pl": (f"b :- not{deep}.", "nested"),
        "a.cascade": ('{"models":' + "[" * 1_000_000, "damaged"),
        "long.csv": ("1,2\n" * 10_000_001, "past the limit"),
        "wide.csv": ("10," * 10_000_000, "past the limit"),
        "a.arff": ("@attribute a real\n" * 30_000 + "@data\n" + "{0 1}\n" * 30_000, "past the limit"),
        "a.xlsx": ("", "unpacks to more"),
        "a.priorbench": ("", "unpacks to more"),
        "stray.xlsx": ("a cell", "past the limit"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
        if not text:
            with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as file:
                file.writestr("format.json", '{"format": "priorbench project", "version": 1}')
                file.writestr("records.json", "[]")
                file.getinfo("records.json").file_size = 3_000_000_000
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        for place in ("A1", "CZ900000"):
            sheet.write(place, "a cell")
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in files)]
    causes = subprocess.run(command, cwd=RESOURCES.parent, capture_output=True, text=True, check=True).stdout
    for cause, (_, expected) in zip(causes.splitlines(), files.values(), strict=True):
        assert expected in cause
