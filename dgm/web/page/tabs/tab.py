"""What a tab must provide."""

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from dgm.figures.export import Chart
from dgm.web.scene import Scene


class Details(NamedTuple):
    above: Any = None
    below: Any = None  # under the filter box, if there is one


class Tab(NamedTuple):
    label: str
    chart: Callable[[Scene], Chart]
    table: Callable[[Scene], pl.DataFrame]  # the chart's numbers
    details: Callable[[Scene], Details] = lambda scene: Details()
    details_table: Callable[[Scene], pl.DataFrame] | None = None
    # Fields of the view that each part does not depend on, so that it need not be redrawn.
    chart_ignores: tuple[str, ...] = ("find", "page", "sort", "reverse", "ties")
    details_ignore: tuple[str, ...] = ("actors", "colours")
    has_slider: bool = False
