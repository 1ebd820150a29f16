"""The package as users get it, run from another folder."""

import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import zipfile

import pytest
from packaging.requirements import Requirement

from tests.support import ROOT, Visitor, serving


def test_a_wheel_serves_the_page_from_any_folder(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    (source / "data" / "casia.weis.RData").write_bytes(b"not ours to ship")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    shipped = {path.name for path in (tmp_path / "site/dgm/data").iterdir()}
    assert shipped == {path.name for path in (ROOT / "data").iterdir() if path.suffix != ".RData"}

    with serving("simulated", cwd=tmp_path, PYTHONPATH=tmp_path / "site") as server:
        index = urllib.request.urlopen(server.url).read().decode()
        assets = set(re.findall(r"assets/([\w.-]+)", index))
        assert assets >= {"main.js", "page.css"}
        for name in assets:
            assert (
                urllib.request.urlopen(f"{server.url}assets/{name}").read()
                == (ROOT / "assets" / name).read_bytes()
            )


def test_app_py_serves_on_loopback_with_a_health_check():
    with serving(command=(sys.executable, "app.py")) as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert urllib.request.urlopen(server.url + "health").headers["Server"] == "waitress"


@pytest.mark.parametrize(
    ("file", "has_redis"),
    [("requirements.txt", False), ("requirements-redis.txt", True), ("requirements-dev.txt", True)],
)
def test_the_pinned_sets_satisfy_pyproject(file, has_redis):
    pins = re.findall(r"^([\w.-]+)==(\S+)", (ROOT / file).read_text(), re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for text in project["dependencies"] + (project["optional-dependencies"]["redis"] if has_redis else []):
        wanted = Requirement(text)
        versions = [version for name, version in pins if name == wanted.name]
        assert versions and all(version in wanted.specifier for version in versions), text
    assert ("celery" in dict(pins)) == has_redis


def test_the_server_runs_without_the_redis_extra():
    without = "import sys; sys.modules.update(celery=None, redis=None); from dgm.cli import main; main()"
    with serving("simulated", command=(sys.executable, "-c", without, "serve")) as server:
        assert Visitor(server.url).page("")["shown"]["exact"]
