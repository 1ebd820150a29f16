"""The same chart as most people would build it in Dash: a go.Figure from a memoized DataFrame."""

import sys

import plotly.graph_objects as go
import waitress
from dash import Dash, Input, Output, dcc, html
from flask_caching import Cache
from plotly.subplots import make_subplots

import dgm

app = Dash()
cache = Cache(app.server, config={"CACHE_TYPE": "SimpleCache", "CACHE_DEFAULT_TIMEOUT": 0})
COLOURS = ["0,121,107", "184,92,0", "123,63,168", "22,99,199"]


@cache.memoize()
def tables():
    fit = dgm.fit(dgm.load("casia"))
    return fit.paths, fit.periods, fit.actors.nlargest(40, "events")


@app.callback(Output("chart", "figure"), Input("actors", "value"))
def draw(actors):
    paths, periods, _ = tables()
    titles = ["Sending", "Receiving", "Misfit"]
    figure = make_subplots(rows=3, shared_xaxes=True, row_heights=[0.44, 0.44, 0.12], subplot_titles=titles)
    for actor, colour in zip(actors, COLOURS, strict=False):
        path = paths[paths["actor"] == actor]
        for row, role in enumerate(("sender", "receiver"), 1):
            reach, common = 1.96 * path[f"{role}_sd"], {"x": path["period"], "mode": "lines", "name": actor}
            band = {"line_width": 0, "showlegend": False, "fillcolor": f"rgba({colour},0.2)", **common}
            figure.add_trace(go.Scatter(y=path[role] - reach, **band), row, 1)
            figure.add_trace(go.Scatter(y=path[role] + reach, fill="tonexty", **band), row, 1)
            figure.add_trace(
                go.Scatter(y=path[role], line_color=f"rgb({colour})", showlegend=row == 1, **common), row, 1
            )
    figure.add_trace(go.Scatter(x=periods["period"], y=periods["misfit"], showlegend=False), 3, 1)
    for marker, dash in (("reinitialised", "dash"), ("shock", "dot")):
        for period in periods.loc[periods[marker], "period"]:
            figure.add_vline(period, line_dash=dash)
    return figure.update_layout(height=520, hovermode="x unified")


if __name__ == "__main__":
    options = [{"label": name, "value": code} for code, name, _ in tables()[2].itertuples(index=False)]
    app.layout = html.Div([dcc.Graph(id="chart"), dcc.Checklist(options, ["PAK"], id="actors", inline=True)])
    server = waitress.create_server(app.server, host="127.0.0.1", port=int(sys.argv[-1]), threads=8)
    print(f"serving http://127.0.0.1:{server.effective_port}/", file=sys.stderr, flush=True)
    server.run()
