import os

import pytest
from hypothesis import HealthCheck, Phase, settings

import dgm
from dgm import folders
from dgm.cli import main
from dgm.events import series
from tests.support import free_port, require

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure can take minutes
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """Nothing of the user's is touched, and downloads can reach loopback only."""
    for name in [name for name in os.environ if name.startswith("DGM_") and name != "DGM_DATA_DIR"]:
        del os.environ[name]
    os.environ["DGM_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ["DGM_DATA_URL"] = f"http://127.0.0.1:{free_port()}"


@pytest.fixture(scope="session")
def keds():
    """The folder with the five real series."""
    return [require(series.on_disk(name)) for name in series.SERIES][0].parent  # noqa: RUF015


@pytest.fixture(scope="session")
def casia(keds):
    return dgm.load("casia")


@pytest.fixture
def no_data(tmp_path, monkeypatch):
    folder = tmp_path / "series"
    monkeypatch.setattr(folders, "series_folders", lambda: [folder])
    return folder


@pytest.fixture
def run(capfdbinary):
    """Runs the command; gives its output, or raises SystemExit with its message."""

    def run(*arguments):
        main(list(map(str, arguments)))
        output, errors = capfdbinary.readouterr()
        run.errors = errors.decode()
        return output.decode()

    return run
