"""Can it be trusted, and what comes next?"""

from functools import partial

import polars as pl
from dash import html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.analysis.forecasts import WARM_UP, Forecasts, Scores
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.scores import RUNNING, scores_figure
from dgm.figures.style import empty_figure
from dgm.web.page import controls
from dgm.web.page.tabs.tab import Details, Tab
from dgm.web.scene import Scene

_LISTED = 15
_DOWNLOADED = 1000
_MODELS = {
    "snapshots": "the last period alone",
    "smoothing": "each pair’s own recent ties",
    "filter": "the actors’ paths",
    "adaptive": "the actors’ paths, at a learnt pace",
    "pairs": "the paths and the pair’s history",
}
_TIES = {"all": "All", "chosen": "Chosen actors", "new": "Never seen"}


def _forecasts(scene: Scene) -> Forecasts:
    return scene.backend.forecasts(scene.source, scene.estimates.settings)


def _chart(scene: Scene) -> Chart:
    estimates, scores = scene.estimates_by("filter"), _forecasts(scene).scores
    draw = partial(
        empty_figure, f"Scores need more than {WARM_UP} periods.<br>Choose a shorter period in Settings."
    )
    if scores:
        draw = partial(scores_figure, scores, estimates.timeline, scene.window)
    key = f"Skill is a running mean of {RUNNING} periods; an honest forecaster follows the diagonal."
    title = "How well each model foresaw the next period’s ties"
    return Chart(title, f"{titles.setting(estimates, scene.window)} {key}", titles.credit(estimates), draw)


def _likeliest(scene: Scene, top: int) -> pl.DataFrame:
    ties = scene.view.ties
    return _forecasts(scene).outlook.likeliest(
        top, scene.actors if ties == "chosen" else (), only_new=ties == "new"
    )


def _details(scene: Scene) -> Details:
    estimates, scores = scene.estimates, _forecasts(scene).scores
    arrow = controls.arrow(estimates.origin.directed)
    rows = [
        [
            [f"{tie['source_name']} {arrow} {tie['target_name']}", *[controls.new_badge()] * tie["new"]],
            phrasing.percent(tie["probability"]),
        ]
        for tie in _likeliest(scene, _LISTED).iter_rows(named=True)
    ]
    ahead = [
        html.H2(f"Likeliest ties in {estimates.timeline.in_words(estimates.timeline.count)}"),
        html.Div(
            [controls.choice(label, "ties", value) for value, label in _TIES.items()], className="choices"
        ),
        controls.table(["Tie", "Chance"], rows, "numbers"),
        controls.download("Download these as CSV", "details.csv", "quiet"),
    ]
    if estimates.totals[-1]["partial"]:
        ahead.insert(
            1, html.P("The last period is only partly covered, so these chances run low.", className="remark")
        )
    return Details(
        html.Div([html.Div(ahead), *([_scores(scores)] if scores else [])], className="side-by-side")
    )


def _scores(scores: Scores) -> Component:
    loss = dict(scores.overall.select("model", "log_loss").iter_rows())
    beats = {rival: "beats" if loss["filter"] < loss[rival] else "does not beat" for rival in loss}
    verdict = (
        f"Here {min(loss, key=loss.__getitem__)} does best. As a forecaster of pairs, the filter alone "
        f"{beats['snapshots']} snapshots and {beats['smoothing']} smoothing."
    )
    rows = [
        [[html.Strong(model), html.Small(_MODELS[model])], f"{log_loss:.5f}", f"{precision:.3f}"]
        for model, log_loss, precision in scores.overall.iter_rows()
    ]
    meaning = f"All periods after the first {WARM_UP}. Lower log loss and higher precision are better."
    table = controls.table(["Model", "Log loss", "Average precision"], rows, "numbers")
    return html.Div(
        [html.H2("Scores"), html.P(verdict, className="lead"), table, html.P(meaning, className="hint")]
    )


def _table(scene: Scene) -> pl.DataFrame:
    scores = _forecasts(scene).scores
    return (
        scores.by_period
        if scores
        else pl.DataFrame(schema=["period", "model", "log_loss", "average_precision"])
    )


TAB = Tab(
    "Forecasts",
    _chart,
    _table,
    _details,
    partial(_likeliest, top=_DOWNLOADED),
    chart_ignores=("actors", "colours", "ties"),
    details_ignore=(),
)
