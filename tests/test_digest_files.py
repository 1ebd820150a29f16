import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from markdown_it import MarkdownIt

import dgm
from tests.support import ROOT

HOSTILE = "<script>alert(1)</script> [x](y) *&amp;* `"


def write_feed(path, surges=(), weeks=20):
    """Steady daily events among eight pairs, of which those named surge in the last week."""
    lines = ["date,source,target"]
    for day in range(7 * weeks):
        date = np.datetime64("2024-01-01") + day
        for pair, name in enumerate([HOSTILE, *"BCDEFGH"]):
            count = 2 + (day + pair) % 3 + (20 + pair if pair in surges and day >= 7 * (weeks - 1) else 0)
            lines += [f"{date},{name},Partner {pair}"] * count
    path.write_text("\n".join(lines))
    return path


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_and_links_lead_to_the_server(tmp_path, run):
    options = [
        write_feed(tmp_path / "a.csv", [0]),
        "--period",
        "week",
        "--url",
        "https://example.org/dgm?data=u-1&view=x",
    ]
    run("digest", *options, "-o", tmp_path / "a.html")
    for page in (tmp_path / "a.html").read_text(), MarkdownIt().render(run("digest", *options)):
        parsed = Parsed(page)
        assert f"between {HOSTILE} and Partner 0" in parsed.text
        assert not parsed.tags & {"script", "style", "svg", "img", "link", "em"}
        assert all(link.startswith("https://example.org/dgm/?data=u-1&period=week&") for link in parsed.links)
        assert [HOSTILE] in [parse_qs(urlsplit(link).query).get("actor") for link in parsed.links]


def test_json_has_every_change_however_short_the_lists(tmp_path, run):
    file = write_feed(tmp_path / "a.csv", [1, 2, 3])
    run("digest", file, "--period", "week", "--top", 1, "-o", tmp_path / "a.json")
    found = json.loads((tmp_path / "a.json").read_text())
    assert found == dgm.digest(dgm.load(file), period="week", top=1).to_dict()
    assert (found["period"], found["has_news"]) == ("2024-05-13", True)
    assert list(found["changes"][0])[:7] == [
        "period",
        "actor",
        "partner",
        "kind",
        "before",
        "after",
        "probability",
    ]
    assert [row["actor"] for row in found["changes"] if row["partner"]] == ["D", "C", "B"]
    assert (len(found["sections"][1]["lines"]), found["sections"][1]["more"]) == (1, 2)
    assert re.search(r"List all 3.*top=3", run("digest", file, "--period", "week", "--top", 1), re.DOTALL)


def test_a_quiet_week_is_one_line(tmp_path, run):
    text = run("digest", write_feed(tmp_path / "a.csv"), "--period", "week")
    _, line, rule, *_ = text.split("\n\n")
    assert (line.startswith("A quiet week"), rule) == (True, "---")
    assert dgm.digest(dgm.load(tmp_path / "a.csv"), period="week").changes.empty


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (["--url", "javascript:alert(1)"], "--url"),
        (["--at", "2031"], "--at"),
        (["--actor", "Nobody"], "no actor"),
    ],
)
def test_mistakes(tmp_path, run, option, message):
    with pytest.raises(SystemExit, match=message):
        run("digest", write_feed(tmp_path / "a.csv", weeks=5), *option)


@pytest.mark.parametrize(("surges", "status"), [([1], 0), ([], 3)])
def test_the_cron_line_mails_only_news(tmp_path, surges, status):
    (line,) = re.findall("```cron\n(.*)\n```", (ROOT / "docs/following.md").read_text("utf-8"))
    assert "%" not in line  # cron would read it as the end of the command
    (tmp_path / "feed").mkdir()
    write_feed(tmp_path / "feed/a.csv", surges)
    (tmp_path / "mail").write_text("#!/bin/sh\ncat > sent\n")
    (tmp_path / "mail").chmod(0o755)
    path = os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), os.defpath])
    done = subprocess.run(
        ["sh", "-c", line.split(maxsplit=5)[5]], cwd=tmp_path, env=os.environ | {"PATH": path}
    )
    assert done.returncode == status
    assert (tmp_path / "sent").exists() == bool(surges)
    if surges:
        assert "between B and Partner 1" in Parsed((tmp_path / "sent").read_text()).text
