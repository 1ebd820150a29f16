import zipfile

import pytest

import dgm


@pytest.fixture
def load(tmp_path):
    """Reads a file with this content, or a zip of several, given by name."""

    def load(content, name="events.csv", **options):
        if isinstance(content, dict):
            with zipfile.ZipFile(path := tmp_path / "events.zip", "w") as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return dgm.load(path, **options)

    return load
