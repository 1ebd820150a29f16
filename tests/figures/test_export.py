import numpy as np
import plotly.graph_objects as go
import pytest

import dgm


def test_the_notebook_chart_shows_the_tables_numbers():
    fit = dgm.fit(dgm.load("simulated"))
    figure = fit.plot(["aldavia"])
    assert isinstance(figure, go.Figure)
    drawn = np.array(next(figure.select_traces({"name": "Aldavia"})).y, dtype=float)
    assert np.allclose(drawn[~np.isnan(drawn)], fit.paths.query("actor == 'Aldavia'")["sender"], atol=1e-4)
    assert any(note.text.startswith("Data: ") for note in figure.layout.annotations)
    with pytest.raises(dgm.InputError, match="did you mean Ald"):
        fit.plot("Ald")
