"""An upload in format 1 never ends in a new question or refusal.

Each file here opened with the reader that wrote that format, which gave the numbers beside it.
"""

import io
import zipfile

import pytest
import xlsxwriter

import dgm
from dgm.events.loading import load_files
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options, Rule, StoredOptions
from tests.events.seeing import MISREAD

LOG = "date,source,target\n2021-01-14,A,B\n2021-02-03,B,C\n"


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return content.getvalue()


def workbook(rows, *, hidden=False, as_times=False):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        book.add_worksheet("About").write(0, 0, "Counted by the port office")
        sheet = book.add_worksheet("Log")
        for at, cells in enumerate(rows):
            sheet.write_row(at, 0, cells, book.add_format({"num_format": "hh:mm"}) if as_times else None)
        if hidden:
            sheet.hide()
    return content.getvalue()


PHOENIX = (MISREAD / "phoenix_cline_header.csv").read_text()
GEPHI = "date,source,target,type\n2021-01-14,A,B,{}\n"
# The rule that would stop it; the file's name and content; its events and actors.
STORED = [
    (Rule.WEIGHTS, "a.csv", "date,source,target,weight,count\n2021-01-14,A,B,2,3\n", 1, 2),
    (Rule.LISTS, "a.csv", "date,source,target\n2021-01-14,A,[]\n", 1, 2),
    (Rule.MISSING, "a.csv", 'date,source,target\n2021-01-14,"A",-9\n', 1, 2),
    (Rule.MISSING, "a.csv", "event_date,actor1,actor2\n2021-01-14,A,NA\n", 1, 2),
    (Rule.HIDDEN, "a.xlsx", workbook([line.split(",") for line in LOG.split()], hidden=True), 2, 3),
    (Rule.NAMES, "a.zip", zipped(log=LOG, licensees="date,firm,town\n2020-01-01,X,Y\n"), 2, 3),
    (
        Rule.NAMES,
        "a.zip",
        zipped(log=LOG, licensed=GEPHI.format("x").replace("2021-01-14", "01/02/2020")),
        2,
        3,
    ),
    (Rule.COLUMNS, "a.csv", "date,attacker,target,source\n2021-01-01,X,A,Bugle\n", 1, 2),
    (Rule.COLUMNS, "a.csv", "year,one,other,from,to\n1990,A,B,1990,1995\n", 1, 2),
    (Rule.COLUMNS, "a.csv", "2020-05-01,Log,draft\nDay of it,Who,Whom\n" + "2021-01-14,A,B\n" * 3, 4, 4),
    (Rule.COLUMNS, "a.zip", zipped(a=PHOENIX, b=LOG), 10, 13),
    (Rule.COLUMNS, "a.zip", zipped(a=GEPHI.format("Directed"), b=GEPHI.format("Undirected")), 2, 2),
    (Rule.FORMATS, "a.xlsx", workbook([["time", "from", "to"], [0.5, "A", "B"]], as_times=True), 1, 2),
    (Rule.FORMATS, "a.txt", "*Vertices 3\n*Arcs\n1 2 2001\n2 3 2002\n", 2, 3),
]


@pytest.mark.parametrize(
    ("rule", "name", "content", "events", "actors"), STORED, ids=[one[0].name for one in STORED]
)
def test_what_is_now_asked_about_still_opens(tmp_path, rule, name, content, events, actors):
    (path := tmp_path / "0").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(dgm.InputError):
        load_files([File(name, path)], Options())
    stored = load_files([File(name, path)], StoredOptions())
    assert (stored.total, len(stored.actors)) == (events, actors)
    assert rule.value in stored.notes[0].text


@pytest.mark.parametrize(
    ("name", "events"), [("dyad_year_zeros.csv", 5), ("sent_twice.zip", 10), ("licensed.zip", 8)]
)
def test_what_was_misread_is_now_read_rightly(name, events):
    assert load_files([File(name, MISREAD / name)], StoredOptions()).total == events


def test_nothing_that_was_read_is_now_passed_over(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "0") as book:
        for year, extra in ((2020, []), (2021, ["weight", "count"])):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["date", "source", "target", *extra])
            sheet.write_row(1, 0, [f"{year}-01-14", "A", "B", *range(2, 2 + len(extra))])
    (tmp_path / "1").write_text(LOG)
    files = [File("a.xlsx", tmp_path / "0"), File("meta.txt", tmp_path / "1")]
    assert [load_files(files, options).total for options in (Options(), StoredOptions())] == [1, 4]


def test_a_damaged_upload_is_still_refused(tmp_path):
    (tmp_path / "0").write_text("PK broken")
    with pytest.raises(dgm.InputError, match="cannot be unpacked"):
        load_files([File("a.zip", tmp_path / "0")], StoredOptions())
