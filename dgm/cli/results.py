"""The commands that write a result."""

import json
from typing import Any

import click

from dgm.cli import options
from dgm.cli.running import compute, load, tell, writing
from dgm.errors import as_flag
from dgm.settings import Settings


@click.command()
@options.source
@options.declared(Settings)
@click.option("--table", type=click.Choice(["paths", "periods", "partners", "actors"]), default="paths")
@options.output
@options.verbatim
def fit(table: str, verbatim: bool, output: str, **given: Any) -> None:
    """Fit every actor's paths, and write a table as CSV."""
    from dgm.analysis import tables
    from dgm.analysis.advice import marker_runs
    from dgm.analysis.estimates import estimate

    estimates = compute(estimate, given)
    if runs := marker_runs(estimates):
        tell(runs)
    with writing(output) as file:
        tables.write_csv(getattr(tables, table)(estimates), file, verbatim=verbatim)


@click.command()
@options.source
@options.declared(Settings, options.FORECAST_SETTINGS)
@click.option("--table", type=click.Choice(["overall", "by-period", "calibration"]), default="overall")
@options.output
def score(table: str, output: str, **given: Any) -> None:
    """Compare the forecasters one period ahead, as CSV."""
    from dgm.analysis import forecasts, tables

    scores = compute(forecasts.score, given | {"method": "filter"})
    if scores.among:
        tell(scores.among.note)
    with writing(output) as file:
        tables.write_csv(getattr(scores, table.replace("-", "_")), file)


@click.command()
@options.source
@options.declared(Settings, options.FORECAST_SETTINGS)
@click.option("--top", type=click.IntRange(1), default=20, help="How many ties to list.")
@options.actors("Only ties that involve this actor.")
@options.output
@options.verbatim
def forecast(top: int, verbatim: bool, actors: tuple[str, ...], output: str, **given: Any) -> None:
    """List the next period's likeliest ties, as CSV."""
    from dgm.analysis import forecasts, tables

    outlook = compute(forecasts.outlook, given | {"method": "filter"})
    if outlook.among:
        tell(outlook.among.note)
    with writing(output) as file:
        tables.write_csv(outlook.likeliest(top, outlook.actors.require(actors)), file, verbatim=verbatim)


@click.command()
@options.source
@options.declared(Settings)
@options.actors("An actor to draw; by default, the most active.")
@click.option("--scale", type=click.Choice(["effect", "partners"]), default="effect")
@click.option("--theme", type=click.Choice(["light", "dark"]), default="light")
@click.option("-o", "--output", required=True, metavar="FILE", help="The HTML file to write.")
def plot(actors: tuple[str, ...], scale: str, theme: str, output: str, **given: Any) -> None:
    """Draw actors' paths as one HTML file that works offline."""
    from dgm.analysis.estimates import estimate
    from dgm.figures.export import offline_html
    from dgm.figures.paths import chart_of_actors

    page = offline_html([chart_of_actors(compute(estimate, given), actors, scale)], theme)
    with writing(output) as file:
        file.write(page.encode())


@click.command()
@options.source
@options.output
def describe(output: str, **given: Any) -> None:
    """Say what a source holds, as JSON."""
    text = json.dumps(load(given).describe(as_flag), indent=2, ensure_ascii=False)
    with writing(output) as file:
        file.write(f"{text}\n".encode())


COMMANDS = [fit, score, forecast, plot, describe]
