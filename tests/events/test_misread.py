"""Ordinary files that were once misread or refused: one of each kind, with its right result."""

import json
import re
import warnings

import pytest

import dgm
from dgm.events.reading.containers import find_files
from dgm.events.reading.options import Options
from dgm.events.reading.preview import preview
from tests.events.seeing import MISREAD, said

COUNTRIES = ["Aldor", "Brena", "Corvi", "Dunmar", "Elsby"]
# The file, its options, what `describe` gives, and what must be said.
RIGHT = [
    ("acled_saved_by_r.csv", {}, {"events": 3, "actors": 3}, "3 rows with no target"),
    ("r_missing_NA.csv", {}, {"events": 4, "actors": 4}, "3 rows with no target"),
    ("minus9_actor.csv", {}, {"events": 3, "actors": 3}, "'-9' is taken for a missing actor"),
    ("month_unknown.csv", {}, {"events": 6, "first": "2021-01-01"}, "2 rows with an unknown month or day"),
    ("day_unknown.csv", {}, {"events": 8, "skipped": 0}, "2 rows with an unknown month or day"),
    ("dyad_year_zeros.csv", {}, {"events": 5}, "19 rows with a weight of zero"),
    ("increments.csv", {}, {"events": 8}, "'increment' has negative values, so it is not used"),
    ("increments.csv", {"weight": "increment"}, {"events": 5, "skipped": 3}, "a negative weight"),
    (
        "spells_start_end.csv",
        {},
        {"events": 8, "first": "1990-01-01", "last": "1997-01-01"},
        "'end' is not used",
    ),
    ("many_recipients.csv", {}, {"events": 12, "actors": 5}, "Split 4 cells"),
    ("polecat_lists.txt", {}, {"events": 7, "actors": 5}, "1 row with no target"),
    ("source_is_outlet.csv", {}, {"events": 8, "actors": 5}, "'initiator' is taken as the source"),
    ("from_to_are_years.csv", {}, {"events": 8, "actors": 5}, "'country_a' is taken as the source"),
    ("tij_ids_like_years.dat", {}, {"events": 28, "first": 32520}, "the date is column 1"),
    ("tij.dat", {}, {"events": 8, "first": 28820, "period": "20"}, "the date is column 1"),
    ("gephi_type_undirected.csv", {}, {"events": 8, "directed": False}, "calls its ties undirected"),
    ("phoenix_cline_header.csv", {}, {"events": 8, "actors": 5, "layout": "Phoenix", "coding": "cameo"}, ""),
    ("phoenix_utd_header.csv", {}, {"events": 8, "actors": 5, "layout": "Phoenix", "coding": "cameo"}, ""),
    ("source_target_suffix.tsv", {}, {"events": 3}, "'SOURCE_FORUM' is taken as the source"),
    ("ml_events.csv", {}, {"events": 4, "actors": 3}, "'u' is taken as the source"),
    ("ccode.csv", {}, {"events": 8, "actors": 5}, "'ccode1' is taken as the source"),
    ("r_write_table.txt", {}, {"events": 8, "actors": 5, "skipped": 0}, ""),
    ("jodie_short_header.csv", {"source": "user_id", "target": "item_id"}, {"events": 8, "last": 252}, ""),
    ("snapshots", {}, {"events": 15, "first": "2001-01-01", "last": "2003-01-01"}, "dated by its name"),
    ("iso_weeks.csv", {}, {"events": 8, "first": "2021-01-04", "last": "2021-02-22", "period": "week"}, ""),
    ("gephi_timeset.csv", {}, {"events": 8, "directed": True, "last": "2021-04-28"}, ""),
    ("packed_dates.csv", {"date_format": "%d%m%Y"}, {"events": 6, "first": "2021-01-13"}, ""),
    ("packed.tar.bz2", {}, {"events": 3, "layout": "KONECT"}, "README.net"),
    ("gzip_named_txt.txt", {}, {"events": 3}, ""),
    ("acled_api.json", {}, {"events": 8, "layout": "ACLED"}, ""),
    ("net.gexf", {}, {"events": 8, "actors": 5}, "undirected"),
    ("events.dta", {}, {"events": 8, "actors": 5, "first": "2021-01-14"}, ""),
    ("licensed.zip", {}, {"events": 8}, "LICENSE.*codebook.pdf.*notes.txt"),
    ("sent_twice.zip", {}, {"events": 10}, r"2021 \(1\).csv: it repeats 2021.csv"),
    ("overlap.zip", {}, {"events": 9}, "Counted 2 events once"),
    ("hidden_sheet.xlsx", {}, {"events": 12}, "Old draft: it is hidden"),
    ("lookup_sheet.xlsx", {"source": "Who did it?", "target": "To whom"}, {"events": 12}, "sheet Places"),
    (
        "lookup_sheet.xlsx",
        {"date": 1, "source": 2, "target": 3},
        {"events": 12, "skipped": 0},
        "sheet Places",
    ),
    ("other_headers.zip", {"source": 2, "target": 3}, {"events": 8}, ""),
]


@pytest.mark.parametrize(("name", "options", "expected", "note"), RIGHT, ids=[case[0] for case in RIGHT])
def test_each_is_read_rightly(name, options, expected, note):
    events = dgm.load(MISREAD / name, **options)
    described = json.loads(json.dumps(events.describe()))
    assert {key: described[key] for key in expected} == expected
    assert re.search(note, said(events)) if note else not events.notes


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("time_of_day_only.csv", "times of day but no dates"),
        ("pajek.net", "is a Pajek network"),
        ("other_headers.zip", "a.csv: it is not clear which columns"),
        ("lookup_sheet.xlsx", "sheet Log: it is not clear which columns"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(dgm.InputError, match=message):
        dgm.load(MISREAD / name)


def periods_of(name):
    return dgm.fit(dgm.load(MISREAD / name)).periods


def test_zeros_make_no_ties():
    assert periods_of("dyad_year_zeros.csv")["edges"].tolist() == [3, 2]


def test_the_default_period_is_never_finer_than_the_data():
    assert periods_of("quarters.csv")["edges"].tolist() == [3] * 8
    assert periods_of("five_yearly.csv")["period"].dt.year.tolist() == list(range(1990, 2021, 5))


def test_details():
    assert dgm.load(MISREAD / "source_is_outlet.csv").actors.names == COUNTRIES
    assert dgm.load(MISREAD / "from_to_are_years.csv").actors.names == COUNTRIES
    assert dgm.load(MISREAD / "gephi_type_undirected.csv").kinds == ()
    assert len(set(dgm.load(MISREAD / "date_and_time.xlsx").time.astype("datetime64[h]"))) == 8
    roots = dgm.load(MISREAD / "root_codes.csv", type_column="EventRootCode", coding="cameo")
    names = ["statement", "consult", "demand", "protest", "fight", "mass violence"]
    assert [roots.kinds[kind].name for kind in roots.kind] == names


def test_a_fraction_of_a_second_shows_no_librarys_warning():
    with warnings.catch_warnings(action="error"):
        events = dgm.load(MISREAD / "fraction_format.csv", date_format="%d/%m/%Y %H:%M:%S.%f")
    assert str(events.time[0]) == "2021-01-14T09:15:00"


@pytest.mark.parametrize("options", [Options(), Options(date="1", source="2", target="3")])
def test_the_preview_shows_the_events_and_not_a_longer_list(options):
    seen = preview(find_files([MISREAD / "lookup_sheet.xlsx"]), options)
    assert (seen.sheet, seen.names) == ("lookup_sheet.xlsx, sheet Log", ["When", "Who did it?", "To whom"])
    assert [(sheet["read"], sheet["rows"]) for sheet in seen.sheets] == [(True, 12), (False, 250)]
    assert seen.roles["date"] == (0,)


def test_the_preview_picks_by_position_what_files_call_differently():
    assert preview(find_files([MISREAD / "other_headers.zip"]), Options()).choices == ["date", "2", "3"]
