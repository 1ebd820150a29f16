"""Merging, dropping and keeping the busiest, against pandas, through Python and the command."""

import io

import numpy as np
import pandas as pd
import pytest

import dgm

NAMES = ["Korea, South", 'The "Front"', "Ann", "Bo", "Cy", "Di", "Ed"]


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    drawn = pd.DataFrame(
        {
            "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, 400), "D"),
            "source": random.choice(NAMES, 400),
            "target": random.choice(NAMES, 400),
            "weight": random.integers(1, 9, 400),
        }
    )
    # Few rows but many events; an actor of 2020 alone; and one who deals only with Ed.
    rows = [
        ("2021-03-01", "Heavy", "Ann", 5000),
        ("2020-02-01", "Early", "Bo", 2),
        ("2021-05-01", "Fan", "Ed", 1),
    ]
    added = pd.DataFrame(rows, columns=drawn.columns).astype({"date": drawn.date.dtype})
    return pd.concat([drawn, added], ignore_index=True)


def by_pandas(frame, merge=None, drop=(), busiest=None, since="1900"):
    frame = frame[frame.date >= since]
    for name, members in (merge or {}).items():
        frame = frame.replace({side: dict.fromkeys(members, name) for side in ("source", "target")})
    frame = frame[~frame.source.isin(drop) & ~frame.target.isin(drop)]
    if busiest:
        received = frame[frame.source != frame.target].groupby("target").weight.sum()
        kept = frame.groupby("source").weight.sum().add(received, fill_value=0).nlargest(busiest).index
        frame = frame[frame.source.isin(kept) & frame.target.isin(kept)]
    return frame


def rows_of(table):
    return sorted(zip(pd.to_datetime(table.date), table.source, table.target, table.weight, strict=True))


@pytest.mark.parametrize(
    ("choice", "flags"),
    [
        ({"merge": {"X, Y": NAMES[:3]}}, ["--merge", 'X, Y="Korea, South","The ""Front""", Ann']),
        ({"merge": {"Ann": ["Bo"]}}, ["--merge", "Ann=Bo"]),
        ({"merge": {"P": ["Ann", "Bo"], "Q": ["P", "Cy"]}}, ["--merge", "P=Ann,Bo", "--merge", "Q=P,Cy"]),
        ({"merge": {"P": ["Ann", "Bo"]}, "drop": ["P"]}, ["--merge", "P=Ann,Bo", "--drop", "P"]),
        ({"drop": ["Korea, South", "Ed"]}, ["--drop", "Korea, South", "--drop", "Ed"]),
        ({"busiest": 3}, ["--busiest", "3"]),
        ({"busiest": 3, "drop": ["Ann"]}, ["--busiest", "3", "--drop", "Ann"]),
        ({"since": "2021", "drop": ["Early"]}, ["--since", "2021", "--drop", "Early"]),
        (
            {"since": "2021", "merge": {"P": ["Early"], "Q": ["P", "Cy", "Di"]}, "busiest": 4},
            ["--since", "2021", "--merge", "P=Early", "--merge", "Q=P,Cy,Di", "--busiest", "4"],
        ),
    ],
    ids=str,
)
def test_as_pandas_would(frame, choice, flags, run, tmp_path):
    expected, events = by_pandas(frame, **choice), dgm.load(frame, **choice)
    assert rows_of(events.table) == rows_of(expected)
    assert events.actors.codes == sorted({*expected.source, *expected.target})
    involved = [
        expected.weight[(expected.source == a) | (expected.target == a)].sum() for a in events.actors.codes
    ]
    assert events.actors.events.tolist() == involved
    frame.to_csv(tmp_path / "events.csv", index=False)
    assert rows_of(pd.read_csv(io.StringIO(run("export", tmp_path / "events.csv", *flags)))) == rows_of(
        expected
    )


def test_the_fit_is_that_of_a_table_prepared_by_hand(frame):
    choice = {"merge": {"P": ["Ann", "Bo"]}, "drop": ["Ed"]}
    fits = [
        dgm.fit(events, period="quarter", method="filter").paths
        for events in (dgm.load(frame, **choice), dgm.load(by_pandas(frame, **choice)))
    ]
    pd.testing.assert_frame_equal(*fits)


def test_a_member_still_finds_the_whole(frame):
    actors = dgm.load(frame, merge={"P": ["Ann", "Bo"], "Q": ["P", "Cy"]}).actors
    assert {actors.codes[actors.find(name)] for name in ("Ann", "P", "Cy")} == {"Q"}


@pytest.mark.parametrize(
    ("choice", "said"),
    [
        ({"merge": {"P": ["Ann", "Nobody"]}}, "no actor 'Nobody'"),
        ({"merge": {"Q": ["P", "Cy"], "P": ["Ann", "Bo"]}}, "no actor 'P'"),
        ({"merge": {"P": ["Ann", "Bo"], "Q": ["Bo", "Cy"]}}, "'Bo' has already been merged into 'P'"),
        ({"merge": {"P": ["Ann", "Bo"]}, "drop": "Bo"}, "'Bo' has already been merged into 'P'"),
        ({"merge": {"P": []}}, "merge must be"),
        ({"merge": ["Ann", "Bo"]}, "merge must map"),
        ({"drop": "Nobody", "since": "2021"}, "no actor 'Nobody'"),
        ({"drop": NAMES, "busiest": 2}, "no events are left"),
        ({"busiest": 1}, "busiest must be"),
    ],
    ids=str,
)
def test_mistakes(frame, choice, said):
    with pytest.raises(dgm.InputError, match=said):
        dgm.load(frame, **choice)
