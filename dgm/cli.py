"""The `dgm` command. Heavy imports wait inside the commands, so that help is instant."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import IO, TYPE_CHECKING, Any, TypeVar

import click

from dgm.errors import DgmError, as_flag
from dgm.events.series import SERIES
from dgm.settings import DISCOUNT, METHODS, THRESHOLD, Settings, parse_threshold

if TYPE_CHECKING:
    from dgm.events.table import Events

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


def _options(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_reading_options = _options(
    click.option("--level", help="How finely actors are told apart: country, or code or name."),
    click.option("--since", metavar="DATE", help="Drop events before this year, month or day."),
    click.option("--until", metavar="DATE", help="Drop events after this year, month or day."),
    *(
        click.option(f"--{role}", metavar="COLUMN", help=f"The {what} column, by name or by number from 1.")
        for role, what in (
            ("date", "date"),
            ("source", "sender's"),
            ("target", "receiver's"),
            ("type-column", "event type's"),
        )
    ),
    click.option(
        "--date-format",
        help="Such as %d/%m/%Y; or day-first, month-first, unix, unix-ms, year, excel, number.",
    ),
    click.option("--undirected/--directed", default=None, help="Whether an event counts in both directions."),
    click.option(
        "--coding", type=click.Choice(["cameo", "weis"], case_sensitive=False), help="Of event codes."
    ),
    click.option("--encoding", help="Of text files, such as cp1252, should the detection be wrong."),
)
_reading = _options(click.argument("sources", metavar="SOURCE...", nargs=-1, required=True), _reading_options)
_model = _options(
    click.option(
        "--period", help="hour, day, week, month, quarter, year, or a bin width. Default: to suit the data."
    ),
    click.option("--discount", type=float, default=DISCOUNT, help="Share of the evidence kept each period."),
    click.option("--threshold", default=f"{THRESHOLD:g}", help="Misfit above which to reinitialise, or off."),
    click.option("--types", multiple=True, help="Event classes or categories, separated by commas."),
)
_method = _options(
    click.option(
        "--method", type=click.Choice(METHODS), default="filter", help="The filter, or an older approach."
    ),
    click.option("--smooth", is_flag=True, help="Use hindsight: later periods inform earlier ones."),
)
_output = click.option(
    "-o", "--output", type=click.File("wb", lazy=True), default="-", help="Write to this file."
)
_verbatim = click.option(
    "--verbatim", is_flag=True, help="Do not guard names such as =1+1 from spreadsheets."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="dgm")
def cli() -> None:
    """A Kalman filter for graphs.

    SOURCE is casia, gulf, balkans, turkey, levant or simulated, or your own files or folder.
    """


@cli.command()
@click.argument("sources", metavar="[SOURCE...]", nargs=-1)
@click.option("--host", default="127.0.0.1", help="Address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8050)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in a browser.")
@click.option(
    "--uploads/--no-uploads", default=None, envvar="DGM_UPLOADS", help="Default: on for this computer alone."
)
@click.option("--allow-host", "hosts", multiple=True, help="A host name to answer to; may be repeated.")
@_reading_options
@_model
@_method
def serve(
    sources: tuple[str, ...],
    host: str,
    port: int,
    open_browser: bool,
    uploads: bool | None,
    hosts: tuple[str, ...],
    **options: Any,
) -> None:
    """Serve the dashboard. It opens with the settings given here."""
    from dgm.events.reading.options import Options
    from dgm.web import server
    from dgm.web.access import Access
    from dgm.web.app import create_app

    period, settings = options["period"], _settings(options, "month")
    app = create_app(sources, Options(**options), Access.listening_on(host, hosts, uploads))
    server.open_on(app, settings, period)
    server.serve(app, host, port, open_browser=open_browser)


@cli.command()
@_reading
@_model
@_method
@click.option("--table", type=click.Choice(["paths", "periods", "partners", "actors"]), default="paths")
@_output
@_verbatim
def fit(table: str, verbatim: bool, output: IO[bytes], **options: Any) -> None:
    """Run the filter, and write a table as CSV."""
    from dgm.analysis import tables
    from dgm.analysis.advice import marker_runs
    from dgm.analysis.estimates import estimate

    estimates = _compute(estimate, options)
    if runs := marker_runs(estimates):
        _tell(runs[0])
    tables.write_csv(getattr(tables, table)(estimates), output, verbatim=verbatim)


@cli.command()
@_reading
@_model
@click.option("--table", type=click.Choice(["overall", "by-period", "calibration"]), default="overall")
@_output
def score(table: str, output: IO[bytes], **options: Any) -> None:
    """Compare four forecasters one period ahead, as CSV."""
    from dgm.analysis import forecasts, tables

    tables.write_csv(getattr(_compute(forecasts.score, options), table.replace("-", "_")), output)


@cli.command()
@_reading
@_model
@click.option("--top", type=click.IntRange(1), default=20, help="How many ties to list.")
@click.option("--actor", "actors", multiple=True, help="Only ties that involve this actor; may be repeated.")
@_output
@_verbatim
def forecast(top: int, verbatim: bool, actors: tuple[str, ...], output: IO[bytes], **options: Any) -> None:
    """List the next period's likeliest ties, as CSV."""
    from dgm.analysis import forecasts, tables

    outlook = _compute(forecasts.outlook, options)
    tables.write_csv(outlook.likeliest(top, outlook.actors.require(actors)), output, verbatim=verbatim)


@cli.command()
@_reading
@_model
@_method
@click.option(
    "--actor", "actors", multiple=True, help="Code or name; may be repeated. Default: the most active."
)
@click.option("--scale", type=click.Choice(["effect", "partners"]), default="effect")
@click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
@click.option(
    "-o", "--output", type=click.File("wb", lazy=True), required=True, help="The HTML file to write."
)
def plot(actors: tuple[str, ...], scale: str, theme: str, output: IO[bytes], **options: Any) -> None:
    """Draw actors' paths as one HTML file that works offline."""
    from dgm.analysis.estimates import estimate
    from dgm.figures.export import offline_html
    from dgm.figures.paths import chart_of_actors

    page = offline_html([chart_of_actors(_compute(estimate, options), actors, scale)], theme)
    output.write(page.encode())


@cli.command()
@_reading
@_output
def describe(output: IO[bytes], **options: Any) -> None:
    """Say what a source holds, as JSON."""
    output.write(json.dumps(_load(options).describe(), indent=2, ensure_ascii=False).encode() + b"\n")


@cli.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SERIES), case_sensitive=False))
def fetch(names: tuple[str, ...]) -> None:
    """Download the built-in series: all, or those named."""
    from dgm.events import series

    for name in names or SERIES:
        click.echo(series.fetch(name))


@cli.command()
@click.option("--lane", "lanes", type=click.Choice(["medium", "long"]), multiple=True, help="Default: both.")
@click.option("--concurrency", type=click.IntRange(1), default=2, help="Fits at a time.")
def worker(lanes: tuple[str, ...], concurrency: int) -> None:
    """Run fits for the servers that share DGM_REDIS_URL."""
    from dgm.web.backend.caches import redis_url
    from dgm.web.backend.team import celery_app

    if not (url := redis_url()):
        raise click.UsageError("set DGM_REDIS_URL; without Redis, dgm serve runs its fits itself")
    queues = ",".join(f"dgm-{lane}" for lane in lanes or ("medium", "long"))
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    celery_app(url).worker_main(
        ["worker", "--queues", queues, "--concurrency", str(concurrency), "--loglevel", "INFO", *alone]
    )


def _settings(options: dict[str, Any], usual_period: str) -> Settings:
    """Takes the model's options out of `options`."""
    return Settings(
        period=(options.pop("period") or usual_period).lower(),
        discount=options.pop("discount"),
        threshold=parse_threshold(options.pop("threshold")),
        types=tuple(name for names in options.pop("types") for name in names.split(",")),
        method=options.pop("method", "filter"),
        smooth=options.pop("smooth", False),
    )


def _compute(job: Callable[["Events", Settings, Callable[[float], object]], T], options: dict[str, Any]) -> T:
    from tqdm import tqdm

    period, settings = options["period"], _settings(options, "month")
    events = _load(options)
    if not period:
        settings = replace(settings, period=events.usual_period)
        if not events.origin.period:
            _tell(f"Using --period {settings.period}, which suits the span of these events.")
    with tqdm(
        total=1.0, delay=1, leave=False, disable=None, bar_format="{l_bar}{bar}| {remaining} left"
    ) as bar:
        return job(events, settings, lambda share: bar.update(share - bar.n))


def _load(options: dict[str, Any]) -> "Events":
    from dgm.events.loading import load
    from dgm.events.reading.options import Options

    events = load(options.pop("sources"), Options(**options))
    for note in events.notes:
        _tell(note)
    return events


def _tell(text: str) -> None:
    click.echo(f"dgm: {text}", err=True)


def main(arguments: list[str] | None = None) -> None:
    """A user's mistake is one line and a non-zero exit."""
    try:
        cli.main(arguments, prog_name="dgm", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.ClickException as error:
        sys.exit(f"dgm: {' '.join(error.format_message().split())}")
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (DgmError, OSError) as error:
        sys.exit(f"dgm: {error.worded(as_flag) if isinstance(error, DgmError) else error}")
    except click.Abort:
        sys.exit(130)
