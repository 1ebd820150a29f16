import io

import pytest

from dgm import folders
from dgm.web.access import Access
from dgm.web.app import create_app

CSV = b"date,source,target\n2020-01-01,A,B\n2020-02-01,B,C\n"
PAGE = {"X-Requested-With": "dgm"}


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("DGM_HOME", str(tmp_path))

    def start(address="127.0.0.1", hosts=(), uploads=None):
        return create_app(["simulated"], access=Access.listening_on(address, hosts, uploads)).server

    return start


def send(client, content=CSV, name="a.csv", headers=PAGE):
    return client.post("/uploads", data={"files": (io.BytesIO(content), name)}, headers=headers)


def upload(client):
    key = send(client).json["id"]
    assert client.put(f"/uploads/{key}", json={"title": "Mine"}, headers=PAGE).status_code == 200
    return key


def stored():
    return [path for path in folders.home().rglob("*u-*") if path.parent.name != "locks"]


def test_a_link_works_for_others_and_after_a_restart_without_the_cache(start):
    key = upload(start().test_client())
    assert (folders.home() / "uploads" / key / "0").read_bytes() == CSV
    for path in (folders.home() / "cache").iterdir():
        path.unlink()
    assert "2020-02-01,B," in start().test_client().get(f"/download/chart.csv?data={key}&period=month").text


def test_only_the_uploader_can_delete_and_then_nothing_is_left(start):
    server = start()
    owner, colleague = server.test_client(), server.test_client()
    key = upload(owner)
    other = upload(colleague)
    assert colleague.get(f"/download/chart.csv?data={key}").status_code == 200
    assert colleague.delete(f"/uploads/{key}", headers=PAGE).status_code == 422
    assert owner.put(f"/uploads/{key}", json={"source": "3", "target": "2"}, headers=PAGE).status_code == 422
    assert owner.delete(f"/uploads/{key}", headers=PAGE).status_code == 200
    assert all(other in path.name for path in stored())
    assert "deleted" in colleague.get(f"/download/chart.csv?data={key}").json["error"]


def test_a_draft_is_no_data_set(start):
    client = start().test_client()
    assert client.get(f"/download/chart.csv?data={send(client).json['id']}").status_code == 422


def test_a_files_name_is_never_a_path(start):
    key = send(start().test_client(), name="../../escape.csv").json["id"]
    assert sorted(path.name for path in (folders.home() / "uploads" / key).iterdir()) == ["0", "draft.json"]


@pytest.mark.parametrize(
    ("variable", "message"), [("DGM_UPLOAD_MB", "up to 1 MB"), ("DGM_STORAGE_MB", "used up")]
)
def test_limits_refuse_and_leave_nothing(start, monkeypatch, variable, message):
    monkeypatch.setenv(variable, "1")
    assert message in send(start().test_client(), CSV * 30_000).json["error"]
    assert stored() == []


def test_uploads_are_on_only_for_this_computer_unless_turned_on(start, monkeypatch):
    def allowed(server, **headers):
        return send(server.test_client(), headers=PAGE | headers).status_code == 200

    assert allowed(start())
    assert allowed(start("0.0.0.0", uploads=True))
    assert not allowed(start("0.0.0.0"))
    assert not allowed(start(uploads=False))
    assert not allowed(start(hosts=["dgm.example"]))
    assert not allowed(start(), Forwarded="for=192.0.2.1")
    assert not allowed(create_app().server)
    monkeypatch.setenv("DGM_UPLOADS", "1")
    assert allowed(create_app().server)
    assert send(start().test_client(), headers={}).status_code == 403


@pytest.mark.parametrize(
    ("host", "named", "status"),
    [
        ("localhost:8050", (), 200),
        ("[::1]:8050", (), 200),
        ("dgm.example", (), 400),
        ("dgm.example", ["dgm.example"], 200),
    ],
)
def test_on_loopback_only_known_host_names_are_answered(start, host, named, status):
    assert start(hosts=named).test_client().get("/", headers={"Host": host}).status_code == status
