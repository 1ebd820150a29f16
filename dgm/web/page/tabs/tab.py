"""All that there is to say about a tab. Keys, help, slides and downloads follow from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import polars as pl
from dash.development.base_component import Component

from dgm.figures.export import Chart
from dgm.figures.marks import Marks
from dgm.web.scene import Scene

Part = Callable[[Scene], list[Component]]


class Details(NamedTuple):
    above: Any = None
    below: Any = None  # under the filter box
    filter_hint: str = ""  # in the filter box; without one, there is no box


def _nothing(scene: Scene) -> list[Component]:
    return []


@dataclass(frozen=True, kw_only=True)
class Tab:
    name: str  # in a link
    label: str
    group: str = ""  # views of one group share a tab of this label, and are chosen above the chart
    chart: Callable[[Scene], Chart]
    table: Callable[[Scene], pl.DataFrame]  # the numbers drawn
    switches: Part = _nothing  # right above the chart
    remarks: Part = _nothing  # what the reader must know before trusting it
    shortcuts: Part = _nothing  # under it: the next thing to try, within reach of the keyboard too
    details: Callable[[Scene], Details] = lambda scene: Details()
    details_table: Callable[[Scene], pl.DataFrame] | None = None
    caption: Callable[[Scene], str] = lambda scene: ""  # when it is presented without one
    window_title: Callable[[Scene], str] | None = None  # if not the chart's title
    how_to_read: Mapping[str, str] = field(default_factory=dict)
    marks: Callable[[Scene], Marks] | None = None  # the periods that stand out, if not by the method
    explains: bool = False  # a chosen period is explained below the chart
    has_digest: bool = False  # above the chart
    has_slider: bool = False  # it shows one period at a time
