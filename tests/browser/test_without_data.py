import shutil

import pytest
from playwright.sync_api import expect

from tests.browser.driving import lines
from tests.support import ROOT, mirror, serving


@pytest.fixture
def fresh(tmp_path):
    """Arguments for a server on a checkout that holds no series."""
    for folder in ("dgm", "assets", "data"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.RData"))
    return {"cwd": tmp_path, "DGM_DATA_DIR": "", "DGM_HOME": tmp_path / "home"}


def test_offline_it_opens_on_the_simulated_network_and_says_so(visit, fresh):
    with serving(**fresh) as server:
        page = visit(server.url)
        expect(page.locator(".banner")).to_contain_text("This network is simulated")
        expect(page.locator(".banner")).to_contain_text("dgm fetch")
        assert "data=simulated" in page.url
        assert len(lines(page)) == 1

        page = visit(server.url + "?data=casia&actor=PAK")
        expect(page.get_by_role("alert")).to_contain_text("not on this computer")
        assert lines(page) == {}


def test_online_it_downloads_casia_on_first_use(visit, fresh, keds):
    with mirror(keds) as source, serving(**fresh, DGM_DATA_URL=source.url) as server:
        assert list(lines(visit(server.url + "?data=casia"))) == ["Pakistan"]
        assert source.requests == ["/casia.weis.RData"]
