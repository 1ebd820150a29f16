import pytest

from dgm.web.app import create_app


@pytest.fixture
def new_backend(tmp_path, monkeypatch):
    """Each call is like a restart of the server on one DGM_HOME."""
    monkeypatch.setenv("DGM_HOME", str(tmp_path / "home"))
    return lambda: create_app().server.extensions["dgm"]


@pytest.fixture(scope="module")
def backend():
    return create_app("simulated").server.extensions["dgm"]
