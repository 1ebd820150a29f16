import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import dgm
from tests.support import DGM


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("paths", "period,actor,sender,sender_sd,receiver,receiver_sd"),
        ("periods", "period,edges,density,density_sd,misfit,reinitialised,log_loss"),
    ],
)
def test_fit_writes_what_python_returns(run, table, columns):
    text = run("fit", "simulated", "--table", table, "--period", "quarter", "--discount", "0.7")
    assert text.startswith(columns)
    assert text.splitlines()[1].startswith("2010-01-01,")
    expected = getattr(dgm.fit(dgm.load("simulated"), period="quarter", discount=0.7), table)
    written = pd.read_csv(io.StringIO(text), parse_dates=["period"])
    pd.testing.assert_frame_equal(written, expected, check_dtype=False, atol=1e-8)


def test_describe(run, keds):
    described = json.loads(run("describe", "casia"))
    keys = ("events", "skipped", "self_loops", "actors", "first", "last")
    assert [described[key] for key in keys] == [8377, 0, 1119, 130, "1989-05-02", "1999-07-31"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("fit nowhere", "nowhere"),
        ("fit simulated --discount 1.5", "discount"),
        ("fit simulated --discount nan", "discount"),
        ("fit simulated --discount much", "--discount"),
        ("fit simulated --threshold -1", "threshold"),
        ("fit simulated --period decade", "period"),
        ("fit simulated --types gossip", "gossip"),
        ("fit simulated --since yesterday", "since"),
        ("fit simulated --since 2050", "since"),
        ("fit simulated -o no/such/folder.csv", "folder.csv"),
        ("fetch atlantis", "atlantis"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(run, arguments, named):
    with pytest.raises(SystemExit) as stop:
        run(*arguments.split())
    assert named in stop.value.code
    assert "\n" not in stop.value.code


def test_a_failed_run_leaves_the_output_file_alone(run, tmp_path):
    (tmp_path / "kept.csv").write_text("earlier results")
    with pytest.raises(SystemExit):
        run("fit", "simulated", "--types", "gossip", "-o", tmp_path / "kept.csv")
    assert (tmp_path / "kept.csv").read_text() == "earlier results"


def test_a_closed_pipe_is_no_error():
    with subprocess.Popen(
        [*DGM, "fit", "simulated"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_imports_nothing_heavy():
    check = "import sys, dgm.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
