"""What an operator sets up: a proxy, a path prefix, Compose, a mirror and an address to listen on."""

import mimetypes
import re
import socket
from contextlib import suppress
from urllib.parse import urljoin

import pytest

from dgm.errors import DataUnavailableError
from dgm.events import series
from dgm.web import server as web_server
from dgm.web.app import create_app
from tests.prerequisites import find_nginx
from tests.support import ROOT, Visitor, certificate, free_port, running, serving, wait_until

MANUAL = (ROOT / "docs/serving.md").read_text()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def test_the_manuals_nginx_example_serves_pages_uploads_and_long_links(tmp_path):
    port, (key, trusted) = free_port(), certificate(tmp_path)
    settings = {"DGM_URL_PREFIX": "/dgm", "DGM_ALLOWED_HOSTS": "tools.example.org", "DGM_UPLOADS": 1}
    with serving("simulated", DGM_HOME=tmp_path, **settings) as server:
        assert server.url.endswith("/dgm/")
        folders = "".join(
            f"{kind}_temp_path {tmp_path}/{kind};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        example = re.search(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)[1]
        for documented, own in {
            "http {": f"http {{ access_log off; {folders}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/tools.crt": trusted,
            "/etc/ssl/tools.key": key,
            "http://127.0.0.1:8050/": server.url.removesuffix("dgm/"),
        }.items():
            assert documented in example
            example = example.replace(documented, str(own))
        (config := tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}\n{example}"
        )
        with running(find_nginx(), "-c", config, "-e", log := tmp_path / "log") as nginx:
            wait_until(lambda: is_listening(port) or nginx.poll() is not None)
            assert nginx.poll() is None, log.read_text()
            visitor = Visitor(url := f"https://127.0.0.1:{port}/dgm/")
            (session := visitor.session).verify = str(trusted)
            addresses = re.findall(r'(?:src|href)="([^"]+)"', session.get(url).text)
            assert addresses
            for address in (urljoin(url, one) for one in addresses):
                assert address.startswith(url) and session.get(address).ok
            assert visitor.page("")["parts"]["figure"]
            assert session.get(f"{url}?deck={'x' * 40_000}").ok
            assert session.get(url, headers={"Host": "tools.example.org"}).ok
            files = {"files": ("a.csv", bytes(3_000_000))}
            sent = session.post(url + "uploads", files=files, headers={"X-Requested-With": "dgm"})
            assert sent.ok and "; Secure" in sent.headers["Set-Cookie"]


def test_compose_passes_on_every_documented_variable():
    documented = set(re.findall(r"DGM_[A-Z_]+", MANUAL))
    passed = set(re.findall(r"^    (DGM_\w+):", (ROOT / "compose.yaml").read_text(), re.MULTILINE))
    assert documented - passed == {"DGM_HOME", "DGM_DATA_DIR"}  # the image's own


def test_the_variables_may_be_empty_as_compose_leaves_them(tmp_path):
    empty = dict.fromkeys(re.findall(r"(DGM_\w+):-}", (ROOT / "compose.yaml").read_text()), "")
    with serving("simulated", DGM_HOME=tmp_path, **empty) as server:
        assert Visitor(server.url).page("")["shown"]["exact"]


def test_scripts_and_styles_have_their_types_whatever_the_system_says():
    for suffix in (".js", ".css"):  # as the registry of many a Windows PC has it
        mimetypes.add_type("text/plain", suffix)
    client = create_app(["simulated"]).server.test_client()
    addresses = re.findall(r'(?:src|href)="([^"]+\.(js|css)\b[^"]*)"', client.get("/").text)
    assert {(suffix, client.get(address).mimetype.split("/")[1]) for address, suffix in addresses} == {
        ("js", "javascript"),
        ("css", "css"),
    }


@pytest.mark.parametrize(("host", "is_told"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_the_operator_is_told_when_others_can_reach_the_server(monkeypatch, capsys, host, is_told):
    class Unbound:
        def run(self):
            pass

    monkeypatch.setattr(web_server, "create_server", lambda *_, **__: Unbound())
    monkeypatch.setattr(web_server, "_warm_up", lambda _: None)
    web_server.serve(create_app(["simulated"]), host, 8050)
    assert ("other computers can now reach" in capsys.readouterr().err) == is_told


@pytest.mark.parametrize("address", ["mirror/series", "/srv/series", "file:///srv/series", "http://"])
def test_a_mirror_that_is_no_url_is_called_that(no_data, monkeypatch, address):
    monkeypatch.setenv("DGM_DATA_URL", address)
    with pytest.raises(DataUnavailableError, match="DGM_DATA_URL is not an http"):
        series.fetch("casia")
