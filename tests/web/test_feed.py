import re
import shutil
import threading
from urllib.parse import urlsplit
from xml.etree import ElementTree

import feedparser
import pytest
import requests

from dgm.web import feed
from dgm.web.app import create_app
from dgm.web.resolving import resolve
from tests.support import serving, wait_until
from tests.test_digest_files import HOSTILE, Parsed, write_feed

ATOM = "{http://www.w3.org/2005/Atom}"
WEEKLY = "/digest.atom?data=file-feed&period=week"


def client_on(folder, **feed_options):
    folder.mkdir(parents=True, exist_ok=True)
    write_feed(folder / "a.csv", **feed_options)
    return create_app([str(folder)]).server.test_client()


def fetched(client, address=WEEKLY, **more):
    """As a reader asks: again after a 503."""
    (response,) = wait_until(lambda: [one for one in [client.get(address, **more)] if one.status_code != 503])
    return response


def test_a_valid_feed_whose_names_are_text(tmp_path):
    client = client_on(tmp_path / "feed", surges=[0])
    response = fetched(client)
    assert response.mimetype == "application/atom+xml"
    parsed = feedparser.parse(response.data, sanitize_html=False)
    assert (parsed.bozo, parsed.version, parsed.feed.author) == (False, "atom10", "dgm")
    assert [entry.category for entry in parsed.entries] == ["news"] + ["quiet"] * 11
    newest = parsed.entries[0]
    assert newest.title.startswith(
        f"The week of 13 May 2024: Events between {HOSTILE} and Partner 0 were high"
    )
    content = Parsed(newest.content[0].value)
    assert HOSTILE in content.text
    assert "script" not in content.tags

    root = ElementTree.fromstring(response.data)
    for element in (root, *root.iter(f"{ATOM}entry")):  # RFC 4287, 4.1.1 and 4.1.2
        assert [len(element.findall(ATOM + name)) for name in ("id", "title", "updated")] == [1, 1, 1]
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", element.findtext(f"{ATOM}updated"))
    assert len({entry.id for entry in parsed.entries}) == 12

    backend = client.application.extensions["dgm"]
    for link in [parsed.feed.link, newest.link, *content.links]:
        assert not backend.wait_for(lambda link=link: resolve(urlsplit(link).query, backend)).notices


def test_ids_hold_as_data_grow_and_the_server_moves(tmp_path):
    def ids(client, address=WEEKLY, **more):
        return [entry.id for entry in feedparser.parse(fetched(client, address, **more).data).entries]

    client = client_on(tmp_path / "feed")
    before = ids(client)
    moved = client_on(tmp_path / "elsewhere/renamed", weeks=22)
    shutil.rmtree(tmp_path / "feed")
    after = ids(moved, base_url="https://example.org")
    assert after[2:] == before[:-2]
    watching = ids(moved, f"{WEEKLY}&actor=B&actor=C")
    assert watching == ids(moved, f"{WEEKLY}&actor=C&actor=B&theme=dark")
    assert not set(watching) & set(after)


def test_polling_is_cheap_until_the_data_change(tmp_path, monkeypatch):
    client = client_on(tmp_path / "feed")
    headers = {"Accept-Encoding": "gzip"}
    headers["If-None-Match"] = fetched(client, headers=headers).headers["ETag"]
    with monkeypatch.context() as patched:
        patched.delattr(feed, "_latest")
        assert fetched(client, headers=headers).status_code == 304
    write_feed(tmp_path / "feed/a.csv", weeks=21)
    wait_until(lambda: fetched(client, headers=headers).status_code == 200)


@pytest.mark.parametrize("query", ["data=nothing", "actor=Nobody", "period=fortnight", "types=nonsense"])
def test_a_mistake_never_gives_another_feed(query):
    assert fetched(create_app(["simulated"]).server.test_client(), f"/digest.atom?{query}").status_code == 422


def test_work_that_takes_long_is_a_503_and_goes_on(tmp_path, monkeypatch):
    client, may_finish, finished = client_on(tmp_path / "feed"), threading.Event(), threading.Event()
    latest = feed._latest

    def slow(scene):
        if not may_finish.is_set():
            raise feed.PendingError(feed.digests.FINDINGS.task(scene.source, scene.settings), 0)
        found = latest(scene)
        finished.set()
        return found

    monkeypatch.setattr(feed, "_latest", slow)
    monkeypatch.setattr(feed, "WAIT_SECONDS", 0)
    response = client.get(WEEKLY)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "60")
    may_finish.set()
    assert finished.wait(60)
    assert client.get(WEEKLY).status_code == 200


def test_it_is_found_from_the_page_under_a_prefix():
    with serving("simulated", DGM_URL_PREFIX="/tools/dgm") as server, requests.Session() as session:
        session.trust_env = False
        page = session.get(
            f"{server.url}?data=simulated&view=changes&among=chosen&actor=Aldavia&at=2012"
        ).text
        (address,) = re.findall(r'type="application/atom\+xml" href="(.*?)"', page)
        assert address == "digest.atom?data=simulated&amp;actor=Aldavia"
        assert "atom+xml" not in session.get(f"{server.url}?data=simulated").text
        parsed = feedparser.parse(
            wait_until(lambda: session.get(server.url + address.replace("&amp;", "&"))).content
        )
    assert parsed.feed.title.endswith("for Aldavia")
    assert all(
        link.href.startswith(server.url) for part in (parsed.feed, *parsed.entries) for link in part.links
    )
