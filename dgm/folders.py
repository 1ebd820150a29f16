"""Where dgm's own files are, and where it may write."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries assets/ and data/ inside the package; a checkout has them beside it.
_INSTALLED = (_PACKAGE / "assets").is_dir()
_ROOT = _PACKAGE if _INSTALLED else _PACKAGE.parent

ASSETS = _ROOT / "assets"
TABLES = _ROOT / "data"


def home() -> Path:
    return Path(os.environ.get("DGM_HOME") or platformdirs.user_data_dir("dgm")).expanduser()


def private(name: str) -> Path:
    """A folder under DGM_HOME that only this user can open."""
    folder = home() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def series_folders() -> list[Path]:
    """Where built-in series are looked for. Downloads go to the first."""
    default = home() / "data" if _INSTALLED else TABLES
    chosen = os.environ.get("DGM_DATA_DIR")
    return [Path(chosen).expanduser(), default] if chosen else [default]
