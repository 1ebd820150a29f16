import errno
import io
import json
import os
import shutil

import pytest

from dgm import folders
from dgm.events.reading.options import Options
from dgm.settings import Merge
from dgm.web.access import Access
from dgm.web.app import create_app
from dgm.web.uploads import housekeeping, store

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
    return list(folders.home().rglob("u-*"))


def test_a_link_works_for_others_and_after_a_restart_without_the_cache(start):
    key = upload(start().test_client())
    assert (folders.home() / "uploads" / key / "0").read_bytes() == CSV
    shutil.rmtree(folders.home() / "cache")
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


def test_a_full_disk_is_named_and_the_draft_can_be_saved_later(start, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    client = start().test_client()
    key = send(client).json["id"]
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", no_room)
        for response in (send(client), client.put(f"/uploads/{key}", json={}, headers=PAGE)):
            assert response.status_code == 422 and "No space left" in response.json["error"]
    assert sorted(path.name for path in folders.home().glob("uploads/*/*")) == ["0", "draft.json"]
    assert client.put(f"/uploads/{key}", json={}, headers=PAGE).status_code == 200


def test_files_that_the_disk_has_no_room_for_are_refused_before_they_are_sent(start, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert "no room" in start().test_client().get("/uploads/room?bytes=2000", headers=PAGE).json["error"]


def test_an_abandoned_draft_goes_with_all_that_was_read_from_it(start):
    server = start()
    client, backend = server.test_client(), server.extensions["dgm"]
    kept, abandoned, fresh = upload(client), upload(client), send(client).json["id"]
    folder = folders.home() / "uploads" / abandoned
    (folder / "manifest.json").rename(folder / "draft.json")
    for key in (kept, abandoned):
        os.utime(folders.home() / "uploads" / key, (0, 0))
    housekeeping.sweep(backend)
    assert {path.name.partition(".")[0] for path in stored()} == {kept, fresh}
    assert backend.store.data_sets() == {kept}


def test_files_that_are_in_use_when_deleted_go_later(start, monkeypatch):
    def in_use(*_, **__):  # as Windows has it
        raise PermissionError

    server = start()
    key = upload(client := server.test_client())
    with monkeypatch.context() as windows:
        windows.setattr(os, "unlink", in_use)
        assert client.delete(f"/uploads/{key}", headers=PAGE).status_code == 200
        assert "deleted" in client.get(f"/download/chart.csv?data={key}").json["error"]
        assert stored()
    housekeeping.sweep(server.extensions["dgm"])
    assert stored() == []


@pytest.mark.parametrize(
    ("headers", "secure"),
    [({}, False), ({"X-Forwarded-Proto": "https"}, True), ({"Forwarded": "for=_a;proto=https"}, True)],
)
def test_the_cookie_is_secure_behind_https(start, headers, secure):
    client = start(uploads=True).test_client()
    for response in (send(client, headers=PAGE | headers), client.get("/", headers=headers)):
        assert ("; Secure" in response.headers["Set-Cookie"]) == secure


def test_an_upload_in_format_1_is_not_asked_a_new_question(start):
    client = start().test_client()
    key = send(client, b"date,source,target,weight,count\n2020-01-01,A,B,2,3\n2020-02-01,B,C,4,5\n").json[
        "id"
    ]
    draft = folders.home() / "uploads" / key / "draft.json"
    fields = json.loads(draft.read_bytes())
    del fields["settings"], fields["updated"], fields["lenient"], fields["files"][0]["stored"]
    draft.with_name("manifest.json").write_text(json.dumps(fields | {"format": 1, "title": "Old"}))
    assert "2020-02-01,B," in client.get(f"/download/chart.csv?data={key}&period=month").text


def test_every_reading_option_is_stored(start):
    options = Options(
        weight="none",
        split=False,
        sheet=("a.csv",),
        type_column="none",
        date_format="%Y-%m-%d",
        merge=(Merge("Both", ("A", "B, C")),),
        drop=("D",),
        busiest=5,
    )
    draft = store.find(send(start().test_client()).json["id"], drafts=True)
    assert store.find(store.keep(draft, "Mine", options).id).options == options
