"""A view resolved against its data: everything that the parts of the page draw from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from dgm.analysis.estimates import Estimates
from dgm.analysis.history import EventLog
from dgm.events.table import Events, Origin
from dgm.settings import Settings, choose_settings
from dgm.timeline import Timeline
from dgm.web.backend.service import Backend
from dgm.web.backend.tasks import Source
from dgm.web.deck import Slide
from dgm.web.view import View

if TYPE_CHECKING:
    from dgm.web.page.tabs.tab import Tab

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Scene:
    """Making one needs only the events. Fits are asked for by whatever draws them."""

    view: View  # complete and in its shortest form
    link: str  # the query that gives this scene; for a slide, that is not the view's own
    notices: list[str]
    ignored: dict[str, str]  # by parameter: why its value could not be used with these data
    backend: Backend
    source: Source
    log: EventLog
    usual: Mapping[str, Any]  # the settings where the link gives none
    settings: Settings
    timeline: Timeline
    tab: "Tab"
    colours: dict[int, str]  # the chosen actors, in order
    window: slice
    at: int | None
    slide: Slide | None
    computed: dict[object, Any] = field(default_factory=dict)  # for `once_per_scene`

    @property
    def events(self) -> Events:
        return self.log.events

    @property
    def origin(self) -> Origin:
        return self.events.origin.titled(self.source.title) if self.source.title else self.events.origin

    @property
    def actors(self) -> list[int]:
        return list(self.colours)

    @property
    def periods(self) -> range:
        return range(self.timeline.count)[self.window]

    @property
    def is_explaining(self) -> bool:
        return self.at is not None and self.tab.explains

    @property
    def is_on_stage(self) -> bool:
        return self.view.present or self.view.embed

    @cached_property
    def estimates(self) -> Estimates:
        return self.backend.estimates(self.source, self.settings)

    def settings_by(self, method: str) -> Settings:
        """The link's settings as another method would take them, without hindsight."""
        return choose_settings(self.view.given_of(Settings) | {"method": method, "smooth": False}, self.usual)

    def fitted_by(self, method: str) -> "Scene":
        """For a chart's words, where it always rests on one method."""
        return replace(self, settings=self.settings_by(method))

    def estimates_by(self, method: str) -> Estimates:
        return self.backend.estimates(self.source, self.settings_by(method))


def once_per_scene(compute: Callable[[Scene], T]) -> Callable[[Scene], T]:
    """For work that a chart, its details and its table all need."""

    @wraps(compute)
    def remembered(scene: Scene) -> T:
        if compute not in scene.computed:
            scene.computed[compute] = compute(scene)
        return cast(T, scene.computed[compute])

    return remembered
