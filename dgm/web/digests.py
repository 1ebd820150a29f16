"""A scene's digests, for the page and for its feed."""

from collections.abc import Sequence

from dgm.analysis.digest.findings import Findings
from dgm.settings import GRAPH_SETTINGS, Settings
from dgm.web.backend.computations import FINDINGS, Size
from dgm.web.scene import Scene
from dgm.web.view import View

FEED = "digest.atom"
# Periods that are worked out together share their paces, and make stepping through them instant.
_TOGETHER = 4
_LARGE_SECONDS = 2  # if those would take longer, one period does not wait for its neighbours


def findings(scene: Scene, period: int) -> Findings:
    """Raises PendingError while they are computed."""
    is_large = FINDINGS.seconds(Size.of(scene.events, scene.settings), scene.settings) > _LARGE_SECONDS
    together = 1 if is_large else _TOGETHER
    first = period - period % together
    periods = range(first, min(first + together, scene.timeline.count))
    return scene.backend.result(FINDINGS.of(*periods), scene.source, scene.settings)[period - first]


def followed(view: View, watch_list: Sequence[str]) -> View:
    """Only what shapes a feed. A pin is left out, as a pinned feed would never have news."""
    ignored = (set(view.given_of(Settings)) - GRAPH_SETTINGS) | {"until"}
    given = {name: value for name, value in view.given.items() if name not in ignored}
    return View(data=view.data, actors=tuple(sorted(watch_list)) or None, given=given)


def watch_list(view: View) -> tuple[str, ...]:
    """None is everyone."""
    return (view.actors or ()) if view.among == "chosen" else ()


def feed_address(view: View) -> str:
    return FEED + followed(view, watch_list(view)).query()
