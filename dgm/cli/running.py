"""What every command does: load, compute under a progress bar, tell and write."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

import click

from dgm.errors import DgmError, Note, Remedy, as_flag
from dgm.events.reading.options import Options
from dgm.parameters import read_given
from dgm.settings import Settings, choose_settings, unused_settings

if TYPE_CHECKING:
    from dgm.events.table import Events

T = TypeVar("T")


def tell(note: Note) -> None:
    click.echo(f"dgm: {note.worded(as_flag)}.", err=True)


def load(options: Mapping[str, Any]) -> "Events":
    from dgm.events import loading

    events = loading.load(options["sources"], Options(**read_given(Options, options)))
    for note in events.notes:
        tell(note)
    return events


def load_with_settings(options: Mapping[str, Any]) -> tuple["Events", Settings]:
    given = read_given(Settings, options)  # first, so that a mistake is not found after a long read
    events = load(options)
    settings = choose_settings(given, events.usual_settings)
    for note in unused_settings(given, settings.method):
        tell(note)
    if "period" not in given and not events.origin.period:
        text = f"Using the period {settings.period}, which suits the span of these events"
        tell(Note(text, Remedy(("period",), "{} chooses another")))
    return events, settings


@contextmanager
def progress_bar() -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    form = "{l_bar}{bar}| {remaining} left"
    with tqdm(total=1.0, delay=1, leave=False, disable=None, bar_format=form) as bar:
        yield lambda share: bar.update(share - bar.n)


def compute(
    job: Callable[["Events", Settings, Callable[[float], object]], T], options: Mapping[str, Any]
) -> T:
    events, settings = load_with_settings(options)
    with progress_bar() as progress:
        return job(events, settings, progress)


@contextmanager
def writing(name: str) -> Iterator[IO[bytes]]:
    """A file is replaced only by a whole one. Click's `atomic` would replace it after a failure too."""
    path = Path(name)
    if name == "-" or (path.exists() and not path.is_file()):  # a pipe or a device cannot be replaced
        with click.open_file(name, "wb") as stream:
            yield stream
        return
    path = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".dgm-") as folder:
            with (draft := Path(folder) / path.name).open("wb") as file:
                yield file
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise DgmError(f"{name} could not be written ({error.strerror})") from None
