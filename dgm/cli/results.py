"""The commands that write a table or a text."""

import json
import sys
from typing import Any

import click

from dgm.cli import options
from dgm.cli.running import load, load_with_settings, progress_bar, tell, write_result
from dgm.errors import Note, Remedy, as_flag
from dgm.outputs.files import DIGESTS, GRAPHS, LOCAL_ADDRESS, TABLES, format_of, write
from dgm.parameters import read_given
from dgm.settings import FORECAST_SETTINGS, GRAPH_SETTINGS, Settings

QUIET_STATUS = 3  # a mistake exits with 1


@click.command()
@options.source
@options.declared(Settings)
@click.option("--table", type=click.Choice(["paths", "periods", "partners", "actors"]), default="paths")
@options.table_output
def fit(table: str, **given: Any) -> None:
    """Fit every actor's paths, and write a table."""
    from dgm.analysis import tables
    from dgm.analysis.advice import marker_runs
    from dgm.analysis.estimates import estimate

    events, settings = load_with_settings(given)
    with progress_bar() as progress:
        estimates = estimate(events, settings, progress)
    if runs := marker_runs(estimates):
        tell(runs)
    write_result(getattr(tables, table)(estimates), events, settings, given)


@click.command()
@options.source
@options.declared(Settings, GRAPH_SETTINGS)
@options.actors("Only the changes of this actor and its pairs.")
@options.partner("Only the changes between the actor and this one.")
@click.option("--top", type=click.IntRange(1), help="How many to list. Default: all.")
@options.table_output
def changes(actors: tuple[str, ...], partner: str | None, top: int | None, **given: Any) -> None:
    """List the turning points, spikes and dips, largest first."""
    from dgm.outputs import counts

    events, settings = load_with_settings(given)
    with progress_bar() as progress:
        table, notes = counts.changes(events, settings, actors, partner, top, progress)
    for note in notes:
        tell(note)
    write_result(table, events, settings, given)


@click.command()
@options.source
@options.declared(Settings, GRAPH_SETTINGS)
@options.actors("Whose events to follow.", required=True)
@options.partner("Only the events with this actor.")
@click.option("--by-class", is_flag=True, help="Follow a pair's conflict and cooperation apart.")
@options.table_output
def trends(actors: tuple[str, ...], partner: str | None, by_class: bool, **given: Any) -> None:
    """Follow an actor's or a pair's events, with their level and its band."""
    from dgm.outputs import counts

    events, settings = load_with_settings(given)
    write_result(counts.trends(events, settings, actors, partner, by_class=by_class), events, settings, given)


@click.command()
@options.source
@click.option("--at", required=True, metavar="PERIOD", help="The period, such as 1998-08, or latest.")
@options.declared(Settings)
@options.output(["md"])
def explain(at: str, output: str, **given: Any) -> None:
    """Say what happened in one period, as Markdown."""
    from dgm.outputs.markdown import explanation

    events, settings = load_with_settings(given)
    with progress_bar() as progress:
        text = explanation(events, settings, at, progress)
    write(output, text.encode())


@click.command()
@options.source
@click.option(
    "--at", default="latest", metavar="PERIOD", help="Such as 1990-07; latest is the last complete one."
)
@options.actors("Watch only this actor and its pairs.")
@options.declared(Settings, GRAPH_SETTINGS)
@click.option("--top", type=click.IntRange(1), help="How many lines a section may have. Default: five.")
@click.option("--url", default=LOCAL_ADDRESS, help="The address of a server with these data, for the links.")
@click.option("--exit-code", is_flag=True, help=f"Exit with {QUIET_STATUS} if there is no news.")
@options.output(DIGESTS)
def digest(
    at: str, actors: tuple[str, ...], top: int | None, url: str, exit_code: bool, output: str, **given: Any
) -> None:
    """Say what was new in a period, as Markdown, HTML for an e-mail, or JSON."""
    from dgm.analysis.digest.wording import TOP
    from dgm.outputs.digest.formats import FORMATS
    from dgm.outputs.digest.report import report_on

    events, settings = load_with_settings(given)
    report = report_on(events, settings, at, actors, top or TOP, url)
    write(output, FORMATS[format_of(output, DIGESTS)](report).encode())
    if exit_code and not report.news.has_news:
        sys.exit(QUIET_STATUS)


@click.command()
@options.source
@options.declared(Settings, FORECAST_SETTINGS)
@click.option("--table", type=click.Choice(["overall", "by-period", "calibration"]), default="overall")
@options.output(TABLES)
def score(table: str, **given: Any) -> None:
    """Compare the forecasters one period ahead."""
    from dgm.analysis import forecasts

    events, settings = load_with_settings(given | {"method": "filter"})
    with progress_bar() as progress:
        scores = forecasts.score(events, settings, progress)
    if scores.among:
        tell(scores.among.note)
    write_result(getattr(scores, table.replace("-", "_")), events, settings, given)


@click.command()
@options.source
@options.declared(Settings, FORECAST_SETTINGS)
@click.option("--top", type=click.IntRange(1), default=20, help="How many ties to list.")
@options.actors("Only ties that involve this actor.")
@options.table_output
def forecast(top: int, actors: tuple[str, ...], **given: Any) -> None:
    """List the next period's likeliest ties."""
    from dgm.analysis import forecasts

    events, settings = load_with_settings(given | {"method": "filter"})
    with progress_bar() as progress:
        outlook = forecasts.outlook(events, settings, progress)
    if outlook.among:
        tell(outlook.among.note)
    write_result(outlook.likeliest(top, outlook.actors.require(actors)), events, settings, given)


@click.command()
@options.source
@options.declared(Settings, GRAPH_SETTINGS)
@click.option(
    "--table", type=click.Choice(["events", "ties"]), help="Default: events, or ties in a graph file."
)
@options.output(TABLES + GRAPHS)
@options.verbatim
def export(table: str | None, output: str, verbatim: bool, **given: Any) -> None:
    """Write the events as read, or the ties of each period, for other programs."""
    from dgm.outputs import exports

    if exports.chosen_table(output, table) == "ties":
        events, settings = load_with_settings(given)
    else:
        settings, events = Settings(**read_given(Settings, given)), load(given)
        if given["period"]:
            tell(Note("Events keep their own dates", Remedy(("table",), "for periods, set {} to ties")))
    exports.export(events, settings, output, table, verbatim=verbatim)


@click.command()
@options.source
@options.output(["json"])
def describe(output: str, **given: Any) -> None:
    """Say what a source holds, as JSON."""
    from dgm.outputs.provenance import VERSION

    described = load(given).describe(as_flag) | {"dgm_version": VERSION}
    write(output, f"{json.dumps(described, indent=2, ensure_ascii=False)}\n".encode())


COMMANDS = [fit, changes, trends, explain, digest, score, forecast, export, describe]
